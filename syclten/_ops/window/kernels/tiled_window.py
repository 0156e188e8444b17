"""Halo tiles: stage a tile in local memory, meet at a barrier, and compute its register blocks.

Tiles span the last three axes. The window's shape is a run-time argument.
"""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._device.borders import steps_before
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
    replace,
    rolled,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.window.kernels.bodies import accumulator, block_body, line_body
from syclten._ops.window.kernels.register_blocks import (
    block_count,
    block_finder,
    block_prefetcher,
    block_writer,
)
from syclten._ops.window.kernels.staging import tile_stager
from syclten._ops.window.kernels.tap_columns import column_accumulator, column_stager
from syclten._ops.window.specs import Columns, Rounds, Window, WindowSpec


def one_round(spec: WindowSpec) -> Kernel:
    """For stride 1 and a window whose whole halo fits in local memory."""
    body = block_body(spec)
    return _one_round(spec, body.prepare, body.block)


def by_columns(spec: WindowSpec) -> Kernel:
    """The same for an accumulator, which becomes a block body whose memory is the `Columns`."""
    stage_columns, accumulate = column_stager(spec), column_accumulator(spec)
    rank = spec.operands.rank

    @device_func
    def prepare(
        own: Any, window: Window, corner: Index, plane: int, columns: Columns, worker: int
    ) -> int:
        first, ones = corner * window.varies, uniform(rank, 1)
        return stage_columns(own, first, ones, window.taps, window.dilation, plane, columns, worker)

    @device_func
    def compute_block(
        results: Memory,
        tile: Memory,
        top: int,
        plane: int,
        own: Any,
        window: Window,
        columns: Columns,
        count: int,
    ) -> None:
        accumulate(results, tile, top, columns, count)

    return _one_round(spec, prepare, compute_block)


def line_in_tile(spec: WindowSpec) -> Kernel:
    """The same for a line body. It runs down the tile if its taps share a sweep, or else across."""
    (stage, slider, along_rows), tiling = line_body(spec), spec.tiling
    packet, pitch = PacketType(spec.operands.working, tiling.lanes), tiling.pitch
    along_column = device_func(lambda line, n: load(packet, line[0], line[1] + n * pitch))
    slide, down = slider(tiling.rows, along_column), tiling.run > 1

    @device_func
    def prepare(
        own: Any, window: Window, corner: Index, plane: int, memory: Any, worker: int
    ) -> int:
        stage(own, memory, volume(window.taps), worker)
        return volume(window.taps)

    @device_func
    def compute_block(
        results: Memory,
        tile: Memory,
        top: int,
        plane: int,
        own: Any,
        window: Window,
        memory: Any,
        taps: int,
    ) -> None:
        if down:
            slide(results, (tile, top), own, memory, taps)
        else:
            along_rows(results, tile, top, window, own, memory)

    return _one_round(spec, prepare, compute_block)


