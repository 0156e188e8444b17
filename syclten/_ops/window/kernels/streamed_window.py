"""A short 1-D window along contiguous memory, on a CPU with wide vectors.

Such a window leaves no time to stage a tile, nor for loads that straddle cache lines. So each
packet is read once, straight from the source, and the taps reach it by shifting its lanes.
"""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import reader
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    inside,
    kernel,
    load,
    moved,
    registers,
    replace,
    rolled,
    shifted,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.window.kernels.bodies import accumulator
from syclten._ops.window.kernels.register_blocks import block_prefetcher, block_writer
from syclten._ops.window.kernels.staging import stager
from syclten._ops.window.specs import Columns, Window, WindowSpec

# The processor's own prefetcher stops at the end of each page.
PREFETCH_BYTES = 8192


def streamed(spec: WindowSpec) -> Kernel:
    operands, tiling, dtype = spec.operands, spec.tiling, spec.operands.working
    rank, lanes, rows, length = operands.rank, tiling.lanes, tiling.rows, tiling.outputs[2]
    packet, reach = PacketType(dtype, lanes), rows + 1
    read = reader(operands.source, packet, operands.conjugated)
    stage = stager(operands.source, packet, operands.conjugated, rank, 0, (1, 1, 1), True)
    write_block = block_writer(tiling, operands.target, operands.result)
    prefetch_block, prefetches = block_prefetcher(tiling, operands.source), tiling.prefetch
    (_, stage_entry, load_entry), empty, include, _, counts = accumulator(spec)
    ahead = PREFETCH_BYTES // operands.source.dtype.itemsize

    @kernel
    def window_streamed(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        tile: Memory,
        columns: Columns,
    ) -> None:
        ones, taps = uniform(rank, 1), window.taps[-1]
        corner = unravel(item.get_group().get_group_id(0), tiles) * moved(ones, length - 1)
        size = window.outputs - corner
        for tap in rolled(taps):
            stage_entry(own, moved(corner * window.varies, tap), columns.memory, tap)

        start = corner + window.origin
        # A block that starts from 0 to `last` lies inside the source.
        last = (
            border.shape[-1] - reach * lanes if inside(replace(start, -1, 0), border.shape) else -1
        )
        totals, values = registers(packet, rows), registers(packet, reach)
        for x in rolled(0, min(length, size[-1]), rows * lanes):
            if prefetches:
                prefetch_block(source, start, (0, 0, x + ahead))
            for r in unrolled(rows):
                totals[r] = empty()
            for tap in rolled(0, taps, lanes):
                first = moved(start, x + tap)
                if 0 <= first[-1] <= last:
                    for r in unrolled(reach):
                        values[r] = read(source, moved(first, r * lanes))
                else:
                    extent = moved(ones, min(rows * lanes, size[-1] - x) + lanes - 1)
                    stage(source, border, first, ones, extent, tile, 0, 0)
                    for r in unrolled(reach):
                        values[r] = load(packet, tile, r * lanes)

                present = (1 << min(lanes, taps - tap)) - 1
                for j in unrolled(lanes):
                    if not present & (1 << j):
                        break
                    entry = load_entry(columns.memory, tap + j)
                    if counts(entry):
                        for r in unrolled(rows):
                            totals[r] = include(
                                totals[r], shifted(values[r], values[r + 1], j), entry
                            )
            write_block(target, corner, size, (0, 0, x), totals, 0)

    return window_streamed
