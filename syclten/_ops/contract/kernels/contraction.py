"""The tiled product: stage a panel of each operand, meet at a barrier, update register blocks.

A work-item's packets are interleaved with its neighbours', so that they read local memory side by
side. Terms are added in the order of k.
"""

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    await_copies,
    constant,
    device_func,
    divide,
    group_barrier,
    in_32_bits,
    joined,
    kernel,
    load,
    registers,
    rolled,
    splat,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.contract.kernels.panels import panel_prefetcher, panel_stager, pitches
from syclten._ops.contract.kernels.terms import accumulator
from syclten._ops.contract.specs import ContractionSpec, Extents


def _block_multiplier(spec: ContractionSpec) -> Kernel:
    blocking, dtype = spec.blocking, spec.semiring.operands
    rows = blocking.rows
    packets = blocking.packets
    depth = blocking.depth
    at_once = blocking.rows_at_once
    packet, fragment = PacketType(dtype, blocking.lanes), PacketType(dtype, at_once)
    m_pitch, left_pitch = pitches(blocking, spec.left, 0)
    _, right_pitch = pitches(blocking, spec.right, 1)
    row_gap, packet_gap = blocking.items[0] * m_pitch, blocking.items[1] * blocking.lanes
    accumulate = accumulator(spec.semiring, blocking.lanes)
    unrolls = blocking.group_size > 1 and spec.semiring.is_ordinary and dtype.itemsize <= 4

    @device_func
    def step(sums: Memory, left: Memory, left_at: int, right: Memory, right_at: int) -> None:
        row = registers(packet, packets)
        for p in unrolled(packets):
            row[p] = load(packet, right, right_at + p * packet_gap, True)
        column = splat(fragment, 0)
        for r in unrolled(rows):
            if r % at_once == 0:
                column = load(fragment, left, left_at + r * row_gap, True)
            value = splat(packet, column[r % at_once])
            for p in unrolled(packets):
                sums[r * packets + p] = accumulate(sums[r * packets + p], value, row[p])

    @device_func
    def multiply_block(
        sums: Memory, left: Memory, left_at: int, right: Memory, right_at: int, y: int, count: int
    ) -> None:
        left_at += y * m_pitch
        if unrolls and count == depth:
            for k in unrolled(depth):
                step(sums, left, left_at + k * left_pitch, right, right_at + k * right_pitch)
        else:
            for k in rolled(count):
                step(sums, left, left_at + k * left_pitch, right, right_at + k * right_pitch)

    return multiply_block


def _block_writer(spec: ContractionSpec) -> Kernel:
    blocking, packed = spec.blocking, spec.packed
    rows = blocking.rows
    packets = blocking.packets
    lanes = blocking.lanes
    at_once = blocking.rows_at_once
    row_gap, packet_gap = blocking.items[0], blocking.items[1] * lanes
    write, write_one = (writer(spec.target, spec.result, n) for n in (lanes, 1))
    each = rolled if blocking.group_size == 1 else unrolled

    @device_func
    def write_block(
        target: ArrayArguments,
        outer: Index,
        extents: Extents,
        top: int,
        start: int,
        sums: Memory,
        first: int,
    ) -> None:
        for r in each(rows):
            m = top + (r - r % at_once) * row_gap + r % at_once
            if m < volume(extents.m.shape):
                row = joined(outer, unravel(m, extents.m.shape))
                for p in each(packets):
                    n, value = start + p * packet_gap, sums[first + r * packets + p]
                    column = unravel(n, extents.n.shape)
                    if packed or column[-1] + lanes <= extents.n.shape[-1]:
                        write(target, joined(row, column), value, volume(extents.n.shape) - n)
                    else:
                        for lane in rolled(min(lanes, volume(extents.n.shape) - n)):
                            column = unravel(n + lane, extents.n.shape)
                            write_one(target, joined(row, column), value[lane], 1)

    return write_block


