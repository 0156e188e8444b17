"""Plans a layer: in tiles, as a window over each channel, or as a product of unstored patches."""

import math
from typing import NamedTuple

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan, Pointer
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
from syclten._ops.tuning import group_size, item_lanes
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
        fewest = max(tuning.FEWEST_DEPTHWISE_CHANNELS, item_lanes(hardware, working(result)))
        if is_flat and source.strides[1] == 1 and sizes.groups >= fewest:
            return _across_channels(work)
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
    planner.include(plan_copy(work.hardware, weights, copy, in_packets=False))
    return copy.arguments().data


def _in_tiles(work: _Work, fit: tuning.Fit) -> Plan:
    planner, (blocking, staged_lanes, tiles, workspace, _) = PlanBuilder(), fit
    blocks, (groups, _, *terms) = ceil_div(tiles.outputs, blocking.channels), own_axes(work.weights)
    margins = [Margin(0, 0)] * len(work.weights.shape)
    margins[1] = Margin(0, -tiles.outputs % blocking.channels)
    by_block = [groups, Axis(blocks, 1, blocking.channels), *terms, Axis(blocking.channels, 1)]
    weights = _in_order(planner, work, padded(work.weights, margins).remap(by_block))

    source = work.source
    target = work.target if blocking.along_x else _permuted(work.target, 0, 1, 3, 4, 5, 2)
    spec = TiledSpec(blocking, source.spec(), target.spec(), work.result, staged_lanes)
    arguments = source.arguments(), weights, target.arguments(), work.geometry, tiles, workspace
    planner.launches.append(Launch(spec, math.prod(tiles.grid), blocking.items, arguments))
    return planner.plan()


def _across_channels(work: _Work) -> Plan:
    planner, hardware = PlanBuilder(), work.hardware
    weights = _in_order(planner, work, _permuted(work.weights, 3, 4, 5, 0))
    source, target = (_permuted(x, 0, 3, 4, 5, 1) for x in (work.source, work.target))
    lanes, items = item_lanes(hardware, working(work.result)), group_size(hardware)
    positions, (*rows, width, channels) = tuning.DEPTHWISE_POSITIONS, target.shape
    grid = Index((*rows, ceil_div(width, positions), ceil_div(channels, lanes)))
    share = items * tuning.DEPTHWISE_TURNS[hardware.family]
    spec = DepthwiseSpec(source.spec(), target.spec(), work.result, lanes, positions, items)
    arrays = source.arguments(), weights, target.arguments()
    arguments = (*arrays, work.geometry, grid, channels, share)
    planner.launches.append(Launch(spec, ceil_div(math.prod(grid), share), items, arguments))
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
