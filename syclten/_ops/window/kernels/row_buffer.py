"""A register block's rows between two joined passes, on a CPU.

The first pass runs down the columns, straight from the source, into local memory. There the rows
are extended past their ends, and the second runs along them.
"""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._core.boundaries import CONSTANT, WRAP
from syclten._device.access import reader
from syclten._device.boundaries import inward, inward_by_pixels
from syclten._device.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    constant,
    device_func,
    integer,
    load,
    registers,
    replace,
    rolled,
    splat,
    store,
    unrolled,
)
from syclten._ops.window.kernels.bodies import line_body
from syclten._ops.window.specs import RowBuffer, Window, WindowSpec

INT64 = PacketType("i8")


@device_func
def position(i: int, length: int, boundary: int) -> int:
    """Where in an axis `i` leads, or -1 if to the constant."""
    if 0 <= i < length:
        return i
    return -1 if boundary == CONSTANT else inward(i, length, boundary)


@device_func
def list_rows(border: Border, buffer: RowBuffer, top: int, count: int) -> None:
    """Notes the `position` of each of `count` rows from `top`."""
    for n in rolled(count):
        store(
            buffer.rows, n, splat(INT64, position(top + n, border.shape[-2], border.boundaries[-2]))
        )


def buffer_filler(spec: WindowSpec) -> Kernel:
    """For a line body."""
    operands, tiling = spec.operands, spec.tiling
    rows, pitch, packet = tiling.rows, tiling.pitch, PacketType(operands.working, tiling.lanes)
    read = reader(operands.source, packet, operands.conjugated)

    @device_func
    def along_column(column: tuple[ArrayArguments, Border, Index, RowBuffer], n: int) -> Packet:
        source, border, top, buffer = column
        y = integer(load(INT64, buffer.rows, top[-2] + n))
        return read(source, replace(top, -2, y)) if y >= 0 else constant(packet, border.fill)

    slide_down = line_body(spec, -2).slider(rows, along_column)

    @device_func
    def fill_column(
        given: Any, border: Border, window: Window, top: Index, buffer: RowBuffer, at: int
    ) -> None:
        (source, own, memory), totals = given, registers(packet, rows)
        slide_down(totals, (source, border, top, buffer), own, memory, window.taps[-2])
        for r in unrolled(rows):
            store(buffer.values, at + r * pitch, totals[r])

    return columns_filler(packet, fill_column)


def columns_filler(packet: PacketType, fill_column: Kernel) -> Kernel:
    """`fill_column` gets what was `given`, and fills one packet of each row."""
    lanes, scalar = packet.lanes, PacketType(packet.element)

    @device_func
    def fill_buffer(
        given: Any,
        border: Border,
        window: Window,
        first: Index,
        size: tuple[int, int],
        buffer: RowBuffer,
        pitch: int,
    ) -> None:
        """For rows of outputs from `first`, whose y counts in the buffer's list of rows."""
        (rows, count), length, boundary = size, border.shape[-1], border.boundaries[-1]
        left, right = first[-1] - buffer.margin, first[-1] + count + buffer.margin
        wraps = boundary == WRAP and count < length
        x, stop = (left, right) if wraps else (max(left, 0), min(right, length))
        while x < stop:  # what wraps round comes from the far end, which the buffer does not hold
            lap = -length if x < 0 else length if x >= length else 0
            x = min(x, lap + length - lanes)  # the last packet overlaps the one before
            fill_column(given, border, window, replace(first, -1, x - lap), buffer, x - left)
            x += lanes

        x = first[-1] + window.origin[-1]
        stop = x + count + (window.taps[-1] - 1) * window.dilation[-1]
        x = x if x < 0 else length
        while x < stop and not wraps:
            twin = inward_by_pixels(x, length, border.channels, boundary)
            for r in rolled(rows):
                value = constant(scalar, border.fill)
                if boundary != CONSTANT:
                    value = load(scalar, buffer.values, twin - left + r * pitch)
                store(buffer.values, x - left + r * pitch, value)
            x = x + 1 if x != -1 else length

    return fill_buffer
