"""Plans one interpolation: along one axis, or along several at once."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.boundaries import CONSTANT
from syclten._core.dtypes import DType, narrowed
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Scalar
from syclten._core.views import Axis, Shape, Source, View, ceil_div, memory_order, merged
from syclten._ops.resample import tuning
from syclten._ops.resample.grids import Edges, Warp
from syclten._ops.resample.specs import Affine, InterpolationSpec, Line, Row


class Spline(NamedTuple):
    """What is settled about the values between a source's elements."""

    order: int
    edges: Edges
    lengths: Shape
    """Of the whole source with its pads, of which a block may be at hand."""
    pad: int
    working: DType


class Place(NamedTuple):
    """Where a source and a target begin within the whole ones."""

    source: Shape
    target: Shape


def interpolation_launch(
    hardware: Hardware,
    source: View,
    target: Source,
    result: DType,
    positions: Warp | Source,
    spline: Spline,
    fill: Scalar,
    place: Place,
) -> Launch:
    """Unless they are a warp, the `positions` have a first axis for those of the source."""
    if isinstance(positions, Warp):
        positions = positions.in_order(memory_order(source))
    axes = positions.axes if isinstance(positions, Warp) else range(len(source.shape))
    terms = positions.terms if isinstance(positions, Warp) else range(len(target.shape))
    others = (axis for axis in range(len(source.shape)) if axis not in axes)
    batches = source.remap(
        [Axis(n, None if i in terms else next(others)) for i, n in enumerate(target.shape)]
    )
    laid, shares_along_x = _arranged(target, batches, terms)
    target, batches = target.remap(laid), batches.remap(laid)
    depth, height, width = target.shape[-3:]
    itemsize = spline.working.itemsize
    schedule = tuning.schedule(hardware, height, width, shares_along_x, len(axes) > 1, itemsize)
    shared = 1 if shares_along_x or laid[-3].source in terms else depth
    tile = Index((*[1] * (len(laid) - 3), *tuning.tile(hardware, schedule, height, shared)))
    tiles, real = (
        Index(map(ceil_div, target.shape, tile)),
        narrowed(np.dtype("f8"), hardware.has_float64),
    )

    read: Any
    if isinstance(positions, Warp):
        sources = [axis.source for axis in laid]
        coordinates, summed = None, tuple(sources.index(term) - len(laid) for term in terms)
        next_tile = [tile[-1] * (term == -1) for term in summed]
        start = Index(0 if axis is None else place.target[axis] for axis in sources)
        read = _affine(positions, start, real, source, next_tile)
    else:
        shifted = [x if x.source is None else x._replace(source=x.source + 1) for x in laid]
        rows = [positions.remap(shifted, [axis]) for axis in axes]
        coordinates, summed = rows[0].spec(schedule.lanes > 1), ()
        read = tuple(row.arguments() for row in rows)

    lines = tuple(_line(source, axis, spline, place) for axis in axes)
    span = sum((line.length + 16) * max(2, abs(line.stride)) for line in lines)
    flat = source._replace(shape=(1, width), strides=(1, batches.strides[-1]))
    has_inner_tiles = (
        len(lines) > 1 and summed != () and not shares_along_x and laid[-2].source in terms
    )
    has_inner_tiles &= hardware.forced or target.size > tuning.SMALL_OUTPUTS
    are_runs = spline.order in (1, 3) and lines[-1].stride == 1
    spec = InterpolationSpec(
        flat.spec(shares_along_x and schedule.lanes > 1),
        target.spec(schedule.lanes > 1),
        coordinates,
        summed,
        len(lines),
        spline.order,
        spline.edges.taps == CONSTANT,
        real,
        np.dtype("i4" if span < 2**31 else "i8"),
        spline.working,
        result,
        schedule,
        shared > 1,
        has_inner_tiles,
        has_inner_tiles and are_runs and schedule.lanes > 1,
    )
    into = target.arguments(), Index(target.shape), tiles, tile
    arguments = flat.arguments(), Index(batches.strides), lines, read, fill, *into
    return Launch(spec, math.prod(tiles), math.prod(schedule.items), arguments)


def _arranged(target: Source, batches: Source, terms: Sequence[int]) -> tuple[list[Axis], bool]:
    """At least three axes, and whether the last is a batch axis. If not, z is one if any is."""
    axes: list[Axis] = []
    for is_term, group in itertools.groupby(memory_order(target), terms.__contains__):
        run = list(group)
        axes += (
            [Axis(target.shape[i], i) for i in run] if is_term else merged(run, [target, batches])
        )
    shares_along_x = axes[-1].source not in terms and axes[-1].extent >= tuning.SHARED_ROW
    sharing = [axis for axis in axes if axis.source not in terms]
    if shares_along_x or not sharing:
        return [*[Axis(1)] * (3 - len(axes)), *axes], shares_along_x
    axes.remove(sharing[-1])
    axes = [*[Axis(1)] * (2 - len(axes)), *axes]
    if axes[-1].source not in terms:  # another short batch axis: a term takes the lanes
        axes.sort(key=lambda axis: axis.source in terms)
    return [*axes[:-2], sharing[-1], *axes[-2:]], False


def _affine(warp: Warp, start: Index, real: DType, source: View, next_tile: list[int]) -> Affine:
    with np.errstate(all="ignore"):
        moves = np.nan_to_num(np.dot(warp.matrix, next_tile)).clip(-(2**20), 2**20).round()
        ahead = int(np.dot(moves, np.take(source.strides, warp.axes)))
        rows = (
            Row(Scalar.of(offset, real), tuple(Scalar.of(factor, real) for factor in row))
            for offset, row in zip(warp.offset, warp.matrix, strict=True)
        )
        return Affine(tuple(rows), start, Scalar.of(warp.lead, real), ahead)


def _line(source: View, axis: int, spline: Spline, place: Place) -> Line:
    length, edges = spline.lengths[axis], spline.edges
    held = place.source[axis], source.shape[axis], source.strides[axis]
    return Line(length, spline.pad, edges.folding(length), edges.bounce(length), *held)
