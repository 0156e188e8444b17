"""Tile shapes, costs and limits for each family of devices."""

import math
from dataclasses import replace
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div
from syclten._ops.tuning import NARROW_LANES, cpu_lanes, group_size
from syclten._ops.window.specs import Tiling


class Costs(NamedTuple):
    """Rough cycles of one work-item, enough to rank the ways of running a window."""

    local_load: float
    shift: float
    """Of a packet's lanes."""
    staged_packet: float
    staged_row: float
    group: float
    direct_tap: float
    direct_output: float
    joined_row: float
    """What each row of a window adds to a join's time, as a CPU reads them all side by side."""
    launch: float
    handed_byte: float
    """That one launch writes and the next reads, with one compute unit at work."""


COSTS = {
    "cpu": Costs(
        local_load=1.2,
        shift=0.3,
        staged_packet=3,
        staged_row=20,
        group=400,
        direct_tap=19.5,
        direct_output=80,
        joined_row=1 / 150,
        launch=50_000,
        handed_byte=0.5,
    ),
    "gpu": Costs(
        local_load=3,
        shift=0,
        staged_packet=6,
        staged_row=0,
        group=200,
        direct_tap=499,
        direct_output=2000,
        joined_row=0,
        launch=10_000,
        handed_byte=0.15,
    ),
}


class Limits(NamedTuple):
    tile_bytes: int
    """More would leave room for too few groups on a compute unit to hide the latency of memory."""
    groups_per_unit: int
    """Work-groups that keep a compute unit busy while they wait for memory."""
    spreads_small_work: bool
    """On a CPU, waking another core would take longer."""
    slab_bytes: int
    """What one pass hands to the next. A CPU pays to fault in a temporary's pages, and keeps one
    of this size in its cache. On a GPU slabs that fit the cache were slower than whole passes, so
    they only bound the memory."""
    slab_grain: int
    """A multiple of the tiles' heights."""


LIMITS = {
    "cpu": Limits(1 << 30, 1, spreads_small_work=False, slab_bytes=16 << 20, slab_grain=24),
    "gpu": Limits(60 << 10, 4, spreads_small_work=True, slab_bytes=1 << 30, slab_grain=64),
}

# Up to this many terms a direct kernel takes no longer than its launch.
SMALL_TERMS = 2**14
# Each slab is planned and launched by itself.
MOST_SLABS = 32
# Each plane of a ring reads its own halo, which swamps one that is flatter or narrower than this.
MOST_READS_PER_ROW = 4
FEWEST_RING_PACKETS = 5


# For float32, from `python -m benchmarks.tune` on an H100.
# With an odd number of rows, the blocks of a warp along one line lie in different banks.
GPU_TILINGS = [
    Tiling((1, 528, 8), (1, 8, 8), 1, rows=33, run=16, halo=256, one_line=True, resident=10),
    Tiling((1, 32, 128), (1, 1, 128), 1, rows=32, run=16, halo=32, resident=5),
    Tiling((1, 64, 64), (1, 2, 64), 1, rows=32, run=16, halo=32, resident=5),
    Tiling((4, 34, 32), (4, 1, 32), 1, rows=34, run=16, halo=4, resident=5),
    Tiling((6, 24, 32), (6, 1, 32), 1, rows=24, run=16, halo=4, resident=5),
    Tiling((6, 24, 32), (6, 1, 32), 1, rows=24, run=16, halo=8, resident=3),
]
# Each phase of a long stride reads the same cache lines, and finds them again only in a short tile.
GPU_STRIDED_TILING = Tiling((1, 72, 8), (1, 8, 8), 1, 9, 16, halo=64, one_line=True, resident=16)
LONG_STRIDE = 6


# A block body takes its whole window in one round, so the last two leave room for a long one.
GPU_BLOCK_TILINGS = [
    *GPU_TILINGS[:1],
    Tiling((1, 128, 32), (1, 4, 32), 1, rows=32, run=1, halo=16, resident=6),
    Tiling((4, 32, 32), (4, 2, 32), 1, rows=16, run=1, halo=8, resident=4),
    Tiling((1, 64, 32), (1, 4, 32), 1, rows=16, run=1, halo=64, resident=4),
    Tiling((1, 256, 16), (1, 16, 16), 1, rows=16, run=1, halo=0, resident=4),
]


# For a line body along x, the second for pixels of three channels.
GPU_PIECE_TILINGS = [
    Tiling((1, 15, 128), (1, 1, 128), 1, rows=15, run=2, halo=0, one_line=True, resident=5),
    Tiling((1, 15, 96), (1, 1, 96), 1, rows=15, run=2, halo=0, one_line=True, resident=6),
]


