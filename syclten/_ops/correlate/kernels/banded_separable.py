"""A filter along y and then one along x, in one trip through memory, on a CPU: band by band."""

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import prefetcher
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    clip,
    kernel,
    moved,
    registers,
    replace,
    rolled,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.correlate.kernels.bands import band_filler, list_rows, row_filter
from syclten._ops.correlate.kernels.register_blocks import block_writer
from syclten._ops.correlate.kernels.sliding import factor_stager
from syclten._ops.correlate.specs import Band, BandedSeparableSpec, Factors, Window


def banded(spec: BandedSeparableSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    packet, filter_rows = PacketType(operands.working, tiling.lanes), row_filter(spec)
    rank, rows, lanes = operands.rank, tiling.rows, tiling.lanes
    fill_band, stage_factors = band_filler(spec), factor_stager(operands, tiling)
    write_block = block_writer(tiling, operands.target, operands.result)
    ask_for, prefetches = prefetcher(operands.source), tiling.prefetch
    width = tiling.tile[2]

    @kernel
    def correlate_separably(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: tuple[ArrayArguments, ArrayArguments],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        factors: Factors,
        band: Band,
    ) -> None:
        shape = moved(uniform(rank, 1), band.height - 1, width - 1)
        corner = unravel(item.get_group().get_group_id(0), tiles) * shape
        size = clip(window.outputs - corner, 0, shape)
        down, top = window.taps[-2], corner[-2] + window.origin[-2]
        stage_factors(weights, window, factors, 0)
        list_rows(border, band, top, size[-2] + rows + down)

        sums = registers(packet, rows)
        for y in rolled(0, size[-2], rows):
            fill_band(source, border, window, replace(corner, -2, y), size[-1], factors, band)
            ahead = replace(corner, -2, top + y + rows + down - 1)
            for x in rolled(0, size[-1], lanes):
                x = max(0, min(x, size[-1] - lanes))
                if prefetches:
                    for r in unrolled(rows):
                        ask_for(source, moved(ahead, r, x))
                filter_rows(sums, window, factors.across, band.values, band.margin + x)
                write_block(target, corner, size, (0, y, x), sums, 0)

    return correlate_separably
