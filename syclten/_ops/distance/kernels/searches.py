"""For each element of a line, the one whose cost, with the way to it, is least.

That one moves along the line only forwards, as the element does, which both searches rest on.
"""

import numpy as np

from syclten._device.language import (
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
    lesser,
    load,
    rolled,
    splat,
    store,
)
from syclten._ops.distance.specs import Lines, NearestSpec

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


def by_halving(spec: NearestSpec) -> Kernel:
    """For a group: each element searches between the results of two that are already done."""
    cost, combine, items = PacketType(spec.cost), combiner(spec), spec.items
    is_squared = spec.metric == "euclidean"

    @device_func
    def reach_of(own: Packet, spacing: Packet, length: int) -> int:
        """From further away, nothing can beat an element's own cost."""
        way = np.sqrt(own) / spacing if is_squared else own
        return integer(lesser(way, splat(cost, length))) + 1

    @device_func
    def search(item: Item, lines: Lines, geometry: Geometry, spacing: Packet) -> None:
        (base, count, between, length, step), gap = geometry, 1
        while 2 * gap <= length:
            gap *= 2
        while gap:
            places = divide(length + gap, 2 * gap)
            for n in rolled(item.get_local_id(0), count * places, items):
                turn = divide(in_32_bits(n), in_32_bits(count))
                first, i = base + (n - turn * count) * between, (2 * turn + 1) * gap - 1
                low = (
                    integer(load(INT32, lines.nearest, first + (i - gap) * step)) if i >= gap else 0
                )
                high = length - 1
                if i + gap < length:
                    high = integer(load(INT32, lines.nearest, first + (i + gap) * step))
                own = load(cost, lines.costs, first + i * step)
                reach = reach_of(own, spacing, length)
                low, high = clip(i - reach, low, high), clip(i + reach, low, high)
                best, least = (
                    low,
                    combine(
                        load(cost, lines.costs, first + low * step), splat(INT32, i - low), spacing
                    ),
                )
                for j in rolled(low + 1, high + 1):
                    total = combine(
                        load(cost, lines.costs, first + j * step), splat(INT32, i - j), spacing
                    )
                    if total < least:
                        best, least = j, total
                store(lines.nearest, first + i * step, splat(INT32, best))
            group_barrier(item.get_group())
            gap >>= 1

    return search