# By the dilation along x, which for pixels is their number of channels.
# An odd halo keeps the rows in different banks.
GPU_JOINED_TILINGS = {
    1: [
        Tiling((1, 112, 64), (1, 2, 64), 1, rows=28, run=12, halo=17, resident=5),
        Tiling((1, 96, 64), (1, 2, 64), 1, rows=24, run=20, halo=33, resident=4),
    ],
    2: [Tiling((1, 48, 128), (1, 1, 128), 1, rows=24, run=20, halo=33, resident=4)],
    3: [Tiling((1, 80, 96), (1, 2, 96), 1, rows=20, run=20, halo=49, resident=3)],
    4: [Tiling((1, 48, 128), (1, 1, 128), 1, rows=24, run=20, halo=65, resident=4)],
}


# Taller register blocks spill on Intel's GPUs, by their compiler's reports.
INTEL_ROWS, INTEL_ROWS_OF_BYTES, INTEL_LINE_BYTES = 28, 16, 60


def costs(hardware: Hardware) -> Costs:
    return COSTS[hardware.family]


def limits(hardware: Hardware) -> Limits:
    return LIMITS[hardware.family]


def local_budget(hardware: Hardware) -> int:
    return min(hardware.local_bytes - 1024, limits(hardware).tile_bytes)  # drivers keep some


def resident_items(hardware: Hardware) -> int:
    return hardware.compute_units * limits(hardware).groups_per_unit * group_size(hardware)


def direct_tiling(hardware: Hardware) -> Tiling:
    """One output for each work-item."""
    items = (1, 1, group_size(hardware))
    return Tiling(items, items, lanes=1, rows=1, run=1, halo=0, resident=2)


def tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    """For an accumulator."""
    if hardware.family == "cpu":
        return _cpu_tilings(hardware, dtype)
    return [_adapted(tiling, hardware, dtype) for tiling in GPU_TILINGS]


def for_stride(hardware: Hardware, dtype: DType, tiling: Tiling, stride: int) -> Tiling:
    """What takes the place of a tiling, at this stride along x."""
    if hardware.family == "gpu" and tiling.one_line and stride >= LONG_STRIDE:
        return _adapted(GPU_STRIDED_TILING, hardware, dtype)
    return tiling


def block_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    """For a block body, whose taps share no loads unless it sees to that: columns of one."""
    if hardware.family == "gpu":
        found = [_adapted(tiling, hardware, dtype) for tiling in GPU_BLOCK_TILINGS]
    else:
        found = [tiling for tiling in _cpu_tilings(hardware, dtype) if not tiling.streamed]
        rows, lanes = found[-1].rows, found[-1].lanes
        for height, halo in [(4 * rows, 13 * lanes), (16 * rows, 0)]:
            found.append(replace(found[-1], tile=(1, height, 4 * lanes), halo=halo))
    return [replace(tiling, run=1) for tiling in found]


def line_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    """For a line body. With a run of 1 its taps lie along x, and share no loads."""
    found = [_for_lines(hardware, dtype, tiling) for tiling in block_tilings(hardware, dtype)]
    found += [replace(one, run=max(2, one.rows)) for one in found if not one.one_line]
    if hardware.family == "gpu":
        found += [replace(_adapted(one, hardware, dtype), run=2) for one in GPU_PIECE_TILINGS]
    return found


def joined_tilings(hardware: Hardware, dtype: DType, dilation: int, lines: bool) -> list[Tiling]:
    """For two passes within a staged tile, which takes many work-items."""
    listed = GPU_JOINED_TILINGS.get(dilation, ()) if hardware.family == "gpu" else ()
    found = [_adapted(tiling, hardware, dtype) for tiling in listed]
    return [_for_lines(hardware, dtype, tiling) for tiling in found] if lines else found


def row_tilings(hardware: Hardware, dtype: DType, lines: bool) -> list[Tiling]:
    """For passes joined through a row buffer, which is their tile and takes one work-item."""
    if hardware.family == "gpu":
        return []
    found, run = [], 20 if dtype.kind == "f" else 4
    for block in _cpu_blocks(hardware, dtype):
        rows = min(8, block.rows) if hardware.vector_bytes == 64 else block.rows  # room to shift
        width = 32 * block.lanes * registers(hardware, block, dtype)
        halo = 11 * max(16, block.lanes)
        found.append(replace(block, tile=(1, rows, width), rows=rows, run=run, halo=halo))
    return [_for_lines(hardware, dtype, tiling) for tiling in found] if lines else found


def registers(hardware: Hardware, tiling: Tiling, dtype: DType) -> int:
    """How many a packet fills, for each part of its elements."""
    return ceil_div(tiling.lanes, cpu_lanes(hardware, dtype))


