"""Deals a window's taps into columns, and accumulates a register block over them.

Down a column, each packet of the tile is loaded once and serves every row that it reaches.
Depth, width, dilation and the tile's form only decide where columns start, so the inner loop is the
same for all of them.
"""

from typing import Any

from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    PacketType,
    device_func,
    divide,
    in_32_bits,
    integer,
    load,
    moved,
    registers,
    rolled,
    splat,
    store,
    unrolled,
)
from syclten._ops.window.kernels.bodies import accumulator
from syclten._ops.window.specs import Columns, WindowSpec

INT32, COLUMN = PacketType("i4"), PacketType("i4", 2)


def column_stager(spec: WindowSpec) -> Kernel:
    """Stages the entry of `first + t*step` for each `t` below `count`; returns the column count."""
    tiling = spec.tiling
    stage_entry = accumulator(spec, tiling.entries_at_once).entries.stage
    one_line, pitch, group_size = tiling.one_line, tiling.row_distance, tiling.group_size

    @device_func
    def stage_columns(
        own: Any,
        first: Index,
        step: Index,
        count: Index,
        spacing: Index,
        plane: int,
        columns: Columns,
        worker: int,
    ) -> int:
        across, down = in_32_bits(count[-1]), in_32_bits(count[-2])
        if one_line:
            across, down = min(count[-1], columns.period), divide(count[-1] - 1, columns.period) + 1
        runs = divide(down - 1, columns.height) + 1
        for column in rolled(worker, count[-3] * runs * across, group_size):
            row = in_32_bits(divide(in_32_bits(column), across))
            z = divide(row, runs)
            y, x = (row - z * runs) * columns.height, column - row * across
            if one_line:
                down = divide(count[-1] - x - 1, across) + 1
            top = z * spacing[-3] * plane + y * spacing[-2] * pitch + x * spacing[-1]
            height = min(down - y, columns.height)
            store(columns.table, 2 * column, splat(INT32, top))
            store(columns.table, 2 * column + 1, splat(INT32, (1 << max(height, 0)) - 1))
            for j in rolled(height):
                if one_line:
                    tap = moved(first, (x + (y + j) * across) * step[-1])
                else:
                    tap = moved(first, z * step[-3], (y + j) * step[-2], x * step[-1])
                stage_entry(own, tap, columns.memory, column * columns.pitch + j)
        # It is never below 1, and saying so saves code.
        return max(1, in_32_bits(count[-3] * runs * across))

    return stage_columns


def column_accumulator(spec: WindowSpec) -> Kernel:
    tiling, at_once = spec.tiling, spec.tiling.entries_at_once
    packet = PacketType(spec.operands.working, tiling.lanes)
    rows, run, pitch = tiling.rows, tiling.run, tiling.row_distance
    (_, _, load_entries), empty, include, _, counts = accumulator(spec, at_once)
    reach = rows + run - 1

    @device_func
    def accumulate(totals: Memory, tile: Memory, first: int, columns: Columns, count: int) -> None:
        for r in unrolled(rows):
            totals[r] = empty()
        values = registers(packet, reach)
        upcoming = load(COLUMN, columns.table, 0, True)
        for column in rolled(count):
            top, present = first + integer(upcoming[0]), integer(upcoming[1])
            upcoming = load(COLUMN, columns.table, 2 * column + 2, True)  # to hide its latency
            for r in unrolled(rows - 1):
                values[r] = load(packet, tile, top + r * pitch)
            entries = load_entries(columns.memory, 0)  # only to give the variable its type
            for j in unrolled(run):
                if not present & (1 << j):
                    break
                if j % at_once == 0:
                    entries = load_entries(columns.memory, column * columns.pitch + j)
                values[j + rows - 1] = load(packet, tile, top + (j + rows - 1) * pitch)
                entry = entries[j % at_once]
                if counts(entry):
                    for r in unrolled(rows):
                        totals[r] = include(totals[r], values[j + r], entry)

    return accumulate