def contraction(spec: ContractionSpec) -> Kernel:
    blocking, dtype = spec.blocking, spec.semiring.operands
    stage_left = panel_stager(blocking, spec.left, 0, dtype)
    stage_right = panel_stager(blocking, spec.right, 1, dtype)
    prefetch_left = panel_prefetcher(blocking, spec.left, 0)
    prefetch_right = panel_prefetcher(blocking, spec.right, 1)
    multiply_block, write_block = _block_multiplier(spec), _block_writer(spec)
    tile_m, tile_n = blocking.tile
    grain_m, grain_n = blocking.grain
    blocks_m, blocks_n = blocking.blocks
    depth = blocking.depth
    lanes = blocking.lanes
    at_once = blocking.rows_at_once
    prefetches = blocking.prefetch
    packet, size = PacketType(spec.semiring.total, lanes), blocking.rows * blocking.packets
    all_blocks, double_buffered = size * blocks_m * blocks_n, blocking.stages == 2
    each = unrolled if all_blocks == size else rolled  # a lone block stays in registers
    left_size, right_size = blocking.panel_size(0), blocking.panel_size(1)
    # A warp covers 4 by 8 work-items, which asks the least of local memory.
    items_m, warp_width = blocking.items[0], min(8, blocking.items[1])

    @kernel
    def multiply_tile(
        item: Item,
        left: ArrayArguments,
        right: ArrayArguments,
        target: ArrayArguments,
        extents: Extents,
        identity: Scalar,
        left_panels: Memory,
        right_panels: Memory,
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        cell = in_32_bits(unravel(group.get_group_id(0), extents.grid))
        batch, top, start = unravel(cell[0], extents.batch), cell[2] * tile_m, cell[3] * tile_n
        if double_buffered:
            # A ragged tile is slow to stage, so the last one moves back over its neighbour.
            top = max(0, min(top, volume(extents.m.shape) - tile_m))
            start = max(0, min(start, volume(extents.n.shape) - tile_n))
        m = (extents.m, top, volume(extents.m.shape) - top)
        n = (extents.n, start, volume(extents.n.shape) - start)
        begin = cell[1] * extents.piece
        end = min(begin + extents.piece, volume(extents.k.shape))
        my_y = divide(worker, warp_width) % items_m * at_once
        my_x = (divide(worker, warp_width * items_m) * warp_width + worker % warp_width) * lanes
        down = 1 if blocks_m == 1 else min(blocks_m, divide(m[2] + grain_m - 1, grain_m))
        across = 1 if blocks_n == 1 else min(blocks_n, divide(n[2] + grain_n - 1, grain_n))

        sums, totals = registers(packet, size), registers(packet, all_blocks)
        for block in each(down * across):
            for i in unrolled(size):
                totals[block * size + i] = constant(packet, identity)

        # With two buffers, a first turn only stages, and each turn stages for the next.
        lead, stage = depth if double_buffered else 0, 0
        for k in rolled(begin - lead, end, depth):
            ahead = (extents.k, k + lead, end - k - lead)
            filling = stage ^ 1 if double_buffered else 0
            if k + lead < end:
                stage_left(left, batch, m, ahead, left_panels, filling * left_size, worker)
                stage_right(right, batch, n, ahead, right_panels, filling * right_size, worker)
            count = min(depth, end - k) if k >= begin else 0
            for x in each(across):
                for y in each(down):
                    block = x * down + y
                    if prefetches:
                        following = (extents.k, k + depth, end - k - depth)
                        prefetch_left(left, batch, m, following, block)
                        prefetch_right(right, batch, n, following, block)
                    for i in unrolled(size):
                        sums[i] = totals[block * size + i]
                    right_at = stage * right_size + x * grain_n + my_x
                    multiply_block(
                        sums,
                        left_panels,
                        stage * left_size,
                        right_panels,
                        right_at,
                        y * grain_m + my_y,
                        count,
                    )
                    for i in unrolled(size):
                        totals[block * size + i] = sums[i]
            if double_buffered:
                await_copies()
                group_barrier(group)
            stage = filling

        outer = joined(batch, uniform(1, cell[1]))
        for y in each(down):
            for x in each(across):
                corner = top + y * grain_m + my_y, start + x * grain_n + my_x
                write_block(
                    target, outer, extents, corner[0], corner[1], totals, (x * down + y) * size
                )

    return multiply_tile