def buffer_loads(hardware: Hardware, total: int) -> int:
    """How many of the `total` a group takes: many, as they share rows, if no core idles."""
    return max(1, min(32, total // (4 * hardware.compute_units)))


def shifts_well(hardware: Hardware, dtype: DType) -> bool:
    """Narrower vectors seldom straddle a cache line, and take two instructions to shift."""
    return hardware.vector_bytes == 64 and dtype.kind == "f"


def slab_edges(hardware: Hardware, length: int, nbytes: int, halo: int) -> list[int]:
    """Cuts an axis of an array of `nbytes`. No slab is thinner than the `halo` that it rereads."""
    count = min(MOST_SLABS, ceil_div(nbytes, limits(hardware).slab_bytes))
    thickness = max(halo, ceil_div(length, count))
    thickness += -thickness % limits(hardware).slab_grain
    return [0, *range(thickness, length - thickness // 2, thickness), length]


def _cpu_blocks(hardware: Hardware, dtype: DType) -> list[Tiling]:
    """Register blocks, the best first. Their totals and a sliding column share the registers."""
    lanes, parts = cpu_lanes(hardware, dtype), 2 if dtype.kind == "c" else 1
    rows, run = hardware.vector_registers * 3 // 8 // parts, 16 if dtype.kind == "f" else 4
    single = Tiling((1, 1, 1), (1, 1, 1), lanes, rows, run, halo=0, prefetch=hardware.is_cpu)
    if lanes > NARROW_LANES:
        return [single, replace(single, lanes=NARROW_LANES)]
    if not hardware.is_native or hardware.vector_bytes == 64 or dtype.kind != "f":
        return [single]
    # Two registers to a packet halve the work of addressing. Eight totals hide the latency of two
    # multiply-add units, though with 16 registers a value must then be read again from memory.
    return [replace(single, lanes=2 * lanes, rows=max(4, rows // 2)), single]


def _cpu_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    blocks, parts = _cpu_blocks(hardware, dtype), 2 if dtype.kind == "c" else 1
    block, lanes, rows = blocks[0], cpu_lanes(hardware, dtype), blocks[0].rows
    single = replace(block, lanes=lanes)
    narrow = [other for other in blocks if other.lanes < lanes]
    # Along one line, a wider packet would leave fewer taps to share each load.
    totals = rows * block.lanes // lanes
    line = replace(single, tile=(1, 32 * totals, lanes), rows=totals, halo=1024, one_line=True)
    stream = replace(line, tile=(1, 2048, lanes), rows=8, halo=3 * lanes, streamed=True)
    # Rows of an odd number of cache lines keep a column of the tile out of one cache set.
    unit = max(16, lanes)
    return [
        *([stream] if shifts_well(hardware, dtype) else []),
        line,
        replace(block, tile=(1, rows, 64 * lanes // parts), halo=3 * unit),
        replace(block, tile=(1, 2 * totals, 32 * lanes // parts), halo=3 * unit),
        *(replace(other, tile=(1, 2 * rows, 32 * other.lanes), halo=3 * 16) for other in narrow),
        replace(block, tile=(8, totals, 16 * lanes // parts), halo=unit),
    ]


def _for_lines(hardware: Hardware, dtype: DType, tiling: Tiling) -> Tiling:
    """A line body may keep three more values beside each total, so its blocks are shorter."""
    z, y, x = tiling.tile
    if hardware.family == "cpu":
        if hardware.vector_registers < 32:
            return tiling  # blocks so short that they did not spill were slower still
        rows = 3 if dtype.kind == "c" else 6
        height = rows if y == tiling.rows else y + -y % rows
        return replace(tiling, tile=(z, height, x), rows=rows, lanes=cpu_lanes(hardware, dtype))
    if tiling.rows * dtype.itemsize <= (INTEL_LINE_BYTES if hardware.is_intel_gpu else 64):
        return tiling
    rows = tiling.rows // 2 | tiling.rows % 2
    return replace(tiling, tile=(z, y // tiling.rows * rows * 2, x), rows=rows)


def _adapted(tiling: Tiling, hardware: Hardware, dtype: DType) -> Tiling:
    """The same registers and local memory in a wider dtype, and no more items than allowed."""
    tallest = INTEL_ROWS_OF_BYTES if dtype.itemsize == 1 else INTEL_ROWS
    while hardware.is_intel_gpu and tiling.rows > tallest:
        tiling = _halved(tiling)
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


def _halved(tiling: Tiling) -> Tiling:
    """About the same tile, for twice the work-items with half the rows each."""
    (z, y, x), (items_z, items_y, items_x) = tiling.tile, tiling.items
    rows = tiling.rows // 2 | tiling.rows % 2
    tile, items = (z, 2 * y // tiling.rows * rows, x), (items_z, 2 * items_y, items_x)
    return replace(tiling, tile=tile, items=items, rows=rows)