def _one_round(spec: WindowSpec, prepare: Kernel, compute_block: Kernel) -> Kernel:
    operands, tiling, dtype = spec.operands, spec.tiling, spec.operands.working
    stage_tile, find_block = tile_stager(spec), block_finder(tiling)
    write_block = block_writer(tiling, operands.target, operands.result)
    prefetch_block, prefetches = block_prefetcher(tiling, operands.source), tiling.prefetch
    packet, rows, blocks = PacketType(dtype, tiling.lanes), tiling.rows, block_count(tiling)
    rank, pitch, (depth, height, width) = operands.rank, tiling.pitch, tiling.outputs
    row_distance = tiling.row_distance

    @kernel
    def window_in_one_round(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        tile: Memory,
        memory: Any,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        shape = moved(ones, depth - 1, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        halo = (window.taps - 1) * window.dilation
        extent = in_32_bits(size + halo)
        plane = in_32_bits(extent[-2] * pitch)

        stage_tile(source, border, corner + window.origin, ones, extent, tile, plane, worker)
        prepared = prepare(own, window, corner, plane, memory, worker)
        await_copies()
        group_barrier(group)

        # A CPU has no other group to switch to, so it fetches the next tile meanwhile.
        ahead = unravel(group.get_group_id(0) + 1, tiles) * shape + window.origin + halo
        results = registers(packet, rows)
        for block in rolled(blocks):
            z, y, x, live = find_block(worker, block, size)
            if live:
                if prefetches:
                    prefetch_block(source, ahead, (z, y, x))
                top = z * plane + y * row_distance + x
                compute_block(results, tile, top, plane, own, window, memory, prepared)
                write_block(target, corner, size, (z, y, x), results, 0)

    return window_in_one_round


def in_rounds(spec: WindowSpec) -> Kernel:
    """For any stride, rank and size of window: the tile is staged anew for each of the `Rounds`."""
    operands, tiling, dtype = spec.operands, spec.tiling, spec.operands.working
    stage_tile, stage_columns = tile_stager(spec), column_stager(spec)
    find_block, accumulate = block_finder(tiling), column_accumulator(spec)
    write_block = block_writer(tiling, operands.target, operands.result)
    packet, rows, blocks = PacketType(dtype, tiling.lanes), tiling.rows, block_count(tiling)
    rank, pitch, (depth, height, width) = operands.rank, tiling.pitch, tiling.outputs
    row_distance, unit_step = tiling.row_distance, spec.stride == 1
    each_block, packets = unrolled if tiling.group_size > 1 else rolled, blocks * rows
    _, empty, _, merge, _ = accumulator(spec, tiling.entries_at_once)
    prefetch_block, prefetches = block_prefetcher(tiling, operands.source), tiling.prefetch

    @kernel
    def window_in_rounds(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        tile: Memory,
        columns: Columns,
        rounds: Rounds,
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        shape = moved(uniform(rank, 1), depth - 1, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        step = replace(window.stride, -1, 1) if unit_step else window.stride
        following = unravel(group.get_group_id(0) + 1, tiles) * shape * step + window.origin

        subtotals, totals = registers(packet, rows), registers(packet, packets)
        for block in each_block(blocks):
            for r in unrolled(rows):
                totals[block * rows + r] = empty()

        for n in rolled(volume(rounds.lattices * rounds.per_lattice)):
            which = unravel(n, rounds.lattices * rounds.per_lattice)
            turn = divide(which, rounds.lattices)
            lattice = which - turn * rounds.lattices
            first = lattice + turn * rounds.taps * rounds.period
            taps = steps_before(window.taps - first, rounds.period, rounds.taps)
            extent = in_32_bits(size + (taps - 1) * rounds.spacing)
            start = window.origin + corner * step + first * window.dilation
            overlap = clip(start + extent * step, 0, border.shape) - clip(start, 0, border.shape)
            if volume(taps) == 0 or (window.leaves_out and volume(overlap) == 0):
                continue

            plane = extent[-2] * pitch
            stage_tile(source, border, start, step, extent, tile, plane, worker)
            first = first + corner * window.varies
            count = stage_columns(
                own, first, rounds.period, taps, rounds.spacing, plane, columns, worker
            )
            await_copies()
            group_barrier(group)

            # A stride spreads the next tile over a box for each lattice, so each fetches one.
            ahead = following + lattice * shape
            for block in each_block(blocks):
                z, y, x, live = find_block(worker, block, size)
                if live:
                    if prefetches:
                        prefetch_block(source, ahead, (z, y, x))
                    top = z * plane + y * row_distance + x
                    accumulate(subtotals, tile, top, columns, count)
                    for r in unrolled(rows):
                        totals[block * rows + r] = merge(totals[block * rows + r], subtotals[r])
            group_barrier(group)

        for block in each_block(blocks):
            z, y, x, live = find_block(worker, block, size)
            if live:
                write_block(target, corner, size, (z, y, x), totals, block * rows)

    return window_in_rounds
