"""Stages whole lines, searches them, and stores each element's least cost. It may run in place."""

import math
from typing import Any

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import ragged_reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    atomic_max,
    clip,
    constant,
    convert,
    divide,
    group_barrier,
    kernel,
    lane_numbers,
    load,
    moved,
    rolled,
    splat,
    store,
    unravel,
    volume,
    where,
)
from syclten._device.language.lanes import taken
from syclten._ops.distance.kernels.searches import by_envelope, by_halving, combiner, nearby
from syclten._ops.distance.specs import FAR, NEAR, Lines, NearestSpec

INT32 = PacketType("i4")


def nearest_along_lines(spec: NearestSpec) -> Kernel:
    lanes, items, along_x, is_local = spec.lanes, spec.items, spec.along_x, spec.is_local
    cost, costs, places = (
        PacketType(spec.cost),
        PacketType(spec.cost, lanes),
        PacketType("i4", lanes),
    )
    read_some, write = ragged_reader(spec.source, costs), writer(spec.target, spec.cost, lanes)
    ways, carries = PacketType("i8", lanes), spec.carried is not None
    read_way: Kernel = spec.carried and ragged_reader(spec.carried[0], ways)
    write_way: Kernel = spec.carried and writer(spec.carried[1], ways.element, lanes)
    search = (by_envelope if items == 1 and spec.metric == "euclidean" else by_halving)(spec)
    combine, look, margin = combiner(spec, lanes), nearby(spec), NEAR * along_x
    infinity = math.inf if spec.cost.kind == "f" else FAR

    @kernel
    def find_nearest(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        carried: Any,
        shape: Index,
        lines: Lines,
        sampling: Scalar,
    ) -> None:
        group, worker, spacing = item.get_group(), item.get_local_id(0), constant(cost, sampling)
        base, pitch, across = 0 if is_local else group.get_group_id(0) * lines.room, lines.pitch, 1
        base, far = base + margin, splat(costs, infinity)
        while across < min(items, lines.tile[-1]):
            across *= 2
        for tile in rolled(group.get_group_id(0), volume(lines.tiles), lines.groups):
            corner = unravel(tile, lines.tiles) * lines.tile
            size = clip(shape - corner, 0, lines.tile)
            first_y, first_x, down = (
                divide(worker, across),
                (worker & across - 1) * lanes,
                divide(items, across),
            )
            for y in rolled(first_y, size[-2], down):
                row = base + y * pitch
                for x in rolled(first_x, size[-1], across * lanes):
                    store(
                        lines.costs,
                        row + x,
                        read_some(source, moved(corner, y, x), size[-1] - x, far),
                    )
                for x in rolled(first_x, margin, across * lanes):
                    store(lines.costs, row + x - margin, far)
                    store(lines.costs, row + size[-1] + x, far)
            if worker == 0:
                store(lines.is_far, 0, splat(INT32, carries))
            group_barrier(group)
            if not carries:
                is_near = True
                for y in rolled(first_y, size[-2], down):
                    for x in rolled(first_x, size[-1] if is_near else 0, across * lanes):
                        best, is_near = look(
                            lines, base + y * pitch + x, y, size, size[-1] - x, spacing
                        )
                        if not is_near:
                            atomic_max(lines.is_far, 0, splat(INT32, 1))
                            break
                        write(target, moved(corner, y, x), best, size[-1] - x)
            group_barrier(group)
            is_far = bool(load(INT32, lines.is_far, 0))
            group_barrier(group)
            if not is_far:
                continue

            if along_x:
                search(item, lines, (base, size[-2], pitch, size[-1], 1), spacing)
            else:
                search(item, lines, (base, size[-1], 1, size[-2], pitch), spacing)
            if carries:
                for y in rolled(first_y, size[-2], down):
                    for x in rolled(first_x, size[-1], across * lanes):
                        way = read_way(
                            carried[0], moved(corner, y, x), size[-1] - x, splat(ways, 0)
                        )
                        store(lines.spare, base + y * pitch + x, way)
                group_barrier(group)

            for y in rolled(first_y, size[-2], down):
                for x in rolled(first_x, size[-1], across * lanes):
                    at, index, lane = (
                        base + y * pitch + x,
                        moved(corner, y, x),
                        lane_numbers(places),
                    )
                    way = load(places, lines.nearest, at) - (
                        lane + x if along_x else splat(places, y)
                    )
                    way = where(lane < splat(places, size[-1] - x), way, splat(places, 0))
                    found = lane + (way if along_x else way * pitch)
                    write(
                        target,
                        index,
                        combine(taken(costs, lines.costs, at, found), way, spacing),
                        size[-1] - x,
                    )
                    if carries:
                        further = (
                            taken(ways, lines.spare, at, found) + convert(ways, way) * carried[2]
                        )
                        write_way(carried[1], index, further, size[-1] - x)
            group_barrier(group)

    return find_nearest
