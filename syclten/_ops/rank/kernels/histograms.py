"""Any rank of a rectangle of bytes, at a cost that does not follow its size.

Each column keeps the histogram of its rows, and a window adds one column and drops another. The
fine bins of a window are brought up to date only where the result lies (Perreault and Hébert,
"Median filtering in constant time", 2007). A histogram is a packet, so this suits only a CPU.
"""

import numpy as np

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    clip,
    convert,
    device_func,
    integer,
    kernel,
    lane_numbers,
    load,
    moved,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    where,
)
from syclten._device.language.lanes import maximum_of_lanes, sum_of_lanes
from syclten._ops.rank.specs import BINS, Histograms, HistogramSpec
from syclten._ops.window.kernels.staging import stager
from syclten._ops.window.specs import Window

COUNTS, LEVELS = PacketType("u2", BINS), PacketType("i2", BINS)
INT32, INT32S = PacketType("i4"), PacketType("i4", BINS)


@device_func
def _counts(memory: Memory, n: int) -> Packet:
    return load(COUNTS, memory, n * BINS)


@device_func
def _tally(memory: Memory, n: int, level: int, change: Packet) -> None:
    from_level = lane_numbers(LEVELS) >= splat(LEVELS, level)
    store(memory, n * BINS, _counts(memory, n) + where(from_level, change, splat(COUNTS, 0)))


@device_func
def _bins_below(counts: Packet, rank: Packet) -> int:
    return integer(sum_of_lanes(convert(COUNTS, counts <= rank)))


@device_func
def _fine_counts(memory: Histograms, coarse: int, x: int, taps: int, width: int) -> Packet:
    reached, first = integer(load(INT32, memory.reached, coarse)), coarse * width
    counts = _counts(memory.windows, coarse)
    if 2 * (x - reached) < taps:
        for n in rolled(first + reached, first + x):
            counts += _counts(memory.columns, n + taps) - _counts(memory.columns, n)
    else:
        counts = splat(COUNTS, 0)
        for n in rolled(first + x, first + x + taps):
            counts += _counts(memory.columns, n)
    store(memory.windows, coarse * BINS, counts)
    store(memory.reached, coarse, splat(INT32, x))
    return counts


def by_histograms(spec: HistogramSpec) -> Kernel:
    operands, rank, value = spec.operands, spec.operands.rank, PacketType(spec.operands.working)
    packet = PacketType(value.element, BINS if operands.source.contiguous else 1)
    stage = stager(operands.source, packet, False, rank, 0, (1, 1, 1), True)
    write, lowest = writer(operands.target, operands.result, 1), np.iinfo(value.element).min

    @kernel
    def select_by_histograms(
        item: Item,
        source: ArrayArguments,
        border: Border,
        wanted: int,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        shape: Index,
        memory: Histograms,
    ) -> None:
        corner, ones = unravel(item.get_group().get_group_id(0), tiles) * shape, uniform(rank, 1)
        size = clip(window.outputs - corner, 0, shape)
        down, across = window.taps[-2], window.taps[-1]
        width = size[-1] + across - 1
        for n in rolled((BINS + 1) * width):
            store(memory.columns, n * BINS, splat(COUNTS, 0))

        for y in rolled(1 - down, size[-2]):
            for leaves in rolled(2 if y > 0 else 1):
                first = moved(corner + window.origin, y - 1 if leaves else y + down - 1, 0)
                stage(source, border, first, ones, moved(ones, width - 1), memory.row, 0, 0)
                change = splat(COUNTS, 1 - 2 * leaves)
                for x in rolled(width):
                    level = integer(load(value, memory.row, x)) - lowest
                    _tally(memory.columns, BINS * width + x, level >> 4, change)
                    _tally(memory.columns, (level >> 4) * width + x, level & BINS - 1, change)
            if y < 0:
                continue

            counts, ranks = splat(COUNTS, 0), splat(COUNTS, wanted)
            store(memory.reached, 0, splat(INT32S, -across))
            for x in rolled(across - 1):
                counts += _counts(memory.columns, BINS * width + x)
            for x in rolled(size[-1]):
                counts += _counts(memory.columns, BINS * width + x + across - 1)
                coarse = _bins_below(counts, ranks)
                below = maximum_of_lanes(where(counts <= ranks, counts, splat(COUNTS, 0)))
                fine = _bins_below(_fine_counts(memory, coarse, x, across, width), ranks - below)
                write(target, moved(corner, y, x), splat(value, coarse * BINS + fine + lowest), 1)
                counts -= _counts(memory.columns, BINS * width + x)

    return select_by_histograms
