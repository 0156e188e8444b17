"""A diagonal, or another order of axes, as an operation."""

from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Gathering
from syclten._core.planning import PlanBuilder
from syclten._core.sources import converted
from syclten._core.views import Axis, Shape, Source, View, memory_order
from syclten._ops.copy.planning import plan_copy


@dataclass(frozen=True)
class Diagonal(Gathering):
    places: Shape
    """For each axis of the input, the result's that it runs with."""
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(self.block_shape(inputs[0].shape), self.dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (source,), (target,), planner = inputs, outputs, PlanBuilder()
        if len(target.shape) < len(source.shape) and not isinstance(source, View):
            stored = planner.scratch(source.shape, memory_order(source), source.dtype)
            planner.include(plan_copy(hardware, source, stored))
            source = stored  # as only an array can step along two axes at once
        if isinstance(source, View):
            pairs = list(zip(self.places, source.strides, strict=True))
            joint = (sum(step for at, step in pairs if at == place) for place in self.places)
            source = source._replace(strides=tuple(joint))
        axes = [Axis(n, self.places.index(place)) for place, n in enumerate(target.shape)]
        planner.include(plan_copy(hardware, converted(source.remap(axes), self.dtype), target))
        return planner.plan()

    def block_shape(self, source_block: Shape) -> Shape:
        return tuple(source_block[self.places.index(place)] for place in sorted(set(self.places)))

    def box(self, outputs: tuple[range, ...]) -> tuple[range, ...]:
        return tuple(outputs[place] for place in self.places)

    def of_block(self, outputs: tuple[range, ...], box: tuple[range, ...]) -> "Diagonal":
        return self
