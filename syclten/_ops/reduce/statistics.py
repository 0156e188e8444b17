"""What reductions compute: which elements they make of the inputs, and which result of a total."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from syclten._core.dtypes import DType, members_of, record_dtype, working
from syclten._core.launches import Bits, Scalar
from syclten._core.operators import identity_of
from syclten._core.patterns import Block
from syclten._core.sources import Constant, Positions, converted, mapped, member, zipped
from syclten._core.views import Shape, Source, dense_strides
from syclten._ops.lines.specs import Algebra, Summary

BOOL, INT64 = np.dtype(bool), np.dtype(np.int64)
ZERO = Scalar(0, 0)


@dataclass(frozen=True)
class Statistic(ABC):
    algebra: Algebra
    identity: Bits
    dtype: DType
    """Of the result: a record, if there are several."""

    @abstractmethod
    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        """What is reduced over `axes`, from inputs of one shape."""

    @abstractmethod
    def conclusion(self, total: Source) -> Source:
        """A formula for the result."""

    def within(self, block: Block, axes: Shape) -> "Statistic":
        """The same for one block of the inputs."""
        return self


@dataclass(frozen=True)
class Accumulation(Statistic):
    """The inputs are an array for each member, and then any mask."""

    initial: Bits | None = None

    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        dtype, count = self.algebra.dtype, len(members_of(self.dtype))
        values = zipped(inputs[:count], dtype)
        if len(inputs) == count:
            return values
        neutral = Constant(dtype, self.identity, values.shape)
        return mapped("where", dtype, inputs[count], converted(values, dtype), neutral)

    def conclusion(self, total: Source) -> Source:
        if self.initial is None:
            return total
        assert not isinstance(self.algebra.operator, Summary)
        initial = Constant(total.dtype, self.initial, total.shape)
        return mapped(self.algebra.operator, total.dtype, initial, total)


@dataclass(frozen=True, kw_only=True)
class Mean(Accumulation):
    count: int
    quotient: DType
    """In which to divide."""

    def conclusion(self, total: Source) -> Source:
        count = _number(self.count, self.quotient, total)
        return mapped("divide", self.quotient, converted(total, self.quotient), count)


@dataclass(frozen=True)
class MaskedMean(Statistic):
    """The inputs are the values and the mask. An element is a count and a sum."""

    @classmethod
    def of(cls, dtype: DType, wide: DType) -> "MaskedMean":
        element = record_dtype(wide, np.result_type(wide, dtype))
        summary = Summary("reduce.kernels.moments.Tally", _at_least_single(dtype))
        return cls(Algebra(summary, element), (ZERO, ZERO), dtype)

    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        return zipped(inputs, record_dtype(working(self.dtype), BOOL))

    def conclusion(self, total: Source) -> Source:
        count, sum = member(total, 0), member(total, 1)
        return mapped("divide", sum.dtype, sum, count)


@dataclass(frozen=True)
class Spread(Statistic):
    """The variance, or its root. The inputs are the values, and then any mask.

    An element is a count, one of its values as a pivot, the mean less that pivot, and the sum of
    the squared deviations. So nothing is ever rounded at the scale of the data's offset.
    """

    ddof: float
    root: bool

    @classmethod
    def of(cls, values: DType, wide: DType, dtype: DType, ddof: float, root: bool) -> "Spread":
        location = _location(values, wide)
        summary = Summary("reduce.kernels.moments.Moments", _at_least_single(values))
        algebra = Algebra(summary, record_dtype(wide, location, location, wide))
        return cls(algebra, (ZERO,) * 4, dtype, ddof, root)

    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        values, *mask = inputs
        return zipped(inputs, record_dtype(values.dtype, BOOL)) if mask else values

    def conclusion(self, total: Source) -> Source:
        count, squares = member(total, 0), member(total, len(members_of(total.dtype)) - 1)
        wide = count.dtype
        freedom = mapped("subtract", wide, count, _number(self.ddof, wide, total))
        variance = mapped(
            "divide", wide, squares, mapped("maximum", wide, freedom, _number(0, wide, total))
        )
        return mapped("sqrt", wide, variance) if self.root else variance


class CentredSpread(Spread):
    """About the centres that are its second input. An element is a count and a sum of squares."""

    @classmethod
    def of(cls, values: DType, wide: DType, dtype: DType, ddof: float, root: bool) -> Spread:
        summary = Summary("reduce.kernels.moments.Tally", _location(values, wide))
        return cls(Algebra(summary, record_dtype(wide, wide)), (ZERO, ZERO), dtype, ddof, root)

    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        (values, centres, *mask), wide = inputs, members_of(self.algebra.dtype)[0]
        location = _location(np.result_type(values.dtype, centres.dtype), wide)
        gap = mapped(
            "subtract", location, converted(values, location), converted(centres, location)
        )
        square = mapped("multiply", location, gap, mapped("conjugate", location, gap))
        return super().elements([converted(square, wide), *mask], axes)


@dataclass(frozen=True)
class BestPosition(Statistic):
    """Where the first of the best values lies, in C order. An element is a value and a position."""

    steps: Shape | None = None
    first: int = 0
    """With `steps`, how a block counts the positions of the whole."""

    @classmethod
    def of(cls, name: str, values: DType) -> "BestPosition":
        """`name` is "minimum" or "maximum"."""
        values = working(values)
        algebra = Algebra(
            Summary(f"reduce.kernels.extremes.{name}", values), record_dtype(values, INT64)
        )
        nowhere = Scalar.of(np.iinfo(INT64).max, INT64)
        return cls(algebra, (Scalar.of(identity_of(name, values), values), nowhere), INT64)

    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        (values,) = inputs
        positions = Positions.of(
            values.shape, self.steps or dense_strides(values.shape, axes), self.first
        )
        return zipped([values, positions], self.algebra.dtype)

    def conclusion(self, total: Source) -> Source:
        return member(total, 1)

    def within(self, block: Block, axes: Shape) -> "BestPosition":
        steps = dense_strides(block.whole, axes)
        first = sum(i * step for i, step in zip(block.start, steps, strict=True))
        return replace(self, steps=steps, first=first)


def _number(value: float, dtype: DType, like: Source) -> Constant:
    return Constant(dtype, Scalar.of(value, dtype), like.shape)


def _location(values: DType, wide: DType) -> DType:
    return np.result_type(wide, np.complex64) if values.kind == "c" else wide


def _at_least_single(dtype: DType) -> DType:
    """Values are widened at once, so a packet of narrow ones would take too many registers."""
    return dtype if dtype.itemsize >= 4 else np.dtype(np.float32)
