"""Expressions that stand where a view would, and are computed as a kernel loads or stores.

Each is remapped by remapping the views within it, so planners need not tell them apart.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from syclten._core.access import ConstantSpec, Formula, MappedSpec, Step, StoredSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Scalar, Word
from syclten._core.operators import Operator
from syclten._core.views import Axis, Expression, Shape, Source, View


@dataclass(frozen=True)
class Constant(Expression):
    """A number that reaches the kernel as an argument."""

    dtype: DType
    bits: Scalar | tuple[Word, Word]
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

    def arguments(self) -> Scalar | tuple[Word, Word]:
        return self.bits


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

    array: View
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
        return (self.array, *(view for source in self.others for view in source.views))

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Stored":
        others = tuple(source.remap(axes, start) for source in self.others)
        return Stored(self.array.remap(axes, start), self.formula, others)

    def can_merge(self, outer: int, inner: int) -> bool:
        return all(member.can_merge(outer, inner) for member in (self.array, *self.others))

    def spec(self, in_packets: bool = True) -> StoredSpec:
        others = tuple(source.spec(in_packets) for source in self.others)
        return StoredSpec(self.array.spec(in_packets), self.formula, others)

    def arguments(self) -> tuple[Any, ...]:
        return tuple(member.arguments() for member in (self.array, *self.others))


def mapped(function: Operator, dtype: DType, *operands: Source) -> Mapped:
    """One formula for `function` of the operands, with whatever they share in it once."""
    inputs: dict[Source, int] = {}
    steps: dict[Step, int] = {}

    def absorb(source: Source) -> int:
        if not isinstance(source, Mapped):
            return inputs.setdefault(source, ~len(inputs))
        own_inputs, own_steps = [absorb(member) for member in source.inputs], list[int]()
        for step in source.formula:
            renumbered = tuple(own_inputs[~k] if k < 0 else own_steps[k] for k in step.operands)
            own_steps.append(steps.setdefault(step._replace(operands=renumbered), len(steps)))
        return own_steps[-1]

    last = Step(function, tuple(map(absorb, operands)), dtype)
    return Mapped((*steps, last), tuple(inputs))


def converted(source: Source, dtype: DType) -> Source:
    return source if source.dtype == dtype else mapped("astype", dtype, source)


def stored(target: View, expression: Mapped, result: Source) -> Stored:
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
