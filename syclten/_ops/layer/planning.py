"""Plans a layer: in tiles, as a window over each channel, or as a product of unstored patches."""

import math
from typing import NamedTuple

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan, Pointer, Radix
from syclten._core.padding import ZERO, Margin, padded
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant
from syclten._core.views import Axis, Source, ceil_div, own_axes
from syclten._ops.contract.planning import Product, plan_product
from syclten._ops.contract.specs import Semiring
from syclten._ops.copy.planning import plan_copy
from syclten._ops.correlate.bodies import WeightedSum
from syclten._ops.layer import tuning
from syclten._ops.layer.specs import DepthwiseSpec, Geometry, Slides, TiledSpec
from syclten._ops.tuning import group_size
from syclten._ops.window.axes import Slide, Sliding, arrangements, window_axes
from syclten._ops.window.bodies import TapTable
from syclten._ops.window.choice import cheapest
from syclten._ops.window.planning import candidates


class _Work(NamedTuple):
    """The source and the target lie along (batch, group, channel, *space).

    The weights lie along (group, output channel, input channel, *window).
    """

    hardware: Hardware
    source: Source
    weights: Source
    target: Source
    slides: Slides
    result: DType

    @property
    def geometry(self) -> Geometry:
        return Geometry(*map(Index, (self.source.shape[3:], self.weights.shape[3:], *self.slides)))


def plan_layer(
    hardware: Hardware,
    source: Source,
    weights: Source,
    target: Source,
    slides: Slides,
    result: DType,
) -> Plan:
    if not source.size:
        source = Constant(source.dtype, ZERO, tuple(max(1, n) for n in source.shape))
    if not weights.size:
        return plan_copy(hardware, Constant(result, ZERO, target.shape), target)
    lacking = max(0, 3 - len(slides.outputs))
    source, weights, target = (
        x.remap([*own_axes(x)[:3], *[Axis(1)] * lacking, *own_axes(x)[3:]])
        for x in (source, weights, target)
    )
    slides = Slides(
        *((n,) * lacking + field for n, field in zip((1, 1, 1, 0), slides, strict=True))
    )
    work = _Work(hardware, source, weights, target, slides, result)
    sizes, is_flat = (
        tuning.Sizes._make((*source.shape[:3], target.shape[2])),
        len(slides.outputs) == 3,
    )

    if sizes.inputs == sizes.outputs == 1:
        if plan := is_flat and _unstaged(work):
            return plan
        is_small = is_flat and tuning.is_small_for_windows(hardware, slides.outputs)
        if hardware.family == "gpu" or not is_small:
            return _as_windows(work)
    packed = source.spec().contiguous, target.spec().contiguous
    fit = is_flat and tuning.best_fit(hardware, working(result), sizes, work.geometry, packed)
    if fit and not tuning.suits_product(hardware, sizes, work.geometry, fit):
        return _in_tiles(work, fit)
    return _as_product(work)


def _permuted(x: Source, *axes: int) -> Source:
    return x.remap([Axis(x.shape[axis], axis) for axis in axes])


def _in_order(planner: PlanBuilder, work: _Work, weights: Source) -> Pointer:
    """A dense copy, as a kernel reads them."""
    copy = planner.scratch(weights.shape, tuple(range(len(weights.shape))), working(work.result))
    planner.include(
        plan_copy(work.hardware, weights, copy, in_packets=copy.size > tuning.FEW_WEIGHTS)
    )
    return copy.arguments().data


def _in_tiles(work: _Work, fit: tuning.Fit) -> Plan:
    planner, (blocking, tiles, workspace, _) = PlanBuilder(), fit
    blocks, (groups, _, *terms) = ceil_div(tiles.outputs, blocking.channels), own_axes(work.weights)
    margins = [Margin(0, 0)] * len(work.weights.shape)
    margins[1] = Margin(0, -tiles.outputs % blocking.channels)
    by_block = [groups, Axis(blocks, 1, blocking.channels), *terms, Axis(blocking.channels, 1)]
    weights = _in_order(planner, work, padded(work.weights, margins).remap(by_block))

    source = work.source
    target = work.target if blocking.along_x else _permuted(work.target, 0, 1, 3, 4, 5, 2)
    spec = TiledSpec(blocking, source.spec(), target.spec(), work.result)
    arguments = source.arguments(), weights, target.arguments(), work.geometry, tiles, workspace
    planner.launches.append(Launch(spec, math.prod(tiles.grid), blocking.items, arguments))
    return planner.plan()


