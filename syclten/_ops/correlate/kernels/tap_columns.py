"""Deals a filter's taps into columns, and sums a register block over them.

Down a column, each packet of the tile is loaded once and serves every row that it reaches.
Depth, width, dilation and folding only decide where columns start, so the inner loop is the
same for all of them.
"""

from functools import cache

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._core.dtypes import DType
from syclten._device.access import fetcher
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
from syclten._ops.correlate.kernels.tap_rules import tap_rule
from syclten._ops.correlate.specs import Columns, Rule, Tiling

INT32, ENTRY = PacketType("i4"), PacketType("i4", 2)


@cache
def column_stager(tiling: Tiling, spec: ArraySpec, dtype: DType, conjugated: bool) -> Kernel:
    """Stages `weights[first + t*step]` for each `t` below `count`; returns the column count."""
    fetch = fetcher(spec, PacketType(dtype), conjugated)
    folded, pitch, group_size = tiling.folded, tiling.row_distance, tiling.group_size

    @device_func
    def stage_columns(
        weights: ArrayArguments,
        first: Index,
        step: Index,
        count: Index,
        spacing: Index,
        plane: int,
        columns: Columns,
        worker: int,
    ) -> int:
        across, down = in_32_bits(count[-1]), in_32_bits(count[-2])
        if folded:
            across, down = min(count[-1], columns.period), divide(count[-1] - 1, columns.period) + 1
        runs = divide(down - 1, columns.height) + 1
        for column in rolled(worker, count[-3] * runs * across, group_size):
            row = in_32_bits(divide(in_32_bits(column), across))
            z = divide(row, runs)
            y, x = (row - z * runs) * columns.height, column - row * across
            if folded:
                down = divide(count[-1] - x - 1, across) + 1
            top = z * spacing[-3] * plane + y * spacing[-2] * pitch + x * spacing[-1]
            height = min(down - y, columns.height)
            store(columns.table, 2 * column, splat(INT32, top))
            store(columns.table, 2 * column + 1, splat(INT32, (1 << max(height, 0)) - 1))
            for j in rolled(height):
                if folded:
                    tap = moved(first, (x + (y + j) * across) * step[-1])
                else:
                    tap = moved(first, z * step[-3], (y + j) * step[-2], x * step[-1])
                fetch(weights, tap, columns.weights, column * columns.pitch + j)
        return max(
            1, in_32_bits(count[-3] * runs * across)
        )  # as it always is; saying so saves code

    return stage_columns


@cache
def block_summer(tiling: Tiling, dtype: DType, rule: Rule) -> Kernel:
    at_once = tiling.weights_at_once
    packet, several = PacketType(dtype, tiling.lanes), PacketType(dtype, at_once)
    rows, run, pitch = tiling.rows, tiling.run, tiling.row_distance
    span, (empty, counts, include, _) = rows + run - 1, tap_rule(rule, packet)

    @device_func
    def sum_block(
        sums: Memory,
        tile: Memory,
        place: tuple[int, int, int],
        plane: int,
        columns: Columns,
        count: int,
    ) -> None:
        z, y, x = place
        for r in unrolled(rows):
            sums[r] = empty()
        values = registers(packet, span)
        upcoming = load(ENTRY, columns.table, 0, True)
        for column in rolled(count):
            top, present = z * plane + y * pitch + x + integer(upcoming[0]), integer(upcoming[1])
            upcoming = load(ENTRY, columns.table, 2 * column + 2, True)  # to hide its latency
            for r in unrolled(rows - 1):
                values[r] = load(packet, tile, top + r * pitch)
            weights = splat(several, 0)
            for j in unrolled(run):
                if not present & (1 << j):
                    break
                if j % at_once == 0:
                    weights = load(several, columns.weights, column * columns.pitch + j, True)
                values[j + rows - 1] = load(packet, tile, top + (j + rows - 1) * pitch)
                weight = weights[j % at_once]
                if counts(weight):
                    for r in unrolled(rows):
                        sums[r] = include(sums[r], values[j + r], weight)

    return sum_block
