"""From an array to the bits of its rows, and from those to the result."""

import numpy as np

from syclten._core.access import ArrayArguments
from syclten._device.access import aligned_reader, reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    convert,
    device_func,
    divide,
    integer,
    kernel,
    lane_numbers,
    load,
    moved,
    replace,
    rolled,
    set_bits,
    splat,
    store,
    unravel,
    unrolled,
    volume,
    where,
)
from syclten._device.language.lanes import bits_of_lanes, taken
from syclten._ops.label.specs import WORD, LabelSpec, Links, Rows

BITS, FLAG = PacketType("u4"), PacketType(bool)


def share_finder(spec: LabelSpec) -> Kernel:
    items, turns = spec.items, spec.turns

    @device_func
    def find_share(item: Item, count: int) -> tuple[int, int]:
        """A work-item takes every `items`th from the first, up to the second."""
        first = item.get_group().get_group_id(0) * items * turns
        return first + item.get_local_id(0), min(count, first + items * turns)

    return find_share


def pack(spec: LabelSpec) -> Kernel:
    lanes, items, flags = spec.lanes, spec.items, PacketType(bool, spec.lanes)
    read_one = reader(spec.array, FLAG)
    are_aligned, read_aligned = aligned_reader(spec.array, flags)
    read, number, find_share = (
        reader(spec.array, flags),
        PacketType(spec.number),
        share_finder(spec),
    )

    @kernel
    def pack_rows(item: Item, source: ArrayArguments, rows: Rows, links: Links) -> None:
        """In place of `earlier`, it leaves the number of runs that start in each word."""
        begin, end = find_share(item, volume(rows.shape))
        for word in rolled(begin, end, items):
            place, bits = unravel(word, rows.shape), splat(BITS, 0)
            first, left = replace(place, -1, place[-1] * WORD), rows.length - place[-1] * WORD
            if left >= WORD and are_aligned(source, first):
                for n in unrolled(WORD // lanes):
                    bits |= (
                        bits_of_lanes(read_aligned(source, moved(first, n * lanes))) << n * lanes
                    )
            elif left >= WORD:
                for n in unrolled(WORD // lanes):
                    bits |= bits_of_lanes(read(source, moved(first, n * lanes))) << n * lanes
            else:
                for x in rolled(left):
                    bits |= convert(BITS, read_one(source, moved(first, x))) << x
            starts = bits
            if links.joins_row:
                before = read_one(source, moved(first, -min(1, first[-1]))) & (first[-1] > 0)
                starts &= ~(bits << 1 | convert(BITS, before))
            store(rows.bits, word, bits)
            store(rows.starts, word, starts)
            store(rows.earlier, word, convert(number, set_bits(starts)))

    return pack_rows


def paint(spec: LabelSpec) -> Kernel:
    lanes, items, floods = spec.lanes, spec.items, spec.floods
    words, numbers, number = (
        PacketType("u4", lanes),
        PacketType(spec.number, lanes),
        PacketType(spec.number),
    )
    write = writer(spec.array, np.dtype(bool) if floods else spec.number, lanes)
    find_share, per_word = share_finder(spec), WORD // lanes

    @device_func
    def paint_packet(
        target: ArrayArguments, rows: Rows, parents: Memory, word: int, first: Index, flips: int
    ) -> None:
        own = splat(words, 1) << (lane_numbers(words) + first[-1] % WORD)
        is_set = splat(words, load(BITS, rows.bits, word)) & own != 0
        runs = set_bits(splat(words, load(BITS, rows.starts, word)) & (own + own - 1))
        found = taken(numbers, parents, integer(load(number, rows.earlier, word)), runs)
        if floods:
            write(target, first, (is_set & (found == 0)) ^ (flips != 0), rows.length - first[-1])
        else:
            write(target, first, where(is_set, -found, splat(numbers, 0)), rows.length - first[-1])

    @kernel
    def paint_rows(
        item: Item, target: ArrayArguments, rows: Rows, parents: Memory, flips: int
    ) -> None:
        packet, end = find_share(item, volume(rows.shape) * per_word)
        while packet < end:
            first = unravel(divide(packet, per_word), rows.shape)
            x = first[-1] * WORD + packet % per_word * lanes
            while packet < end and x < rows.shape[-1] * WORD:
                paint_packet(
                    target, rows, parents, divide(packet, per_word), replace(first, -1, x), flips
                )
                packet, x = packet + items, x + items * lanes

    return paint_rows
