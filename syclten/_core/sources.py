"""Expressions that stand where a view would, and are computed as a kernel loads or stores.

Each is remapped by remapping the views within it, so planners need not tell them apart.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from syclten._core.access import (
    ConstantSpec,
    Formula,
    MappedSpec,
    MembersSpec,
    PositionSpec,
    Step,
    StoredSpec,
)
from syclten._core.dtypes import DType, members_of, record_dtype
from syclten._core.launches import Bits, Index, Scalar, Word
from syclten._core.operators import Operator
from syclten._core.views import Axis, Expression, Shape, Source, View, dense_strides


@dataclass(frozen=True)
class Constant(Expression):
    """A number, or a record of them, that reaches the kernel as an argument."""

    dtype: DType
    bits: Bits | tuple[Word, Word]
    shape: Shape = ()

    @property
    def strides(self) -> Shape:
        return (0,) * len(self.shape)

    @property
    def views(self) -> tuple[View, ...]:
        return ()

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Constant":
        return replace(self, shape=tuple(axis.extent for axis in axes))

    def can_merge(self, outer: int, inner: int) -> bool:
        return True

    def spec(self, in_packets: bool = True) -> ConstantSpec:
        return ConstantSpec(self.dtype)

    def arguments(self) -> Bits | tuple[Word, Word]:
        return self.bits


@dataclass(frozen=True)
class Positions(Expression):
    """Reads where each element is: the offset at which `layout` would find it."""

    layout: View

    @classmethod
    def of(cls, shape: Shape, steps: Shape, first: int = 0) -> "Positions":
        return cls(View(0, np.dtype(np.int64), shape, steps, first))

    @property
    def dtype(self) -> DType:
        return self.layout.dtype

    @property
    def shape(self) -> Shape:
        return self.layout.shape

    @property
    def strides(self) -> Shape:
        return self.layout.strides

    @property
    def views(self) -> tuple[View, ...]:
        return ()

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Positions":
        return Positions(self.layout.remap(axes, start))

    def can_merge(self, outer: int, inner: int) -> bool:
        return self.layout.can_merge(outer, inner)

    def spec(self, in_packets: bool = True) -> PositionSpec:
        return PositionSpec(self.dtype)

    def arguments(self) -> tuple[int, Index]:
        return self.layout.offset, Index(self.strides)


@dataclass(frozen=True)
class Mapped(Expression):
    """A formula of sources of one shape, element by element."""

    formula: Formula
    inputs: tuple[Source, ...]

    @property
    def dtype(self) -> DType:
        return self.formula[-1].dtype

    @property
    def shape(self) -> Shape:
        return self.inputs[0].shape

    @property
    def strides(self) -> Shape:
        return leading_strides(sorted(self.inputs, key=footprint, reverse=True))

    @property
    def views(self) -> tuple[View, ...]:
        return tuple(view for source in self.inputs for view in source.views)

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Mapped":
        return Mapped(self.formula, tuple(source.remap(axes, start) for source in self.inputs))

    def can_merge(self, outer: int, inner: int) -> bool:
        return all(source.can_merge(outer, inner) for source in self.inputs)

    def spec(self, in_packets: bool = True) -> MappedSpec:
        return MappedSpec(self.formula, tuple(source.spec(in_packets) for source in self.inputs))

    def arguments(self) -> tuple[Any, ...]:
        return tuple(source.arguments() for source in self.inputs)


@dataclass(frozen=True)
class Stored(Expression):
    """A target that takes a formula of the result, which is its first input, and of `others`."""

    array: Source
    formula: Formula
    others: tuple[Source, ...]

    @property
    def dtype(self) -> DType:
        return self.array.dtype

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def strides(self) -> Shape:
        return self.array.strides

    @property
    def views(self) -> tuple[View, ...]:
        return tuple(view for part in (self.array, *self.others) for view in part.views)

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Stored":
        others = tuple(source.remap(axes, start) for source in self.others)
        return Stored(self.array.remap(axes, start), self.formula, others)

    def can_merge(self, outer: int, inner: int) -> bool:
        return all(part.can_merge(outer, inner) for part in (self.array, *self.others))

    def spec(self, in_packets: bool = True) -> StoredSpec:
        others = tuple(source.spec(in_packets) for source in self.others)
        return StoredSpec(self.array.spec(in_packets), self.formula, others)

    def arguments(self) -> tuple[Any, ...]:
        return tuple(part.arguments() for part in (self.array, *self.others))


@dataclass(frozen=True)
class Members(Expression):
    """A target that takes records, and hands each member to a target of its own."""

    targets: tuple[Source, ...]

    @property
    def dtype(self) -> DType:
        return record_dtype(*(target.dtype for target in self.targets))

    @property
    def shape(self) -> Shape:
        return self.targets[0].shape

    @property
    def strides(self) -> Shape:
        return self.targets[0].strides

    @property
    def views(self) -> tuple[View, ...]:
        return tuple(view for target in self.targets for view in target.views)

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Members":
        return Members(tuple(target.remap(axes, start) for target in self.targets))

    def can_merge(self, outer: int, inner: int) -> bool:
        return all(target.can_merge(outer, inner) for target in self.targets)

    def spec(self, in_packets: bool = True) -> MembersSpec:
        return MembersSpec(tuple(target.spec(in_packets) for target in self.targets))

    def arguments(self) -> tuple[Any, ...]:
        return tuple(target.arguments() for target in self.targets)


def mapped(function: Operator, dtype: DType, *operands: Source) -> Mapped:
    """One formula for `function` of the operands, with whatever they share in it once."""
    inputs: dict[Source, int] = {}
    steps: dict[Step, int] = {}

    def absorb(source: Source) -> int:
        if not isinstance(source, Mapped):
            return inputs.setdefault(source, ~len(inputs))
        own_inputs, own_steps = [absorb(inner) for inner in source.inputs], list[int]()
        for step in source.formula:
            renumbered = tuple(own_inputs[~k] if k < 0 else own_steps[k] for k in step.operands)
            own_steps.append(steps.setdefault(step._replace(operands=renumbered), len(steps)))
        return own_steps[-1]

    last = Step(function, tuple(map(absorb, operands)), dtype)
    return Mapped((*steps, last), tuple(inputs))


def converted(source: Source, dtype: DType) -> Source:
    return source if source.dtype == dtype else mapped("astype", dtype, source)


def with_number(function: str, x: Source, number: Any, dtype: DType | None = None) -> Mapped:
    """A ufunc of a source and a number of its dtype. So is the result, unless `dtype` says not."""
    return mapped(function, dtype or x.dtype, x, filled_like(x, number))


def filled_like(x: Source, number: Any) -> Constant:
    return Constant(x.dtype, Scalar.of(number, x.dtype), x.shape)


def unravelled(positions: Source, shape: Shape) -> list[Source]:
    """Positions in C order, as an index along each axis."""
    steps = dense_strides(shape, tuple(range(len(shape))))
    quotients = (with_number("floor_divide", positions, step) for step in steps)
    return list(map(with_number, ["remainder"] * len(shape), quotients, shape))


def zipped(sources: Sequence[Source], dtype: DType) -> Source:
    """The sources as the members of a record of `dtype`; or the one source, if that is none."""
    if not dtype.names:
        (source,) = sources
        return source
    return mapped("record", dtype, *map(converted, sources, members_of(dtype)))


def unzipped(targets: Sequence[Source], dtype: DType) -> Source:
    """The same for writing."""
    return Members(tuple(targets)) if dtype.names else targets[0]


def member(record: Source, position: int) -> Mapped:
    return mapped(f"member {position}", members_of(record.dtype)[position], record)


def stored(target: Source, expression: Mapped, result: Source) -> Stored:
    """The target that takes `expression`, when a kernel writes what is now its input `result`."""
    others = tuple(source for source in expression.inputs if source != result)
    moved = {~i: ~(result, *others).index(source) for i, source in enumerate(expression.inputs)}
    formula = tuple(
        step._replace(operands=tuple(moved.get(k, k) for k in step.operands))
        for step in expression.formula
    )
    return Stored(target, formula, others)


def footprint(source: Source) -> int:
    """Its elements, without those that broadcasting repeats."""
    return math.prod(n for n, stride in zip(source.shape, source.strides, strict=True) if stride)


def leading_strides(sources: Sequence[Source]) -> Shape:
    """Along each axis, the stride of the first source that changes there."""
    columns = zip(*(source.strides for source in sources), strict=True)
    return tuple(next(filter(None, column), 0) for column in columns)
