"""Correlation by halo tiles: stage a tile in local memory, meet at a barrier, sum register blocks.

Tiles span the last three axes. The filter's shape is a run-time argument.
"""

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
    divide,
    group_barrier,
    in_32_bits,
    kernel,
    moved,
    registers,
    replace,
    rolled,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.correlate.kernels.ordered_correlation import ordered_summer, term_stager
from syclten._ops.correlate.kernels.register_blocks import (
    block_count,
    block_finder,
    block_prefetcher,
    block_writer,
)
from syclten._ops.correlate.kernels.staging import stager
from syclten._ops.correlate.kernels.tap_columns import block_summer, column_stager
from syclten._ops.correlate.kernels.tap_rules import tap_rule
from syclten._ops.correlate.specs import (
    Columns,
    ManyPassSpec,
    OnePassSpec,
    OrderedSpec,
    Passes,
    Window,
)


def _stage_tile(spec: OnePassSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    lanes = tiling.lanes if spec.unit_step and operands.source.contiguous else 1
    packet = PacketType(operands.working, lanes)
    shape = operands.rank, tiling.pitch, tiling.stagers, tiling.folded or tiling.group_size == 1
    return stager(operands.source, packet, operands.conjugate_source, *shape)


def _stage_columns(spec: OnePassSpec) -> Kernel:
    operands = spec.operands
    return column_stager(
        spec.tiling, operands.weights, operands.working, operands.conjugate_weights
    )


def one_pass(spec: OnePassSpec) -> Kernel:
    """For stride 1 and a filter whose whole halo fits in local memory."""
    sum_block = block_summer(spec.tiling, spec.operands.working, spec.operands.rule)
    return _whole_filter(spec, _stage_columns(spec), sum_block)


def ordered(spec: OrderedSpec) -> Kernel:
    """The same under a `Summation`, with `Terms` in place of the columns."""
    tiling, operands = spec.tiling, spec.operands
    return _whole_filter(spec, term_stager(tiling, operands), ordered_summer(tiling, operands))


def _whole_filter(spec: OnePassSpec, stage_columns: Kernel, sum_block: Kernel) -> Kernel:
    operands, tiling, dtype = spec.operands, spec.tiling, spec.operands.working
    stage_tile, find_block = _stage_tile(spec), block_finder(tiling)
    write_block = block_writer(tiling, operands.target, operands.result)
    prefetch_block, prefetches = block_prefetcher(tiling, operands.source), tiling.prefetch
    packet, rows, blocks = PacketType(dtype, tiling.lanes), tiling.rows, block_count(tiling)
    rank, pitch, (depth, height, width) = operands.rank, tiling.pitch, tiling.outputs

    @kernel
    def correlate_tile(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: ArrayArguments,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        tile: Memory,
        columns: Columns,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        shape = moved(ones, depth - 1, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        halo = (window.taps - 1) * window.dilation
        extent = in_32_bits(size + halo)
        plane = in_32_bits(extent[-2] * pitch)

        stage_tile(source, border, corner + window.origin, ones, extent, tile, plane, worker)
        first = corner * window.follows
        count = stage_columns(
            weights, first, ones, window.taps, window.dilation, plane, columns, worker
        )
        await_copies()
        group_barrier(group)

        # A CPU has no other group to switch to, so it fetches the next tile while it sums.
        ahead = unravel(group.get_group_id(0) + 1, tiles) * shape + window.origin + halo
        sums = registers(packet, rows)
        for block in rolled(blocks):
            z, y, x, live = find_block(worker, block, size)
            if live:
                if prefetches:
                    prefetch_block(source, ahead, (z, y, x))
                sum_block(sums, tile, (z, y, x), plane, columns, count)
                write_block(target, corner, size, (z, y, x), sums, 0)

    return correlate_tile


def many_passes(spec: ManyPassSpec) -> Kernel:
    """For any stride, rank and size of filter: the tile is staged anew for each of the `Passes`."""
    operands, tiling, dtype = spec.operands, spec.tiling, spec.operands.working
    stage_tile, stage_columns = _stage_tile(spec), _stage_columns(spec)
    find_block, sum_block = block_finder(tiling), block_summer(tiling, dtype, operands.rule)
    write_block = block_writer(tiling, operands.target, operands.result)
    packet, rows, blocks = PacketType(dtype, tiling.lanes), tiling.rows, block_count(tiling)
    rank, pitch, (depth, height, width) = operands.rank, tiling.pitch, tiling.outputs
    each_block, packets = unrolled if tiling.group_size > 1 else rolled, blocks * rows
    unit_step, (empty, _, _, merge) = spec.unit_step, tap_rule(operands.rule, packet)

    @kernel
    def correlate_tile_in_passes(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: ArrayArguments,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        tile: Memory,
        columns: Columns,
        passes: Passes,
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        shape = moved(uniform(rank, 1), depth - 1, height - 1, width - 1)
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        step = replace(window.stride, -1, 1) if unit_step else window.stride

        sums, totals = registers(packet, rows), registers(packet, packets)
        for block in each_block(blocks):
            for r in unrolled(rows):
                totals[block * rows + r] = empty()

        for n in rolled(volume(passes.phases * passes.chunks)):
            which = unravel(n, passes.phases * passes.chunks)
            chunk = divide(which, passes.phases)
            first = which - chunk * passes.phases + chunk * passes.taps * passes.period
            taps = steps_before(window.taps - first, passes.period, passes.taps)
            extent = in_32_bits(size + (taps - 1) * passes.spacing)
            start = window.origin + corner * step + first * window.dilation
            overlap = clip(start + extent * step, 0, border.shape) - clip(start, 0, border.shape)
            if volume(taps) == 0 or (window.leaves_out and volume(overlap) == 0):
                continue

            plane = extent[-2] * pitch
            stage_tile(source, border, start, step, extent, tile, plane, worker)
            first = first + corner * window.follows
            count = stage_columns(
                weights, first, passes.period, taps, passes.spacing, plane, columns, worker
            )
            await_copies()
            group_barrier(group)

            for block in each_block(blocks):
                z, y, x, live = find_block(worker, block, size)
                if live:
                    sum_block(sums, tile, (z, y, x), plane, columns, count)
                    for r in unrolled(rows):
                        totals[block * rows + r] = merge(totals[block * rows + r], sums[r])
            group_barrier(group)

        for block in each_block(blocks):
            z, y, x, live = find_block(worker, block, size)
            if live:
                write_block(target, corner, size, (z, y, x), totals, block * rows)

    return correlate_tile_in_passes
