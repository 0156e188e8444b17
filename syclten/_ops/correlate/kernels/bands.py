"""A band of rows under a separable filter, on a CPU.

It is filtered down its columns, straight from the source, into local memory. There it is extended
past the ends of the rows, and filtered along them.
"""

from syclten._core.access import ArrayArguments, Border
from syclten._core.boundaries import CONSTANT, WRAP
from syclten._device.access import reader
from syclten._device.boundaries import inward, inward_by_pixels
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    constant,
    device_func,
    integer,
    load,
    registers,
    replace,
    rolled,
    shifted,
    splat,
    store,
    unrolled,
)
from syclten._ops.correlate.kernels.sliding import slider
from syclten._ops.correlate.kernels.tap_rules import tap_rule
from syclten._ops.correlate.specs import Band, BandedSeparableSpec, Factors, Window

INT64 = PacketType("i8")


@device_func
def position(i: int, length: int, boundary: int) -> int:
    """Where in an axis `i` leads, or -1 if to the constant."""
    if 0 <= i < length:
        return i
    return -1 if boundary == CONSTANT else inward(i, length, boundary)


@device_func
def list_rows(border: Border, band: Band, top: int, count: int) -> None:
    """Notes the `position` of each of `count` rows from `top`."""
    for n in rolled(count):
        store(
            band.rows, n, splat(INT64, position(top + n, border.shape[-2], border.boundaries[-2]))
        )


def band_filler(spec: BandedSeparableSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    rows, lanes, pitch = tiling.rows, tiling.lanes, tiling.pitch
    packet, scalar = PacketType(operands.working, lanes), PacketType(operands.working)
    read = reader(operands.source, packet)

    @device_func
    def along_column(column: tuple[ArrayArguments, Border, Index, Band], n: int) -> Packet:
        source, border, top, band = column
        y = integer(load(INT64, band.rows, top[-2] + n))
        return read(source, replace(top, -2, y)) if y >= 0 else constant(packet, border.fill)

    slide_down = slider(operands, tiling, rows, along_column)

    @device_func
    def extend(border: Border, band: Band, left: int, start: int, stop: int) -> None:
        """Fills columns past an end of the rows, in a band that begins at the column `left`."""
        boundary, channels = border.boundaries[-1], border.channels
        for x in rolled(start, stop):
            twin = inward_by_pixels(x, border.shape[-1], channels, boundary)
            for r in unrolled(rows):
                value = constant(scalar, border.fill)
                if boundary != CONSTANT:
                    value = load(scalar, band.values, twin - left + r * pitch)
                store(band.values, x - left + r * pitch, value)

    @device_func
    def fill_band(
        source: ArrayArguments,
        border: Border,
        window: Window,
        first: Index,
        count: int,
        factors: Factors,
        band: Band,
    ) -> None:
        """For `count` outputs from `first`, whose y counts in the band's list of rows."""
        length, wraps = border.shape[-1], border.boundaries[-1] == WRAP
        left, right = first[-1] - band.margin, first[-1] + count + band.margin
        x, stop = (left, right) if wraps else (max(left, 0), min(right, length))
        sums = registers(packet, rows)
        while x < stop:  # what wraps round comes from the far end, which the band does not hold
            lap = -length if x < 0 else length if x >= length else 0
            x = min(x, lap + length - lanes)  # the last packet overlaps the one before
            column = source, border, replace(first, -1, x - lap), band
            slide_down(sums, column, factors.down, window.taps[-2])
            for r in unrolled(rows):
                store(band.values, x - left + r * pitch, sums[r])
            x += lanes
        if not wraps:
            start = first[-1] + window.origin[-1]
            stop = start + count + (window.taps[-1] - 1) * window.dilation[-1]
            extend(border, band, left, start, 0)
            extend(border, band, left, length, stop)

    return fill_band


def row_filter(spec: BandedSeparableSpec) -> Kernel:
    operands, tiling, shift = spec.operands, spec.tiling, spec.shift
    rows, lanes, pitch = tiling.rows, tiling.lanes, tiling.pitch
    packet, scalar = PacketType(operands.working, lanes), PacketType(operands.working)
    empty, _, include, _ = tap_rule(operands.rule, packet)
    run = (lanes - 1) // shift + 1 if shift else 1  # the taps that two packets serve

    @device_func
    def filter_rows(sums: Memory, window: Window, weights: Memory, values: Memory, x: int) -> None:
        low, high, taps = registers(packet, rows), registers(packet, rows), window.taps[-1]
        for r in unrolled(rows):
            sums[r] = empty()
        for first in rolled(0, taps, run):
            at = x + window.origin[-1] + first * window.dilation[-1]
            present = (1 << min(run, taps - first)) - 1
            for r in unrolled(rows):
                low[r] = load(packet, values, at + r * pitch)
                high[r] = load(packet, values, at + lanes + r * pitch)
            for j in unrolled(run):
                if not present & (1 << j):
                    break
                weight = load(scalar, weights, first + j)
                for r in unrolled(rows):
                    sums[r] = include(sums[r], shifted(low[r], high[r], j * shift), weight)

    return filter_rows
