"""Filters along y, x and then z, in one trip through memory, on a CPU.

A work-group filters the same band of plane after plane, and keeps the latest in a ring. Whenever
that holds enough for a register block of planes, it is filtered along z.
"""

from syclten._core.access import ArrayArguments, ArraySpec, Border
from syclten._device.access import fetcher, prefetcher, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    kernel,
    load,
    moved,
    registers,
    replace,
    rolled,
    store,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.correlate.kernels.bands import band_filler, list_rows, position, row_filter
from syclten._ops.correlate.kernels.sliding import factor_stager, slider
from syclten._ops.correlate.specs import Band, Factors, Stack, StackedSeparableSpec, Window


def _depth_filter(spec: StackedSeparableSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    rows, lanes = tiling.rows, tiling.lanes
    packet = PacketType(operands.working, lanes)
    write = writer(operands.target, operands.result, lanes)

    @device_func
    def along_ring(line: tuple[Stack, int, int], n: int) -> Packet:
        stack, oldest, at = line
        slot = oldest + n if oldest + n < stack.slots else oldest + n - stack.slots
        return load(packet, stack.values, slot * stack.pitch + at)

    slide = slider(operands, tiling, rows, along_ring)

    @device_func
    def filter_depth(
        stack: Stack, taps: int, target: ArrayArguments, corner: Index, size: Index, z: int
    ) -> None:
        """Writes a register block of the group's planes, from `z`."""
        sums, oldest = registers(packet, rows), z % stack.slots
        for y in rolled(size[-2]):
            for column in rolled(0, size[-1], lanes):
                slide(sums, (stack, oldest, column * rows + y * lanes), stack.weights, taps)
                x = max(0, min(column, size[-1] - lanes))
                for r in unrolled(rows):
                    if z + r < size[-3]:
                        write(target, moved(corner, z + r, y, x), sums[r], size[-1] - x)

    return filter_depth


def stacked(spec: StackedSeparableSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    rank, rows, lanes = operands.rank, tiling.rows, tiling.lanes
    packet = PacketType(operands.working, lanes)
    fill_band, filter_rows, filter_depth = band_filler(spec), row_filter(spec), _depth_filter(spec)
    stage_factors = factor_stager(operands, tiling)
    fetch_weight = fetcher(operands.weights, PacketType(operands.working))
    ask_for, prefetches = prefetcher(operands.source), tiling.prefetch
    claims = prefetches and isinstance(operands.target, ArraySpec)
    claim = claims and prefetcher(operands.target)

    @kernel
    def correlate_volume(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: tuple[ArrayArguments, ArrayArguments, ArrayArguments],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        factors: Factors,
        band: Band,
        stack: Stack,
    ) -> None:
        shape = moved(uniform(rank, 1), stack.depth - 1, rows - 1, stack.width - 1)
        corner = unravel(item.get_group().get_group_id(0), tiles) * shape
        size = clip(window.outputs - corner, 0, shape)
        front, top = corner[-3] + window.origin[-3], corner[-2] + window.origin[-2]
        halo, height = window.taps[-3] - 1, rows + window.taps[-2] - 1
        stage_factors((weights[1], weights[2]), window, factors, 0)
        for tap in rolled(window.taps[-3]):
            fetch_weight(weights[0], uniform(1, tap), stack.weights, tap)
        list_rows(border, band, top, height)

        sums = registers(packet, rows)
        for n in rolled(size[-3] + halo):
            plane = position(front + n, border.shape[-3], border.boundaries[-3])
            following = position(front + n + 1, border.shape[-3], border.boundaries[-3])
            first, z = replace(replace(corner, -3, plane), -2, 0), n - halo
            if plane >= 0:
                fill_band(source, border, window, first, size[-1], factors, band)
            slot = n % stack.slots * stack.pitch
            for column in rolled(0, size[-1], lanes):
                if prefetches:
                    for y in rolled(height):
                        ask_for(source, moved(first, following - plane, top + y, column))
                if claims:  # the stores come in bursts, which would wait for their cache lines
                    for r in unrolled(rows):
                        claim(target, moved(corner, z, r, column))
                if plane >= 0:
                    x = max(0, min(column, size[-1] - lanes))
                    filter_rows(sums, window, factors.across, band.values, band.margin + x)
                else:
                    for r in unrolled(rows):
                        sums[r] = constant(packet, border.fill)
                for r in unrolled(rows):
                    store(stack.values, slot + column * rows + r * lanes, sums[r])
            if z >= 0 and (z % rows == rows - 1 or z == size[-3] - 1):
                filter_depth(stack, window.taps[-3], target, corner, size, z - z % rows)

    return correlate_volume
