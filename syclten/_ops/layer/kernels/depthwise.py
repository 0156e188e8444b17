"""A depthwise layer straight from its source, with packets along the channels."""

from typing import Any

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import working
from syclten._core.launches import Radix
from syclten._device.access import aligned_reader, prefetcher, reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    device_func,
    fma,
    inside,
    kernel,
    load,
    moved,
    registers,
    rolled,
    splat,
    uniform,
    unravel,
    unravel_by,
    unrolled,
    volume,
)
from syclten._ops.layer.specs import DepthwiseSpec, Geometry


def _row_adder(spec: DepthwiseSpec, read: Kernel) -> Kernel:
    """Includes one row of taps. Each cell is loaded once, for all the outputs that it is in."""
    packet, positions = PacketType(working(spec.result), spec.lanes), spec.positions
    (taps, stride, dilation), span, is_aligned = spec.along_x, spec.span, spec.items > 1
    is_alone = spec.items == 1

    @device_func
    def add_row(
        sums: Memory, source: ArrayArguments, index: Index, width: int, weights: Any
    ) -> None:
        cells, (memory, at, channels) = registers(packet, span), weights
        if is_alone and 0 <= index[-2] <= width - span:
            for i in unrolled(span):
                cells[i] = read(source, moved(index, i, 0))
        else:
            for i in unrolled(span):
                cells[i] = splat(packet, 0)
                if inside(uniform(1, index[-2] + i), uniform(1, width)):
                    cells[i] = read(source, moved(index, i, 0))
        for tap in unrolled(taps):
            weight = load(packet, memory, at + tap * channels, is_aligned)
            for r in unrolled(positions):
                sums[r] = fma(cells[r * stride + tap * dilation], weight, sums[r])

    return add_row


def depthwise(spec: DepthwiseSpec) -> Kernel:
    lanes, positions, items = spec.lanes, spec.positions, spec.items
    packet, write = PacketType(working(spec.result), lanes), writer(spec.target, spec.result, lanes)
    passes, read_aligned = aligned_reader(spec.source, packet)
    add_row, add_aligned_row = (
        _row_adder(spec, x) for x in (reader(spec.source, packet), read_aligned)
    )
    ask_for, may_align, prefetches = prefetcher(spec.source), items > 1 and lanes > 1, items == 1

    channels_last = spec.channels_last

    @kernel
    def layer_across_channels(
        item: Item,
        source: ArrayArguments,
        weights: Memory,
        target: ArrayArguments,
        geometry: Geometry,
        grid: Index,
        plane: Radix,
        channels: int,
        share: int,
    ) -> None:
        lengths, taps, outputs, stride, dilation, before = geometry
        place, sums = unravel(item.get_group().get_group_id(0), grid), registers(packet, positions)
        begin = place[2] * share
        for n in rolled(
            begin + item.get_local_id(0), min(begin + share, volume(plane.shape)), items
        ):
            cell = unravel_by(n, plane)
            if not channels_last:
                cell = moved(cell * 0, cell[1], cell[2], cell[0])
            x, channel = cell[1] * positions, min(cell[2] * lanes, channels - lanes)
            start, at = moved(uniform(3, 0), place[1], cell[0], x) * stride - before, channel
            index = moved(uniform(5, 0), place[0], start[0], start[1], start[2], channel)
            for r in unrolled(positions):
                sums[r] = splat(packet, 0)
                if prefetches:  # for the next row of outputs
                    ask_for(source, moved(index, taps[1] * dilation[1], r * stride[2], 0))
            for z in rolled(taps[0]):
                for y in rolled(taps[1]):
                    first = moved(index, z * dilation[0], y * dilation[1], 0, 0)
                    has_row = 0 <= first[1] < lengths[0] and 0 <= first[2] < lengths[1]
                    width = lengths[2] if has_row else 0
                    if may_align and passes(source, first):
                        add_aligned_row(sums, source, first, width, (weights, at, channels))
                    else:
                        add_row(sums, source, first, width, (weights, at, channels))
                    at += taps[2] * channels
            index = moved(uniform(5, 0), place[0], place[1], cell[0], x, channel)
            for r in unrolled(positions):
                if x + r < outputs[2]:
                    write(target, moved(index, r, 0), sums[r], lanes)

    return layer_across_channels
