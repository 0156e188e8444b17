"""Correlation in a prescribed order of operations, none of them fused.

A sum that is truncated to an integer shows its last bit: on a plateau, 99.99999999999999 becomes
99. So each output takes its terms one by one, as `Summation` lists them, and only neighbouring
outputs run side by side.
"""

from functools import cache

from syclten._core.access import ArrayArguments, Border
from syclten._core.dtypes import DType
from syclten._device.access import fetcher, reader, writer
from syclten._device.borders import border_reader
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    device_func,
    divide,
    fma,
    in_32_bits,
    integer,
    kernel,
    load,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    unrolled,
    volume,
    where,
)
from syclten._ops.correlate.kernels.tap_rules import tap_rule
from syclten._ops.correlate.specs import DirectSpec, Operands, Summation, Terms, Tiling, Window

INT32 = PacketType("i4")


@device_func
def tap_at(place: int, places: Index, taps: Index) -> Index:
    """The tap that comes at `place` in the C order of the filter's own axes."""
    laps = divide(places * 0 + place, places)
    return laps - divide(laps, taps) * taps


@device_func
def first_and_rest(summation: Summation, count: int) -> tuple[int, int]:
    """The place of the tap that jumps the queue, or -1; and how many taps or pairs follow."""
    if summation.pairing:
        return count >> 1, count >> 1
    return count - 1 if summation.last_first else -1, count - summation.last_first


@cache
def finisher(result: DType) -> Kernel:
    """int64 stands in for uint64, whose own cast would not wrap a negative sum."""
    if result != "i8":
        return device_func(lambda total: total)
    return device_func(lambda total: where(total >= 2.0**63, total - 2.0**64, total))


@cache
def term_stager(tiling: Tiling, operands: Operands) -> Kernel:
    """Lists each tap's weight and its distance in the tile; returns their count."""
    fetch = fetcher(operands.weights, PacketType(operands.working))
    pitch, group_size = tiling.pitch, tiling.group_size

    @device_func
    def stage_terms(
        weights: ArrayArguments,
        first: Index,
        step: Index,
        count: Index,
        spacing: Index,
        plane: int,
        terms: Terms,
        worker: int,
    ) -> int:
        for place in rolled(worker, volume(count), group_size):
            tap = tap_at(in_32_bits(place), terms.places, count)
            cell = tap * spacing
            store(terms.table, place, splat(INT32, cell[-3] * plane + cell[-2] * pitch + cell[-1]))
            fetch(weights, first + tap * step, terms.weights, place)
        return in_32_bits(volume(count))

    return stage_terms


@cache
def ordered_summer(tiling: Tiling, operands: Operands) -> Kernel:
    packet, scalar = PacketType(operands.working, tiling.lanes), PacketType(operands.working)
    rows, pitch, finish = tiling.rows, tiling.row_distance, finisher(operands.result)
    counts = tap_rule(operands.rule, packet).counts

    @device_func
    def add_tap(sums: Memory, tile: Memory, top: int, terms: Terms, place: int) -> None:
        weight, at = load(scalar, terms.weights, place), integer(load(INT32, terms.table, place))
        if counts(weight):
            for r in unrolled(rows):
                sums[r] += load(packet, tile, top + at + r * pitch) * weight

    @device_func
    def add_pair(
        sums: Memory, tile: Memory, top: int, terms: Terms, place: int, other: int
    ) -> None:
        weight, sign = load(scalar, terms.weights, place), splat(packet, terms.summation.pairing)
        left = top + integer(load(INT32, terms.table, place))
        right = top + integer(load(INT32, terms.table, other))
        for r in unrolled(rows):
            a, b = load(packet, tile, left + r * pitch), load(packet, tile, right + r * pitch)
            sums[r] += fma(b, sign, a) * weight

    @device_func
    def sum_block(
        sums: Memory,
        tile: Memory,
        place: tuple[int, int, int],
        plane: int,
        terms: Terms,
        count: int,
    ) -> None:
        z, y, x = place
        top = z * plane + y * pitch + x
        for r in unrolled(rows):
            sums[r] = splat(packet, 0)
        first, rest = first_and_rest(terms.summation, count)
        if first >= 0:
            add_tap(sums, tile, top, terms, first)
        if terms.summation.pairing:
            for n in rolled(rest):
                add_pair(sums, tile, top, terms, n, count - 1 - n)
        else:
            for n in rolled(rest):
                add_tap(sums, tile, top, terms, n)
        for r in unrolled(rows):
            sums[r] = finish(sums[r])

    return sum_block


def direct(spec: DirectSpec) -> Kernel:
    """One output to a work-item: for small problems, and for filters past local memory."""
    operands, items, rank = spec.operands, spec.items, spec.operands.rank
    scalar = PacketType(operands.working)
    read = border_reader(operands.source, scalar, False, rank)
    read_weight, finish = reader(operands.weights, scalar), finisher(operands.result)
    write = writer(operands.target, operands.result, 1)
    counts = tap_rule(operands.rule, scalar).counts

    @kernel
    def correlate_in_order(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: ArrayArguments,
        target: ArrayArguments,
        window: Window,
        share: int,
        summation: Summation,
        places: Index,
    ) -> None:
        begin, last = item.get_group().get_group_id(0) * share, window.taps - uniform(rank, 1)
        end = min(begin + share, volume(window.outputs))
        first, rest = first_and_rest(summation, volume(window.taps))
        for output in rolled(begin + item.get_local_id(0), end, items):
            position = unravel(output, window.outputs)
            corner, total = window.origin + position, splat(scalar, 0)
            for n in rolled(-1 if first >= 0 else 0, rest):
                tap = tap_at(first if n < 0 else n, places, window.taps)
                weight = read_weight(weights, tap)
                if counts(weight):
                    value = read(source, border, corner + tap * window.dilation)
                    if summation.pairing and n >= 0:
                        other = read(source, border, corner + (last - tap) * window.dilation)
                        value = fma(other, splat(scalar, summation.pairing), value)
                    total += value * weight
            write(target, position, finish(total), 1)

    return correlate_in_order
