"""Extracting and folding patches, as operations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan
from syclten._core.operations import Planned, Result
from syclten._core.padding import Margin, padded
from syclten._core.patterns import Rearranging
from syclten._core.views import Axis, Shape, Source, ceil_div, dense_strides
from syclten._ops.copy.planning import plan_copy
from syclten._ops.patches.specs import Cover, FoldSpec
from syclten._ops.patches.tuning import fold_turns
from syclten._ops.tuning import group_size


class PatchLayout(NamedTuple):
    patch: Shape
    grid: Shape
    stride: Shape
    dilation: Shape
    padding: tuple[tuple[int, int], ...]
    order: str

    @property
    def stack_shape(self) -> Shape:
        count = math.prod(self.grid)
        return (count, *self.patch) if self.order == "C" else (*self.patch, count)

    @property
    def windows(self) -> list[Axis]:
        """Of the padded array: the axes of the grid, and then those of a patch."""
        axes = range(len(self.patch))
        return [
            *map(Axis, self.grid, axes, self.stride),
            *map(Axis, self.patch, axes, self.dilation),
        ]

    def order_of(self, rank: int) -> Shape:
        return tuple(range(rank))[:: 1 if self.order == "C" else -1]

    def unstacked(self, stack: Source) -> Source:
        """A stack of patches, along the axes of the grid and then those of a patch."""
        rank, first = len(self.patch), int(self.order == "C")
        steps = dense_strides(self.grid, self.order_of(rank))
        grid = [
            Axis(n, 0 if first else rank, step) for n, step in zip(self.grid, steps, strict=True)
        ]
        return stack.remap([*grid, *(Axis(n, axis) for axis, n in enumerate(self.patch, first))])


@dataclass(frozen=True)
class Patches(Rearranging):
    layout: PatchLayout

    @property
    def margins(self) -> tuple[Margin, ...]:
        return tuple(Margin(*widths) for widths in self.layout.padding)

    @property
    def view(self) -> tuple[Axis, ...]:
        windows, rank = self.layout.windows, len(self.layout.patch)
        grid, patch = windows[:rank], windows[rank:]
        return tuple(grid + patch if self.layout.order == "C" else patch + grid[::-1])

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = self.layout.stack_shape
        return (Result(shape, inputs[0].dtype, self.layout.order_of(len(shape))),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        source = padded(inputs[0], self.margins).remap(self.layout.windows)
        return plan_copy(hardware, source, self.layout.unstacked(outputs[0]))


@dataclass(frozen=True)
class Folding(Planned):
    layout: PatchLayout
    shape: Shape

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(self.shape, inputs[0].dtype, self.layout.order_of(len(self.shape))),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        layout, (target,) = self.layout, outputs
        rank, source = len(layout.patch), layout.unstacked(inputs[0])
        if not rank:
            return plan_copy(hardware, source, target)
        axes = layout.order_of(rank)
        before = [width[0] for width in layout.padding]
        fields = (target.shape, layout.grid, layout.patch, layout.stride, layout.dilation, before)
        cover = Cover(*(Index(field[axis] for axis in axes) for field in fields))
        source = source.remap(
            [Axis(source.shape[axis], axis) for axis in (*axes, *(rank + i for i in axes))]
        )
        target = target.remap([Axis(target.shape[axis], axis) for axis in axes])
        items, turns = group_size(hardware), fold_turns(hardware)
        spec = FoldSpec(
            source.spec(in_packets=False), target.spec(in_packets=False), rank, items, turns
        )
        launch = Launch(
            spec,
            ceil_div(target.size, items * turns),
            items,
            (source.arguments(), target.arguments(), cover),
        )
        return Plan((launch,))
