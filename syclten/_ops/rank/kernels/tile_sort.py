"""A work-group sorts the cells of a tile by their keys, a digit at a time from the lowest."""

from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    PacketType,
    device_func,
    divide,
    group_barrier,
    integer,
    load,
    rolled,
    splat,
    store,
)
from syclten._ops.rank.kernels.keys import key_dtype
from syclten._ops.rank.specs import OrdinalSpec, Workspace


def _offset_finder(place: PacketType, digits: int, items: int) -> Kernel:
    @device_func
    def find_offsets(item: Item, counters: Memory, totals: Memory) -> None:
        """Each counter becomes the sum of those before it."""
        group, worker, own = item.get_group(), item.get_local_id(0), splat(place, 0)
        for n in rolled(worker * digits, (worker + 1) * digits if items > 1 else 0):
            own += load(place, counters, n)
        total, reach = own, 1
        while reach < items:
            store(totals, worker, total)
            group_barrier(group)
            if worker >= reach:
                total += load(place, totals, worker - reach)
            group_barrier(group)
            reach *= 2
        total -= own
        for n in rolled(worker * digits, (worker + 1) * digits):
            count = load(place, counters, n)
            store(counters, n, total)
            total += count

    return find_offsets


def tile_sorter(spec: OrdinalSpec) -> Kernel:
    key, place = PacketType(key_dtype(spec.operands.working)), PacketType(spec.place)
    items, digit_bits, digits = spec.items, spec.digit_bits, 2**spec.digit_bits
    key_bits, is_alone = 8 * key.element.itemsize, items == 1
    sign = -(2 ** (key_bits - 1)) if key.element.kind == "i" else 0
    find_offsets = _offset_finder(place, digits, items)

    @device_func
    def counter_of(keys: Memory, at: int, shift: int, worker: int) -> int:
        return ((integer(load(key, keys, at)) ^ sign) >> shift & digits - 1) * items + worker

    @device_func
    def sort_tile(item: Item, memory: Workspace, base: int, count: int) -> tuple[int, int]:
        """Where among the `places` it leaves the cells in order, and where their ordinals."""
        group, worker = item.get_group(), item.get_local_id(0)
        keys, places, counters = memory.keys, memory.places, memory.counters
        share = divide(count + items - 1, items) | 1  # which spreads a warp over the banks
        first, stop = worker * share, min(count, (worker + 1) * share)
        order, spare, varying = 2 * base, 2 * base + memory.room, splat(key, 0)
        for n in rolled(first, stop):
            store(places, order + n, splat(place, n))
            varying |= load(key, keys, base + n) ^ load(key, keys, base)
        store(memory.totals, worker, varying)
        group_barrier(group)
        for other in rolled(items):
            varying |= load(key, memory.totals, other)

        for shift in rolled(0, key_bits, digit_bits):
            if integer(varying) >> shift & digits - 1 == 0:
                continue
            for digit in rolled(digits):
                store(counters, digit * items + worker, splat(place, 0))
            for n in rolled(first, stop):
                cell = n if is_alone else integer(load(place, places, order + n))
                at = counter_of(keys, base + cell, shift, worker)
                store(counters, at, load(place, counters, at) + 1)
            group_barrier(group)
            find_offsets(item, counters, memory.totals)
            group_barrier(group)
            for n in rolled(first, stop):
                moving = load(place, places, order + n)
                at = counter_of(keys, base + integer(moving), shift, worker)
                offset = load(place, counters, at)
                store(places, spare + integer(offset), moving)
                store(counters, at, offset + 1)
            group_barrier(group)
            order, spare = spare, order

        for n in rolled(first, stop):
            store(places, spare + integer(load(place, places, order + n)), splat(place, n))
        return order, spare

    return sort_tile
