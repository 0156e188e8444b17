"""Plans a stencil: in a window's tiles, or from padded copies if its halo fits none."""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from syclten._core.access import Step
from syclten._core.dtypes import DType, record_dtype
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local, Plan, Scalar
from syclten._core.padding import ZERO, Margin, padded
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant, Mapped, Members, converted
from syclten._core.views import Axis, Source, View, broadcast, ceil_div, joint_shape, memory_order
from syclten._ops.copy.planning import plan_copy
from syclten._ops.stencil import tuning
from syclten._ops.stencil.specs import Computation, Grid, Reach, Recipe, TiledSpec, UntiledSpec
from syclten._ops.tuning import group_size
from syclten._ops.window.axes import Arrangement, Slide, Sliding, arrangements


class Side(NamedTuple):
    """One dimension of the window."""

    axis: int
    before: int
    after: int
    boundary: int


class Stencilling(NamedTuple):
    recipe: Recipe
    sides: tuple[Side, ...]
    fills: tuple[Scalar, ...]
    """One for each window, in its dtype."""
    results: tuple[DType, ...]
    is_tuple: bool = False


def together(sources: Sequence[Source]) -> Mapped:
    """As one source, which keeps each of them among its inputs, even one that is given twice."""
    shape, dtype = joint_shape(sources), record_dtype(*(source.dtype for source in sources))
    step = Step("record", tuple(~i for i in range(len(sources))), dtype)
    return Mapped((step,), tuple(broadcast(source, shape) for source in sources))


def plan_stencil(
    hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source], work: Stencilling
) -> Plan:
    count, target = len(work.recipe.windows), Members(tuple(outputs))
    sources, planner = together(inputs[:count]), _Planner(hardware, work, inputs[count:])
    slides = [Slide()] * len(sources.shape)
    for dimension, side in enumerate(work.sides):
        slides[side.axis] = Slide(dimension, -side.before, boundary=side.boundary)
    taps = tuple(side.before + 1 + side.after for side in work.sides)
    forms = arrangements(
        sources, target, Sliding(taps, tuple(slides), sources.dtype, target.dtype, ZERO)
    )
    forms.sort(key=lambda form: -min(form.window.outputs[-1], tuning.LONG_ROW))
    launch = next(filter(None, map(planner.tiled, forms)), None)
    planner.launches.append(launch or planner.untiled(sources, target))
    return planner.plan()


def _are_plain(sources: Sequence[Source], dtypes: Sequence[DType]) -> bool:
    """Whether windows can lie on the arrays themselves, as they do on tiles."""
    return all(
        isinstance(x, View)
        and x.spec().contiguous
        and (x.dtype, x.strides) == (dtype, sources[0].strides)
        for x, dtype in zip(sources, dtypes, strict=True)
    )


class _Planner(PlanBuilder):
    def __init__(self, hardware: Hardware, work: Stencilling, elements: Sequence[Source]) -> None:
        super().__init__()
        self.hardware, self.work = hardware, work
        self.elements = together([*elements, Constant(np.dtype(bool), ZERO, (1,))])  # never empty
        self.reach = Reach(
            Index([-side.before for side in work.sides] or [0]),
            Index([side.after for side in work.sides] or [0]),
        )

    def tiled(self, form: Arrangement) -> Launch | None:
        window, dtypes = form.window, self.work.recipe.windows
        halo = Index((n - 1) * step for n, step in zip(window.taps, window.dilation, strict=True))
        are_plain = _are_plain(cast(Mapped, form.source).inputs, dtypes)
        cell_bytes = sum(dtype.itemsize for dtype in dtypes)
        fit = tuning.fit(self.hardware, window.outputs, halo, cell_bytes, are_plain)
        if any(halo[:-3]) or not fit:
            return None
        tiles, (box, tile) = (
            fit.tiles,
            (Index((1,) * (len(halo) - 3) + x) for x in (fit.box, fit.tile)),
        )
        counts = Index(map(ceil_div, window.outputs, box))
        cells = (tile[-3] + halo[-3]) * (tile[-2] + halo[-2]) * tiles.pitch
        spec = TiledSpec(
            self._computation(form.target),
            form.source.spec(),
            tiles,
            tuple(axis.source for axis in form.taps[-3:]),
            window.dilation[-1],
        )
        arguments = (
            form.source.arguments(),
            tuple(form.border._replace(fill=fill) for fill in self.work.fills),
            self.elements.arguments(),
            form.target.arguments(),
            self.reach,
            Grid(window.outputs, box, counts, tile, Index(-n for n in window.origin), halo),
            tuple(Local(cells * dtype.itemsize) for dtype in dtypes),
        )
        return Launch(spec, math.prod(counts), math.prod(tiles.items), arguments)

    def untiled(self, sources: Mapped, target: Source) -> Launch:
        order, sides, copies = memory_order(sources), self.work.sides, []
        axes = [Axis(target.shape[axis], axis) for axis in order]
        for source, dtype, fill in zip(
            sources.inputs, self.work.recipe.windows, self.work.fills, strict=True
        ):
            source, start = converted(source, dtype), [0] * len(order)
            for axis, before, after, boundary in sides:
                margins = [Margin(0, 0)] * len(order)
                margins[axis], start[axis] = Margin(before, after, (fill, fill)), before
                source = padded(source, margins, boundary)
            copy = self.scratch(source.shape, order, dtype)
            self.include(plan_copy(self.hardware, source, copy))
            copies.append(copy.remap(axes, start).arguments())

        target, items = target.remap(axes), group_size(self.hardware)
        computation, (*rows, width) = self._computation(target), target.shape
        packets = Index((*rows, ceil_div(width, computation.lanes)))
        arguments = (
            tuple(copy.data for copy in copies),
            copies[0].strides,
            Index(copy.strides[side.axis] for side in sides),
            self.elements.arguments(),
            target.arguments(),
            self.reach,
            packets,
            width,
            tuning.PACKETS_PER_GROUP,
        )
        groups = ceil_div(math.prod(packets), tuning.PACKETS_PER_GROUP)
        return Launch(UntiledSpec(computation, items), groups, items, arguments)

    def _computation(self, target: Source) -> Computation:
        recipe, _, _, results, is_tuple = self.work
        return Computation(
            recipe,
            self.elements.spec(in_packets=False),
            target.spec(),
            record_dtype(*results),
            is_tuple,
            len(target.shape),
            len(self.reach.low),
            tuning.lanes(self.hardware, recipe.windows + results, target.shape[-1]),
        )
