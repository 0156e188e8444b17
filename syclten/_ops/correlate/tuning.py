"""Tilings for correlation, and how a filter is fitted to one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local
from syclten._core.views import ceil_div
from syclten._ops.correlate.specs import Columns, Passes, Tiling, Window
from syclten._ops.tuning import cpu_lanes

# More would leave room for too few groups on a compute unit to hide the latency of memory.
GPU_TILE_BYTES = 60 * 1024


# For float32, from `python -m benchmarks.tune` on an H100.
# With an odd number of rows, the folded blocks of a warp lie in different banks.
GPU_TILINGS = [
    Tiling((1, 528, 8), (1, 8, 8), 1, rows=33, run=16, halo=256, folded=True, resident=10),
    Tiling((1, 32, 128), (1, 1, 128), 1, rows=32, run=16, halo=32, resident=5),
    Tiling((1, 64, 64), (1, 2, 64), 1, rows=32, run=16, halo=32, resident=5),
    Tiling((4, 34, 32), (4, 1, 32), 1, rows=34, run=16, halo=4, resident=5),
    Tiling((6, 24, 32), (6, 1, 32), 1, rows=24, run=16, halo=4, resident=5),
    Tiling((6, 24, 32), (6, 1, 32), 1, rows=24, run=16, halo=8, resident=3),
]


# An ordered sum takes its whole filter in one pass, so the last two leave room for a long one.
GPU_ORDERED_TILINGS = [
    *GPU_TILINGS[:1],
    Tiling((1, 128, 32), (1, 4, 32), 1, rows=32, run=1, halo=16, resident=6),
    Tiling((4, 32, 32), (4, 2, 32), 1, rows=16, run=1, halo=8, resident=4),
    Tiling((1, 64, 32), (1, 4, 32), 1, rows=16, run=1, halo=64, resident=4),
    Tiling((1, 256, 16), (1, 16, 16), 1, rows=16, run=1, halo=0, resident=4),
]


# By the dilation along x, which for pixels is their number of channels. The first that fits is
# taken. An odd halo keeps the rows in different banks.
GPU_SEPARABLE_TILINGS = {
    1: [
        Tiling((1, 112, 64), (1, 2, 64), 1, rows=28, run=12, halo=17, resident=5),
        Tiling((1, 96, 64), (1, 2, 64), 1, rows=24, run=20, halo=33, resident=4),
    ],
    2: [Tiling((1, 48, 128), (1, 1, 128), 1, rows=24, run=20, halo=33, resident=4)],
    3: [Tiling((1, 80, 96), (1, 2, 96), 1, rows=20, run=20, halo=49, resident=3)],
    4: [Tiling((1, 48, 128), (1, 1, 128), 1, rows=24, run=20, halo=65, resident=4)],
}


def tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    return (_cpu_tilings if hardware.family == "cpu" else _gpu_tilings)(hardware, dtype)


def ordered_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    """For a `Summation`, whose taps share no loads: they are columns of one."""
    if hardware.family == "gpu":
        found = [_adapted(tiling, hardware, dtype) for tiling in GPU_ORDERED_TILINGS]
    else:
        found = [tiling for tiling in _cpu_tilings(hardware, dtype) if not tiling.streamed]
        rows, lanes = found[-1].rows, found[-1].lanes
        for height, halo in [(4 * rows, 13 * lanes), (16 * rows, 0)]:
            found.append(replace(found[-1], tile=(1, height, 4 * lanes), halo=halo))
    return [replace(tiling, run=1) for tiling in found]


def separable_tilings(hardware: Hardware, dtype: DType, dilation: int) -> list[Tiling]:
    return [_adapted(tiling, hardware, dtype) for tiling in GPU_SEPARABLE_TILINGS.get(dilation, ())]


def local_budget(hardware: Hardware) -> int:
    budget = hardware.local_bytes - 1024  # drivers keep some for themselves
    return min(budget, GPU_TILE_BYTES) if hardware.family == "gpu" else budget


def banded_tiling(hardware: Hardware, dtype: DType) -> Tiling:
    """Its tile is one band. While shifting, each row takes three registers."""
    plain = _cpu_tilings(hardware, dtype)[-1]
    rows, run = min(8, plain.rows), 20 if dtype.kind == "f" else 4
    return replace(plain, tile=(1, rows, 32 * plain.lanes), rows=rows, run=run, halo=11 * 16)


def band_count(hardware: Hardware, bands: int) -> int:
    """How many of all the `bands` a group takes: many, as they share rows, if no core idles."""
    return max(1, min(32, bands // (4 * hardware.compute_units)))


def shifts_well(lanes: int, dtype: DType) -> bool:
    """Narrower vectors seldom straddle a cache line, and take two instructions to shift."""
    return lanes * dtype.itemsize == 64 and dtype.kind == "f"


def _cpu_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    lanes = cpu_lanes(hardware, dtype)
    # A block's sums and its sliding column share the registers: 32 with AVX-512, otherwise 16.
    rows = (12 if hardware.vector_bytes >= 64 else 6) // (2 if dtype.kind == "c" else 1)
    run = 16 if dtype.kind == "f" else 4
    narrow = 2 if dtype.kind == "c" else 1
    # Rows of an odd number of cache lines keep a column of the tile out of one cache set.
    common = Tiling((1, 1, 1), (1, 1, 1), lanes, rows, run, halo=3 * 16, prefetch=hardware.is_cpu)
    line = replace(common, tile=(1, 32 * rows, lanes), halo=1024, folded=True)
    stream = replace(line, tile=(1, 2048, lanes), rows=8, halo=3 * lanes, streamed=True)
    return [
        *([stream] if shifts_well(lanes, dtype) else []),
        line,
        replace(common, tile=(1, rows, 64 * lanes // narrow)),
        replace(common, tile=(1, 2 * rows, 32 * lanes // narrow)),
        replace(common, tile=(8, rows, 16 * lanes // narrow), halo=16),
    ]


def _gpu_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    return [_adapted(tiling, hardware, dtype) for tiling in GPU_TILINGS]


def _adapted(tiling: Tiling, hardware: Hardware, dtype: DType) -> Tiling:
    """The same registers and local memory in a wider dtype, and no more items than allowed."""
    rows = tiling.rows * 4 // max(4, dtype.itemsize) | tiling.rows % 2
    tile, items = list(tiling.tile), list(tiling.items)
    tile[1] = tile[1] // tiling.rows * rows
    while math.prod(items) > hardware.max_items:
        axis = next(axis for axis, count in enumerate(items) if count > 1)
        tile[axis] //= 2
        items[axis] //= 2
    (z, y, x), (items_z, items_y, items_x) = tile, items
    run = tiling.run if dtype.kind == "f" else 4
    return replace(tiling, tile=(z, y, x), items=(items_z, items_y, items_x), rows=rows, run=run)


class Schedule(NamedTuple):
    tiling: Tiling
    tiles: Index
    passes: Passes
    tile: Local
    columns: Columns
    column_count: int


def fit(hardware: Hardware, dtype: DType, tiling: Tiling, window: Window) -> Schedule | None:
    """Deal the filter into passes that fit local memory. None if not even one tap does."""
    rank = len(window.taps)
    shape = _tile_shape(tiling, rank)
    common = list(map(math.gcd, window.stride, window.dilation))
    period = [stride // factor for stride, factor in zip(window.stride, common, strict=True)]
    spacing = [step // factor for step, factor in zip(window.dilation, common, strict=True)]
    per_phase = list(map(ceil_div, window.taps, period))

    tiled_axes = range(rank - (1 if tiling.folded else 3), rank)
    taps = [n if axis in tiled_axes else 1 for axis, n in enumerate(per_phase)]
    taps[-1] = min(taps[-1], tiling.halo // spacing[-1] + 1)
    budget = local_budget(hardware)

    while True:
        halo_z, halo_y = ((taps[axis] - 1) * spacing[axis] for axis in (-3, -2))
        planes = min(shape[-3], window.outputs[-3]) + halo_z
        rows = min(shape[-2], window.outputs[-2]) + halo_y
        # A ragged block still loads all its rows, and then throws their sums away.
        spare = 0 if tiling.folded else -window.outputs[-2] % tiling.rows
        tile_bytes = (planes * rows + spare) * tiling.pitch * dtype.itemsize
        columns, column_count = _columns(tiling, dtype, taps, spacing)
        if tile_bytes + columns.weights.nbytes + columns.table.nbytes <= budget:
            break
        if not halo_z and not halo_y:
            return None
        axis = -3 if halo_z * rows >= halo_y * planes else -2
        taps[axis] -= max(1, taps[axis] // 8)

    chunks = list(map(ceil_div, per_phase, taps))
    passes = Passes(
        period=Index(period),
        phases=Index(map(min, period, window.taps)),
        chunks=Index(chunks),
        taps=Index(map(ceil_div, per_phase, chunks)),
        spacing=Index(spacing),
    )
    tiles = Index(map(ceil_div, window.outputs, shape))
    return Schedule(tiling, tiles, passes, Local(tile_bytes), columns, column_count)


def _columns(
    tiling: Tiling, dtype: DType, taps: Sequence[int], spacing: Sequence[int]
) -> tuple[Columns, int]:
    """Taps share a column only if they lie exactly one row apart, which dilation can prevent."""
    depth, down, across = taps[-3:]
    width = tiling.tile[2]
    if tiling.folded and not tiling.streamed and width % spacing[-1] == 0:
        across = min(across, width // spacing[-1])
        down = ceil_div(taps[-1], across)
    runs = ceil_div(down, tiling.run) if spacing[-2] == 1 or tiling.folded else down
    height, count = ceil_div(down, runs), depth * runs * across
    pitch = height + -height % tiling.weights_at_once
    weights, table = Local(count * pitch * dtype.itemsize), Local(8 * (count + 1))
    return Columns(height, pitch, across, weights, table), count


def _tile_shape(tiling: Tiling, rank: int) -> tuple[int, ...]:
    return (1,) * (rank - 3) + tiling.outputs
