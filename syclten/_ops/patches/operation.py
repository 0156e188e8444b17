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
    """Along a batch axis, each element is a patch of its own."""

    patch: Shape
    grid: Shape
    stride: Shape
    dilation: Shape
    padding: tuple[tuple[int, int], ...]
    axes: Shape
    order: str

    @property
    def stack_shape(self) -> Shape:
        batch, patch = [self.grid[i] for i in self.batch_axes], [self.patch[i] for i in self.axes]
        count = math.prod(self.grid[i] for i in self.axes)
        return (*batch, count, *patch) if self.order == "C" else (*patch, count, *batch)

    @property
    def batch_axes(self) -> Shape:
        return tuple(axis for axis in range(len(self.grid)) if axis not in self.axes)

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
        batch, cut = self.batch_axes, self.axes
        number = len(batch if self.order == "C" else cut)
        batch_at, patch_at = (0, number + 1) if self.order == "C" else (number + 1, 0)
        steps = dense_strides(tuple(self.grid[i] for i in cut), self.order_of(len(cut)))
        grid, patch = list(map(Axis, self.grid)), list(map(Axis, self.patch))
        for i, axis in enumerate(batch):
            grid[axis] = Axis(self.grid[axis], batch_at + i)
        for i, axis in enumerate(cut):
            grid[axis] = Axis(self.grid[axis], number, steps[i])
            patch[axis] = Axis(self.patch[axis], patch_at + i)
        return stack.remap(grid + patch)


@dataclass(frozen=True)
class Patches(Rearranging):
    layout: PatchLayout

    @property
    def margins(self) -> tuple[Margin, ...]:
        return tuple(Margin(*widths) for widths in self.layout.padding)

    @property
    def view(self) -> tuple[Axis, ...]:
        layout, windows = self.layout, self.layout.windows
        batch, grid = ([windows[i] for i in axes] for axes in (layout.batch_axes, layout.axes))
        patch = [windows[len(layout.grid) + i] for i in layout.axes]
        return tuple(batch + grid + patch if layout.order == "C" else patch + grid[::-1] + batch)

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
