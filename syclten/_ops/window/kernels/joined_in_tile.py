"""A pass along x and then one along y, in one trip through memory, on a GPU.

A tile is staged with its halo. Each work-item takes a row, or one channel of it, in place, and
then register blocks run down the columns. Rows lie an odd distance apart, so both use every bank.
"""

import math
from typing import Any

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
from syclten._ops.window.kernels.bodies import line_body
from syclten._ops.window.kernels.register_blocks import block_count, block_finder, block_writer
from syclten._ops.window.kernels.staging import stager
from syclten._ops.window.specs import Window, WindowSpec


def joined_down_first(spec: WindowSpec) -> Kernel:
    """For a pass along y that must not wait. It runs in place too, one column to a work-item."""
    return joined_in_tile(spec, down_first=True)


def _in_place(slide: Kernel, scalar: PacketType, piece: int, step: int) -> Kernel:
    """A piece overwrites only values that no later piece of its line reads."""

    @device_func
    def sweep(tile: Memory, start: int, stop: int, own: Any, memory: Any, taps: int) -> None:
        totals = registers(scalar, piece)
        for at in rolled(start, stop, piece * step):
            slide(totals, (tile, at), own, memory, taps)
            for n in unrolled(piece):
                store(tile, at + n * step, totals[n])

    return sweep


def joined_in_tile(spec: WindowSpec, down_first: bool = False) -> Kernel:
    operands, tiling, scalar = spec.operands, spec.tiling, PacketType(spec.operands.working)
    rank, rows, pitch, (_, height, width) = operands.rank, tiling.rows, tiling.pitch, tiling.tile
    blocks, group_size = block_count(tiling), tiling.group_size
    dilation = spec.dilation
    piece = math.gcd(width // dilation, 1 << rows.bit_length())

    stage_tile = stager(
        operands.source, scalar, operands.conjugated, rank, pitch, tiling.stagers, False
    )
    (stage_y, slider_y, _), (stage_x, slider_x, _) = line_body(spec, -2), line_body(spec)
    find_block = block_finder(tiling)
    along_row = device_func(lambda line, n: load(scalar, line[0], line[1] + n * dilation))
    along_column = device_func(lambda line, n: load(scalar, line[0], line[1] + n * pitch))
    slide_down = slider_y(rows, along_column)
    sweep_across = _in_place(slider_x(piece, along_row), scalar, piece, dilation)
    sweep_down = _in_place(slide_down, scalar, rows, pitch)
    write_block = block_writer(tiling, operands.target, operands.result)

    @kernel
    def windows_joined_in_tile(
        item: Item,
        source: ArrayArguments,
        border: Border,
        owns: tuple[Any, Any],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        memories: tuple[Any, Any],
        tile: Memory,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        shape = moved(ones, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        extent = in_32_bits(moved(size, window.taps[-2] - 1, (window.taps[-1] - 1) * dilation))

        stage_tile(source, border, corner + window.origin, ones, extent, tile, 0, worker)
        stage_y(owns[0], memories[0], window.taps[-2], worker)
        stage_x(owns[1], memories[1], window.taps[-1], worker)
        await_copies()
        group_barrier(group)

        if down_first:
            for x in rolled(worker, extent[-1], group_size):
                sweep_down(tile, x, x + size[-2] * pitch, owns[0], memories[0], window.taps[-2])
            group_barrier(group)

        lines = size[-2] if down_first else extent[-2]
        for line in rolled(worker, lines * dilation, group_size):
            channel = 0 if dilation == 1 else in_32_bits(divide(in_32_bits(line), lines))
            row = (line - channel * lines) * pitch
            sweep_across(tile, row + channel, row + size[-1], owns[1], memories[1], window.taps[-1])
        group_barrier(group)

        results = registers(scalar, rows)
        for block in rolled(blocks):
            z, y, x, live = find_block(worker, block, size)
            if live:
                top = tile, y * pitch + x
                if down_first:
                    for r in unrolled(rows):
                        results[r] = along_column(top, r)
                else:
                    slide_down(results, top, owns[0], memories[0], window.taps[-2])
                write_block(target, corner, size, (z, y, x), results, 0)

    return windows_joined_in_tile
