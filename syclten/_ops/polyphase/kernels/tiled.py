"""Strands in the same phase, side by side in a CPU's lanes, so that each tap serves them all."""

from syclten._core.access import ArrayArguments
from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    PacketType,
    device_func,
    divide,
    fma,
    kernel,
    load,
    rolled,
    splat,
    store,
)
from syclten._ops.polyphase.specs import Bank, Spans, TiledSpec
from syclten._ops.strands.kernels.tiles import advancer, bundle_finder, drainer, filler
from syclten._ops.strands.specs import Bundles


def in_strands(spec: TiledSpec) -> Kernel:
    staging, dtype, lanes = spec.staging, spec.dtype, spec.staging.lanes
    packet, scalar, later = PacketType(dtype, lanes), PacketType(dtype), advancer(staging)
    find, fill = bundle_finder(staging, dtype), filler(staging, spec.source, dtype)
    drain, ahead = drainer(staging, spec.target, dtype, dtype), staging.length

    @device_func
    def add_terms(
        bank: Bank,
        first: int,
        count: int,
        sums: Memory,
        tile: Memory,
        start: int,
        samples: int,
        is_fresh: bool,
    ) -> None:
        """To `count` outputs, those of the tile's samples, which begin at `start`."""
        up, period, place = bank.up, bank.period, first * bank.down + bank.offset
        latest, step = divide(place, up), divide(bank.down, up)
        phase, latest = place - latest * up, latest - start
        column = first + bank.turn - divide(first + bank.turn, period) * period
        for at in rolled(0, count * lanes, lanes):
            low = max(0, latest - samples + 1)
            high = min(bank.depth - (phase >= bank.deep), latest + 1)
            even, odd = splat(packet, 0) if is_fresh else load(packet, sums, at), splat(packet, 0)
            weight, sample = low * period + column, (latest - low) * lanes
            for _ in rolled(low, high - 1, 2):
                one = splat(packet, load(scalar, bank.columns, weight))
                other = splat(packet, load(scalar, bank.columns, weight + period))
                even = fma(one, load(packet, tile, sample), even)
                odd = fma(other, load(packet, tile, sample - lanes), odd)
                weight, sample = weight + 2 * period, sample - 2 * lanes
            if high > low and (high - low) & 1:
                one = splat(packet, load(scalar, bank.columns, weight))
                even = fma(one, load(packet, tile, sample), even)
            store(sums, at, even + odd)
            phase += bank.down - step * up
            latest, phase = latest + step + (phase >= up), phase - up * (phase >= up)
            column = column + 1 if column + 1 < period else 0

    @kernel
    def resample(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        bank: Bank,
        bundles: Bundles,
        spans: Spans,
        tile: Memory,
        sums: Memory,
        rows: Memory,
    ) -> None:
        number = item.get_group().get_group_id(0)
        bundle = divide(number, spans.per_bundle)
        begin = (number - bundle * spans.per_bundle) * spans.length
        end = min(begin + spans.length, spans.outputs)
        corner, strands = find(bundle, bundles, tile, spans.tile_samples, rows)
        for first in rolled(begin, end, spans.tile_outputs):
            count = min(spans.tile_outputs, end - first)
            earliest = divide(first * bank.down + bank.offset, bank.up) - bank.depth + 1
            stop = divide((first + count - 1) * bank.down + bank.offset, bank.up) + 1
            for start in rolled(earliest, stop, spans.tile_samples):
                samples = min(spans.tile_samples, stop - start)
                fill(item, source, later(corner, start), strands, samples, tile, rows, ahead)
                add_terms(bank, first, count, sums, tile, start, samples, start == earliest)
            drain(item, target, later(corner, first), strands, count, sums, rows, ahead)

    return resample
