"""For each element of a line, the one whose cost, with the way to it, is least.

That one moves only forwards as the element does, which the first two searches rest on.
"""

import numpy as np

from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    clip,
    convert,
    device_func,
    divide,
    greater,
    group_barrier,
    in_32_bits,
    integer,
    lane_numbers,
    lesser,
    load,
    rolled,
    splat,
    store,
    where,
)
from syclten._device.language.lanes import in_every_lane
from syclten._ops.distance.specs import NEAR, SPAN, Lines, NearestSpec

INT32 = PacketType("i4")
Geometry = tuple[int, int, int, int, int]
"""Where the lines begin, their number and the distance between them, their length and step."""


def combiner(spec: NearestSpec, lanes: int = 1) -> Kernel:
    """(cost, way along the line, spacing) -> the whole cost."""
    cost = PacketType(spec.cost, lanes)
    if spec.metric == "euclidean":
        return device_func(lambda own, way, spacing: own + np.square(convert(cost, way) * spacing))
    if spec.metric == "taxicab":
        return device_func(lambda own, way, spacing: own + abs(way))
    return device_func(lambda own, way, spacing: greater(own, abs(way)))


def by_envelope(spec: NearestSpec) -> Kernel:
    """For one work-item: the parabolas' lower envelope, on a stack (Meijster and others, 2000)."""
    cost, combine = PacketType(spec.cost), combiner(spec)

    @device_func
    def search(item: Item, lines: Lines, geometry: Geometry, spacing: Packet) -> None:
        (base, count, between, length, step), half = geometry, 0.5 / (spacing * spacing)
        # The stack's sites lie where the results will go, which overwrite only spent ones.
        costs, sites, starts, stack = lines.costs, lines.nearest, lines.spare, 2 * base
        for first in rolled(base, base + count * between, between):
            top, site, start, its = -1, 0, 0, splat(cost, 0)
            for i in rolled(length):
                own, at = load(cost, costs, first + i * step), first + i * step
                around = load(cost, costs, at - step * (i > 0)) + load(
                    cost, costs, at + step * (i < length - 1)
                )
                if (own == np.inf) | (
                    own + around == 0
                ):  # within the background, it serves only itself
                    continue
                while top >= 0 and combine(its, splat(INT32, start - site), spacing) > combine(
                    own, splat(INT32, start - i), spacing
                ):
                    top -= 1
                    site = integer(load(INT32, sites, first + max(top, 0) * step))
                    start, its = (
                        integer(load(INT32, starts, stack + max(top, 0))),
                        load(cost, costs, first + site * step),
                    )
                crossing = (own - its) * half / (i - site) + splat(cost, i + site) / 2
                begins = (
                    0
                    if top < 0
                    else max(
                        start,
                        integer(lesser(greater(crossing, splat(cost, 0)), splat(cost, length))),
                    )
                    + 1
                )
                if begins < length:
                    top, site, start, its = top + 1, i, begins, own
                    store(sites, first + top * step, splat(INT32, site))
                    store(starts, stack + top, splat(INT32, start))
            for back in rolled(length):
                i = length - 1 - back
                best = integer(load(INT32, sites, first + max(top, 0) * step))
                is_own = (top < 0) | bool(load(cost, costs, first + i * step) == 0)
                top -= (top >= 0) & (integer(load(INT32, starts, stack + max(top, 0))) == i)
                store(sites, first + i * step, splat(INT32, i if is_own else best))

    return search


def _stretch_searcher(spec: NearestSpec) -> Kernel:
    cost, combine = PacketType(spec.cost), combiner(spec)

    @device_func
    def best_between(
        lines: Lines, line: tuple[int, int, int], i: int, low: int, high: int, spacing: Packet
    ) -> int:
        """The first of equals. It skips the spans that cannot hold it."""
        (first, step, floors), best = line, low
        least = combine(load(cost, lines.costs, first + low * step), splat(INT32, i - low), spacing)
        enough = combine(
            load(cost, lines.costs, first + high * step), splat(INT32, i - high), spacing
        )
        for span in rolled(divide(low, SPAN), divide(high, SPAN) + 1):
            start, stop = max(low + 1, span * SPAN), min(high + 1, (span + 1) * SPAN)
            floor = combine(
                load(cost, lines.spare, floors + span),
                splat(INT32, i - clip(i, start, stop - 1)),
                spacing,
            )
            for j in rolled(start, stop if (floor < least) & (floor <= enough) else start):
                total = combine(
                    load(cost, lines.costs, first + j * step), splat(INT32, i - j), spacing
                )
                if total < least:
                    best, least = j, total
        return best

    return best_between


def by_halving(spec: NearestSpec) -> Kernel:
    """For a group: each element searches between the results of two that are already done."""
    cost, items, best_between = PacketType(spec.cost), spec.items, _stretch_searcher(spec)
    spare_cells = 8 // cost.element.itemsize

    @device_func
    def search(item: Item, lines: Lines, geometry: Geometry, spacing: Packet) -> None:
        (base, count, between, length, step), worker = geometry, item.get_local_id(0)
        spans, floors, gap = divide(length + SPAN - 1, SPAN), base * spare_cells, 1
        for n in rolled(worker, count * spans, items):
            line = divide(n, spans)
            first, start = base + line * between, (n - line * spans) * SPAN
            least = load(cost, lines.costs, first + start * step)
            for j in rolled(start + 1, min(length, start + SPAN)):
                least = lesser(load(cost, lines.costs, first + j * step), least)
            store(lines.spare, floors + n, least)
        group_barrier(item.get_group())
        while 2 * gap <= length:
            gap *= 2
        while gap:
            for n in rolled(worker, count * divide(length + gap, 2 * gap), items):
                turn = divide(in_32_bits(n), in_32_bits(count))
                line, i, low, high = n - turn * count, (2 * turn + 1) * gap - 1, 0, length - 1
                first = base + line * between
                if i >= gap:
                    low = integer(load(INT32, lines.nearest, first + (i - gap) * step))
                if i + gap < length:
                    high = integer(load(INT32, lines.nearest, first + (i + gap) * step))
                best = best_between(
                    lines, (first, step, floors + line * spans), i, low, high, spacing
                )
                store(lines.nearest, first + i * step, splat(INT32, best))
            group_barrier(item.get_group())
            gap >>= 1

    return search


def nearby(spec: NearestSpec) -> Kernel:
    """For a packet of elements: ever further each way, until nothing beyond could be better.

    This is several times as fast as the others, wherever it ends within `NEAR` steps.
    """
    costs, places = PacketType(spec.cost, spec.lanes), PacketType("i4", spec.lanes)
    combine, along_x = combiner(spec, spec.lanes), spec.along_x

    @device_func
    def search(
        lines: Lines, at: int, y: int, size: Index, left: int, spacing: Packet
    ) -> tuple[Packet, bool]:
        """Along x, lines have infinity around them. Along y, an end stands for what is beyond."""
        zero = splat(costs, 0)
        best = where(lane_numbers(places) < splat(places, left), load(costs, lines.costs, at), zero)
        for way in rolled(1, NEAR + 1):
            if in_every_lane(best <= combine(zero, splat(places, way), spacing)):
                return best, True
            back = way if along_x else min(way, y) * lines.pitch
            on = way if along_x else min(way, size[-2] - 1 - y) * lines.pitch
            either = lesser(load(costs, lines.costs, at - back), load(costs, lines.costs, at + on))
            best = lesser(combine(either, splat(places, way), spacing), best)
        return best, False

    return search
