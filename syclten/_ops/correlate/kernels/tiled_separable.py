"""A filter along x and then one along y, in one trip through memory, on a GPU.

A tile is staged with its halo. Each work-item filters a row, or one channel of it, in place, and
then register blocks run down the columns. Rows lie an odd distance apart, so both use every bank.
"""

import math

from syclten._core.access import ArrayArguments, Border
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    await_copies,
    clip,
    device_func,
    divide,
    group_barrier,
    in_32_bits,
    kernel,
    load,
    moved,
    registers,
    rolled,
    store,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.correlate.kernels.register_blocks import block_count, block_finder, block_writer
from syclten._ops.correlate.kernels.sliding import factor_stager, slider
from syclten._ops.correlate.kernels.staging import stager
from syclten._ops.correlate.specs import Factors, TiledSeparableSpec, Window


def tiled(spec: TiledSeparableSpec) -> Kernel:
    operands, tiling, scalar = spec.operands, spec.tiling, PacketType(spec.operands.working)
    rank, rows, pitch, (_, height, width) = operands.rank, tiling.rows, tiling.pitch, tiling.tile
    blocks, group_size = block_count(tiling), tiling.group_size
    dilation = spec.dilation
    piece = math.gcd(width // dilation, 128 // max(4, operands.working.itemsize))

    stage_tile = stager(operands.source, scalar, False, rank, pitch, tiling.stagers, False)
    stage_factors, find_block = factor_stager(operands, tiling), block_finder(tiling)
    along_row = device_func(lambda line, n: load(scalar, line[0], line[1] + n * dilation))
    along_column = device_func(lambda line, n: load(scalar, line[0], line[1] + n * pitch))
    slide_across = slider(operands, tiling, piece, along_row)
    slide_down = slider(operands, tiling, rows, along_column)
    write_block = block_writer(tiling, operands.target, operands.result)

    @kernel
    def correlate_tile_separably(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: tuple[ArrayArguments, ArrayArguments],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        factors: Factors,
        tile: Memory,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        shape = moved(ones, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        extent = in_32_bits(moved(size, window.taps[-2] - 1, (window.taps[-1] - 1) * dilation))

        stage_tile(source, border, corner + window.origin, ones, extent, tile, 0, worker)
        stage_factors(weights, window, factors, worker)
        await_copies()
        group_barrier(group)

        # A piece overwrites only values that no later piece of its line reads.
        totals = registers(scalar, piece)
        for line in rolled(worker, extent[-2] * dilation, group_size):
            channel = 0 if dilation == 1 else in_32_bits(divide(in_32_bits(line), extent[-2]))
            row = (line - channel * extent[-2]) * pitch
            for at in rolled(row + channel, row + size[-1], piece * dilation):
                slide_across(totals, (tile, at), factors.across, window.taps[-1])
                for x in unrolled(piece):
                    store(tile, at + x * dilation, totals[x])
        group_barrier(group)

        sums = registers(scalar, rows)
        for block in rolled(blocks):
            z, y, x, live = find_block(worker, block, size)
            if live:
                slide_down(sums, (tile, y * pitch + x), factors.down, window.taps[-2])
                write_block(target, corner, size, (z, y, x), sums, 0)

    return correlate_tile_separably
