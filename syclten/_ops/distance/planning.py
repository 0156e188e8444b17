"""Plans the search along one axis."""

import math
from typing import Any

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local, Pointer, Scalar, Scratch
from syclten._core.views import (
    Axis,
    Source,
    ceil_div,
    memory_order,
    merged,
)
from syclten._ops.distance import tuning
from syclten._ops.distance.specs import NEAR, SPAN, Lines, Metric, NearestSpec


def nearest_launch(
    hardware: Hardware,
    metric: Metric,
    cost: DType,
    sampling: float,
    source: Source,
    target: Source,
    carried: Any,
    axis: int,
) -> Launch:
    """`carried` is None, or a source and a target of ways, and what a step adds to one."""
    views = [source, target, *(carried or ())[:2]]
    order = memory_order(source)
    slower, faster = (
        merged(x, views) for x in (order[: order.index(axis)], order[order.index(axis) + 1 :])
    )
    line = Axis(source.shape[axis], axis)
    axes = [*slower, *faster[:-1], line, *faster[-1:]]
    source, target, *ways = (x.remap([*[Axis(1)] * (3 - len(axes)), *axes]) for x in views)

    (lanes, items), along_x, sizes = (
        tuning.schedule(hardware),
        not faster,
        [cost.itemsize, 4, 8],
    )
    cell = sum(sizes[: 2 + bool(carried)])
    count = tuning.lines_in_a_tile(hardware, line.extent * cell, along_x)
    count = min(count, source.shape[-2 if along_x else -1])
    height, width = (count, line.extent) if along_x else (line.extent, count)
    pitch = width | 1 if lanes == 1 else width + -width % lanes
    pitch += 2 * NEAR * along_x
    tile, room = Index((*[1] * (len(source.shape) - 2), height, width)), height * pitch + lanes
    tiles = Index(map(ceil_div, source.shape, tile))
    nbytes = [room * size for size in sizes]
    searching = 8 * (NEAR + max(line.extent * (items == 1), count * ceil_div(line.extent, SPAN)))
    local = nbytes if carried else [*nbytes[:2], searching]
    is_local = sum(local) < hardware.local_bytes - 1024
    nbytes = local if is_local else nbytes
    groups = math.prod(tiles) if is_local else min(math.prod(tiles), 2 * hardware.compute_units)
    costs, nearest, spare = (
        Local(n) if is_local else Pointer(Scratch(groups * n), 0) for n in nbytes
    )
    lines = Lines(tile, tiles, pitch, room, groups, costs, nearest, spare, Local(4))

    specs = [x.spec(lanes > 1) for x in (source, target, *ways)]
    its_ways = (specs[2], specs[3]) if ways else None
    spec = NearestSpec(
        metric,
        cost,
        specs[0],
        specs[1],
        its_ways,
        along_x,
        len(tile),
        lanes,
        items,
        is_local,
    )
    of_ways = (*(x.arguments() for x in ways), carried[2]) if ways else 0
    spacing = Scalar.of(sampling, cost)
    arguments = (
        source.arguments(),
        target.arguments(),
        of_ways,
        Index(source.shape),
        lines,
        spacing,
    )
    return Launch(spec, groups, items, arguments)
