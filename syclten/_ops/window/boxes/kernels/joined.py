"""Boxes along y and then along x, in one trip through memory, on a CPU."""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    clip,
    device_func,
    kernel,
    moved,
    replace,
    rolled,
    store,
    unravel,
)
from syclten._ops.window.boxes.kernels.down import column_reader
from syclten._ops.window.boxes.kernels.lines import row_sweeper
from syclten._ops.window.boxes.kernels.sweep import box_body, packet_of, sweeper
from syclten._ops.window.boxes.specs import BoxSpec, Lines
from syclten._ops.window.kernels.row_buffer import columns_filler, list_rows
from syclten._ops.window.specs import RowBuffer, Window


def boxes_joined(spec: BoxSpec) -> Kernel:
    lanes, most, empty = spec.schedule.lanes, spec.schedule.block, box_body(spec).empty
    put = device_func(lambda column, r, value: store(column[1], column[2] + r * column[3], value))
    sweep, sweep_rows = sweeper(spec, column_reader(spec), put), row_sweeper(spec)

    @device_func
    def fill_column(
        given: Any, border: Border, window: Window, top: Index, buffer: RowBuffer, at: int
    ) -> None:
        (source, own, height, pitch), taps = given, window.taps[-2]
        for y in rolled(0, height, min(most, taps)):
            down = source, border, buffer.rows, replace(top, -2, y)
            column = down, buffer.values, at + y * pitch, pitch
            sweep(column, own, min(most, taps, height - y), taps, taps, empty())

    fill_buffer = columns_filler(packet_of(spec), fill_column)

    @kernel
    def sweep_boxes_joined(
        item: Item,
        source: ArrayArguments,
        border: Border,
        owns: tuple[Any, Any],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        shape: Index,
        lines: Lines,
        buffer: RowBuffer,
    ) -> None:
        corner = unravel(item.get_group().get_group_id(0), tiles) * shape
        size = clip(window.outputs - corner, 0, shape)
        list_rows(border, buffer, corner[-2] + window.origin[-2], size[-2] + window.taps[-2])
        given = source, owns[0], size[-2], lines.pitch
        fill_buffer(given, border, window, corner, (size[-2], size[-1]), buffer, lines.pitch)
        for y in rolled(0, size[-2], lanes):
            at = y * lines.pitch + buffer.margin + window.origin[-1]
            first, some = moved(corner, y, 0), replace(size, -2, min(lanes, size[-2] - y))
            sweep_rows(item, owns[1], target, window, lines, buffer.values, at, first, some, 0)

    return sweep_boxes_joined