def _unstaged(work: _Work) -> Plan | None:
    """For a depthwise layer whose channels lie side by side, or on a GPU whose planes are small."""
    planner, hardware, geometry = PlanBuilder(), work.hardware, work.geometry
    source, target = (_permuted(x, 0, 3, 4, 5, 1) for x in (work.source, work.target))
    (batch, depth, height, width, channels), items = target.shape, group_size(hardware)
    lanes, positions, share = tuning.depthwise_block(hardware, working(work.result), source)
    along_x = geometry.taps[-1], geometry.stride[-1], geometry.dilation[-1]
    is_last = source.strides[-1] == 1 and channels >= max(lanes, tuning.FEWEST_CHANNELS)
    arrays = source.spec(), target.spec()
    spec = DepthwiseSpec(*arrays, work.result, lanes, positions, items, along_x, is_last)
    blocks, packets = (height, ceil_div(width, positions)), ceil_div(channels, lanes)
    plane = Radix.of((*blocks, packets) if is_last else (packets, *blocks))
    is_small = items > 1 and lanes == 1 and tuning.is_small_for_windows(hardware, geometry.outputs)
    if spec.span > tuning.MOST_SPAN or math.prod(plane.shape) >= 2**31 or not (is_last or is_small):
        return None
    weights = _in_order(planner, work, _permuted(work.weights, 3, 4, 5, 0))
    grid = Index((batch, depth, ceil_div(math.prod(plane.shape), share)))
    arguments = (
        source.arguments(),
        weights,
        target.arguments(),
        geometry,
        grid,
        plane,
        channels,
        share,
    )
    planner.launches.append(Launch(spec, math.prod(grid), items, arguments))
    return planner.plan()


def _as_windows(work: _Work) -> Plan:
    """Each channel has taps of its own."""
    _, stride, dilation, before = work.slides
    space = [Slide(3 + i, -before[i], stride[i], dilation[i]) for i in range(len(stride))]
    shape, dtype = work.weights.shape, work.result
    sliding = Sliding(shape, (*[Slide()] * 3, *space), working(dtype), dtype, ZERO)
    axes = [
        axis._replace(window=Axis(shape[0], 0), varies=True) if axis.source.source == 1 else axis
        for axis in window_axes(work.source, work.target, sliding)
    ]
    forms, body = (
        arrangements(work.source, work.target, sliding, axes),
        WeightedSum(TapTable.whole(shape)),
    )
    return Plan(cheapest(candidates(work.hardware, body, [work.weights], forms)).launches)


def _as_product(work: _Work) -> Plan:
    (outputs, stride, dilation, before), weights = work.slides, own_axes(work.weights)
    taps, space = work.weights.shape[3:], range(3, 3 + len(outputs))
    margins, start = [Margin(0, 0)] * 3, [0] * 3
    for i, length in enumerate(work.source.shape[3:]):
        end = (outputs[i] - 1) * stride[i] + (taps[i] - 1) * dilation[i] + 1 - before[i]
        margins.append(Margin(max(0, before[i]), max(0, end - length)))
        start.append(max(0, -before[i]))
    batch, groups, channels = own_axes(work.source)[:3]
    patches = padded(work.source, margins).remap(
        [
            *(batch, groups, Axis(weights[1].extent), *map(Axis, outputs, space, stride)),
            *(channels, *map(Axis, taps, space, dilation)),
        ],
        start,
    )
    filters = (Axis(batch.extent), *weights[:2], *map(Axis, outputs), *weights[2:])
    semiring = Semiring("add", "multiply", working(work.result), working(work.result))
    product = Product(filters, tuple(own_axes(patches)), semiring, ZERO, work.result)
    return plan_product(work.hardware, [work.weights, patches], work.target, product)
