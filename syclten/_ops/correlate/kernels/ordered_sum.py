"""Correlation in a prescribed order of operations, none of them fused.

A sum that is truncated to an integer shows its last bit: on a plateau, 99.99999999999999 becomes
99. So each output takes its terms one by one, as `Summation` lists them, and only neighbouring
outputs run side by side.
"""

from functools import cache
from typing import Any

from syclten._core.dtypes import DType
from syclten._device.access import fetcher, reader
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    divide,
    fma,
    in_32_bits,
    integer,
    load,
    rolled,
    splat,
    store,
    unrolled,
    volume,
    where,
)
from syclten._ops.correlate.kernels.weighted_sum import weight_test
from syclten._ops.correlate.specs import OrderedWeights, Summation, SumSpec
from syclten._ops.window.kernels.bodies import BlockBody, tap_locator, tap_reader
from syclten._ops.window.specs import Window, WindowSpec

INT32 = PacketType("i4")

Listing = tuple[Memory, Memory]
"""Each tap's weight, and its distance in the tile from the first."""


def ordered_sum(spec: WindowSpec) -> BlockBody:
    body = spec.body
    assert isinstance(body, SumSpec)
    return BlockBody(_lister(spec, body), _block_summer(spec, body), _single_summer(spec, body))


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


def _lister(spec: WindowSpec, body: SumSpec) -> Kernel:
    fetch = fetcher(body.weights, PacketType(spec.operands.working))
    distance, group_size = tap_locator(spec.tiling.pitch), spec.tiling.group_size

    @device_func
    def list_taps(
        weights: OrderedWeights,
        window: Window,
        corner: Index,
        plane: int,
        listing: Listing,
        worker: int,
    ) -> int:
        """Returns their count."""
        for place in rolled(worker, volume(window.taps), group_size):
            tap = tap_at(in_32_bits(place), weights.places, window.taps)
            store(listing[1], place, splat(INT32, distance(window, tap, plane)))
            fetch(weights.array, tap, listing[0], place)
        return in_32_bits(volume(window.taps))

    return list_taps


def _block_summer(spec: WindowSpec, body: SumSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    packet, scalar = PacketType(operands.working, tiling.lanes), PacketType(operands.working)
    rows, pitch, finish = tiling.rows, tiling.row_distance, finisher(operands.result)
    counts = weight_test(body, packet)

    @device_func
    def add_tap(sums: Memory, tile: Memory, top: int, listing: Listing, place: int) -> None:
        weight, at = load(scalar, listing[0], place), integer(load(INT32, listing[1], place))
        if counts(weight):
            for r in unrolled(rows):
                sums[r] += load(packet, tile, top + at + r * pitch) * weight

    @device_func
    def add_pair(
        sums: Memory, tile: Memory, top: int, listing: Listing, place: int, other: int, sign: int
    ) -> None:
        weight = load(scalar, listing[0], place)
        left = top + integer(load(INT32, listing[1], place))
        right = top + integer(load(INT32, listing[1], other))
        for r in unrolled(rows):
            a, b = load(packet, tile, left + r * pitch), load(packet, tile, right + r * pitch)
            sums[r] += fma(b, splat(packet, sign), a) * weight

    @device_func
    def sum_block(
        sums: Memory,
        tile: Memory,
        top: int,
        plane: int,
        weights: OrderedWeights,
        window: Window,
        listing: Listing,
        count: int,
    ) -> None:
        for r in unrolled(rows):
            sums[r] = splat(packet, 0)
        pairing = weights.summation.pairing
        first, rest = first_and_rest(weights.summation, count)
        if first >= 0:
            add_tap(sums, tile, top, listing, first)
        if pairing:
            for n in rolled(rest):
                add_pair(sums, tile, top, listing, n, count - 1 - n, pairing)
        else:
            for n in rolled(rest):
                add_tap(sums, tile, top, listing, n)
        for r in unrolled(rows):
            sums[r] = finish(sums[r])

    return sum_block


def _single_summer(spec: WindowSpec, body: SumSpec) -> Kernel:
    scalar, read_tap = PacketType(spec.operands.working), tap_reader(spec.operands)
    read_weight, finish = reader(body.weights, scalar), finisher(spec.operands.result)
    counts = weight_test(body, scalar)

    @device_func
    def sum_one(weights: OrderedWeights, window: Window, around: Any) -> Packet:
        pairing, total = weights.summation.pairing, splat(scalar, 0)
        first, rest = first_and_rest(weights.summation, volume(window.taps))
        for n in rolled(-1 if first >= 0 else 0, rest):
            tap = tap_at(first if n < 0 else n, weights.places, window.taps)
            weight = read_weight(weights.array, tap)
            if counts(weight):
                value = read_tap(around, tap)
                if pairing and n >= 0:
                    other = read_tap(around, window.taps - 1 - tap)
                    value = fma(other, splat(scalar, pairing), value)
                total += value * weight
        return finish(total)

    return sum_one
