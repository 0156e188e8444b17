"""A pass along y and then one along x, in one trip through memory, on a CPU."""

from typing import Any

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
from syclten._ops.window.kernels.bodies import line_body
from syclten._ops.window.kernels.register_blocks import block_writer
from syclten._ops.window.kernels.row_buffer import buffer_filler, list_rows
from syclten._ops.window.specs import RowBuffer, Window, WindowSpec


def joined_by_rows(spec: WindowSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    packet = PacketType(operands.working, tiling.lanes)
    stage_y, (stage_x, _, along_rows) = line_body(spec, -2).stage, line_body(spec)
    rank, rows, lanes = operands.rank, tiling.rows, tiling.lanes
    fill_buffer = buffer_filler(spec)
    write_block = block_writer(tiling, operands.target, operands.result)
    ask_for, prefetches = prefetcher(operands.source), tiling.prefetch
    width, pitch = tiling.tile[2], tiling.pitch

    @kernel
    def windows_joined_by_rows(
        item: Item,
        source: ArrayArguments,
        border: Border,
        owns: tuple[Any, Any],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        memories: tuple[Any, Any],
        buffer: RowBuffer,
    ) -> None:
        shape = moved(uniform(rank, 1), buffer.height - 1, width - 1)
        corner = unravel(item.get_group().get_group_id(0), tiles) * shape
        size = clip(window.outputs - corner, 0, shape)
        down, top = window.taps[-2], corner[-2] + window.origin[-2]
        stage_y(owns[0], memories[0], window.taps[-2], 0)
        stage_x(owns[1], memories[1], window.taps[-1], 0)
        list_rows(border, buffer, top, size[-2] + rows + down)

        totals = registers(packet, rows)
        for y in rolled(0, size[-2], rows):
            given, first = (source, owns[0], memories[0]), replace(corner, -2, y)
            fill_buffer(given, border, window, first, (rows, size[-1]), buffer, pitch)
            ahead = replace(corner, -2, top + y + rows + down - 1)
            for x in rolled(0, size[-1], lanes):
                x = max(0, min(x, size[-1] - lanes))
                if prefetches:
                    for r in unrolled(rows):
                        ask_for(source, moved(ahead, r, x))
                at = buffer.margin + window.origin[-1] + x
                along_rows(totals, buffer.values, at, window, owns[1], memories[1])
                write_block(target, corner, size, (0, y, x), totals, 0)

    return windows_joined_by_rows
