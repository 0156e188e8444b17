"""A union of lines along y, over a staged tile whose cells grow into the totals of those lines."""

from syclten._core.access import ArrayArguments, Border
from syclten._device.factories import factory
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    await_copies,
    clip,
    device_func,
    group_barrier,
    in_32_bits,
    integer,
    kernel,
    load,
    moved,
    registers,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.window.boxes.specs import GROWN_AT_ONCE, Segments
from syclten._ops.window.kernels.bodies import tap_locator
from syclten._ops.window.kernels.footprints import line_reader
from syclten._ops.window.kernels.register_blocks import (
    block_count,
    block_finder,
    block_prefetcher,
    block_writer,
)
from syclten._ops.window.kernels.staging import tile_stager
from syclten._ops.window.specs import Window, WindowSpec

INT32 = PacketType("i4")


def _grower(packet: PacketType, merge: Kernel, pitch: int, group_size: int) -> Kernel:
    lanes = packet.lanes

    @device_func
    def grow(tile: Memory, extent: Index, plane: int, by: int, worker: int) -> None:
        """Each cell takes in the one `by` rows below. A work-item keeps to its own columns."""
        grown = registers(packet, GROWN_AT_ONCE)
        for z in rolled(extent[-3]):
            for y in rolled(0, extent[-2], GROWN_AT_ONCE):
                for x in rolled(worker * lanes, extent[-1], group_size * lanes):
                    at = in_32_bits(z * plane + y * pitch + x)
                    for r in unrolled(GROWN_AT_ONCE):
                        below = load(packet, tile, at + (r + by) * pitch)
                        grown[r] = merge(load(packet, tile, at + r * pitch), below)
                    for r in unrolled(GROWN_AT_ONCE):
                        store(tile, at + r * pitch, grown[r])

    return grow


def union_of_lines(spec: WindowSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    rank, rows, pitch, (depth, height, width) = (
        operands.rank,
        tiling.rows,
        tiling.pitch,
        tiling.tile,
    )
    packet, blocks = PacketType(operands.working, tiling.lanes), block_count(tiling)
    empty, _, merge, _, _ = factory(spec.body.factory)(spec.body, packet)
    stage_tile, read_row, distance = tile_stager(spec), line_reader(rank), tap_locator(pitch)
    items = tiling.group_size
    grow, find_block = _grower(packet, merge, pitch, tiling.group_size), block_finder(tiling)
    write_block = block_writer(tiling, operands.target, operands.result)
    prefetch_block, prefetches = block_prefetcher(tiling, operands.source), tiling.prefetch
    each_block, packets = unrolled if tiling.group_size > 1 else rolled, blocks * rows

    @device_func
    def include_lines(
        some: Memory, tile: Memory, top: int, lines: Memory, first: int, stop: int
    ) -> None:
        for n in rolled(first, stop):
            at = top + integer(load(INT32, lines, 2 * n + 1))
            for r in unrolled(rows):
                some[r] = merge(some[r], load(packet, tile, at + r * pitch))

    @kernel
    def unite_lines(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Segments,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        plane: int,
        tile: Memory,
        lines: Memory,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        shape = moved(ones, depth - 1, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        extent = in_32_bits(size + (window.taps - 1) * window.dilation)
        ahead = unravel(group.get_group_id(0) + 1, tiles) * shape + window.origin + extent - size
        totals, some, listed = registers(packet, packets), registers(packet, rows), own.parts
        for part in rolled(own.parts):
            count, offset = read_row(own, part)
            start = corner + window.origin + offset * window.dilation
            stage_tile(source, border, start, ones, extent, tile, plane, worker)
            for n in rolled(worker, count, items):
                length, tap = read_row(own, listed + n)
                store(lines, 2 * n, splat(INT32, length))
                store(lines, 2 * n + 1, splat(INT32, distance(window, tap, plane)))
            await_copies()
            group_barrier(group)

            length, first, turn, listed = 1, 0, 0, listed + count
            while first < count:
                by, stop = min(length, integer(load(INT32, lines, 2 * first)) - length), first
                length += by
                if by:
                    grow(tile, moved(extent, 1 - length, 0), plane, by, worker)
                group_barrier(group)
                while stop < count and load(INT32, lines, 2 * stop) == length:
                    stop += 1
                for block in each_block(blocks):
                    z, y, x, live = find_block(worker, block, size)
                    if live and stop > first:
                        if prefetches and block % own.lengths == turn:  # some at each length
                            prefetch_block(source, ahead, (z, y, x))
                        for r in unrolled(rows):
                            some[r] = totals[block * rows + r] if first or part else empty()
                        include_lines(some, tile, z * plane + y * pitch + x, lines, first, stop)
                        for r in unrolled(rows):
                            totals[block * rows + r] = some[r]
                        if stop == count and part == own.parts - 1:
                            write_block(target, corner, size, (z, y, x), some, 0)
                group_barrier(group)
                first, turn = stop, turn + (stop > first)

    return unite_lines
