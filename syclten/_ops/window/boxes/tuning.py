"""Schedules, tile shapes and unit costs of the box kernels, for each family of devices."""

from dataclasses import replace
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._ops.tuning import SPIRV_LANES, cpu_lanes, group_size, power_below
from syclten._ops.window.boxes.specs import Schedule
from syclten._ops.window.specs import Tiling
from syclten._ops.window.tuning import local_budget


class Costs(NamedTuple):
    """For a register of values, in the units of `window.tuning.COSTS`."""

    read_down: float
    read_along: float
    moved: float
    """Into local memory, or out of it."""


COSTS = {"cpu": Costs(1.5, 0.7, 1.5), "gpu": Costs(12, 2, 6)}

CPU_BLOCK = 256
CPU_STRIP_BYTES = 4096  # of a tile's rows, in a pass along y
CPU_JOINED_HEIGHTS = 16, 32, 64
CPU_PIECE_BYTES = 32 << 10  # of a single row's transposed lines, which should stay in the L1 cache
# Of a block's totals, which live in registers. With an odd block, a warp uses every bank.
GPU_BLOCK_BYTES, INTEL_BLOCK_BYTES = 256, 64
# Of the parts of a footprint: for a CPU's planes, a GPU's, and then for their volumes.
PART_SIDES = 145, 33, 17, 7
# The totals of more elements than this are made from totals of fewer.
LONGEST_RUN, SHORT_RUN = 48, 16


def costs(hardware: Hardware) -> Costs:
    return COSTS[hardware.family]


def schedule(hardware: Hardware, values: DType, total: DType) -> Schedule:
    if hardware.family == "gpu":
        room = INTEL_BLOCK_BYTES if hardware.is_intel_gpu else GPU_BLOCK_BYTES
        block = room // max(8, total.itemsize, 2 * values.itemsize) - 1
        return Schedule(1, group_size(hardware, 128), block, resident=4)
    # Two chains of additions hide each other's latency.
    lanes = cpu_lanes(hardware, values) * (2 if values.kind == "f" else 1)
    lanes = min(lanes, max(16, 32 // values.itemsize), 64 // min(8, values.itemsize))
    lanes = lanes if hardware.is_native else min(lanes, SPIRV_LANES)
    block = min(CPU_BLOCK, power_below(local_budget(hardware) // (8 * lanes * values.itemsize)))
    return Schedule(lanes, 1, block, prefetch=hardware.is_cpu)


def tile_down(hardware: Hardware, schedule: Schedule, itemsize: int, taps: int) -> tuple[int, int]:
    """Its height and width."""
    if hardware.family == "gpu":
        return schedule.block, schedule.items
    count = min(taps, schedule.block)
    return count * max(1, 64 // count), CPU_STRIP_BYTES // itemsize


def joined_heights(hardware: Hardware, lanes: int) -> list[int]:
    """A GPU's local memory could not hold a wide halo."""
    return sorted({max(lanes, n) for n in CPU_JOINED_HEIGHTS}) if hardware.family == "cpu" else []


def union_tilings(hardware: Hardware, dtype: DType) -> list[Tiling]:
    """For planes, with halos of two widths, and for volumes."""
    if hardware.family == "gpu":
        items, rows = group_size(hardware, 128), 64 // max(4, dtype.itemsize)
        rows *= 1 if hardware.is_intel_gpu else 2
        plane = Tiling((1, rows, items), (1, 1, items), 1, rows, run=1, halo=32, resident=5)
        box, team = (4, rows // 2, items // 4), (4, 1, items // 4)
        volume = replace(plane, tile=box, items=team, rows=rows // 2, halo=16)
        return [plane, replace(plane, halo=96, resident=3), volume]
    lanes = cpu_lanes(hardware, dtype)
    unit = max(lanes, 16)
    plane = Tiling((1, 32, 8 * lanes), (1, 1, 1), lanes, rows=8, run=1, halo=3 * unit)
    plane = replace(plane, prefetch=hardware.is_cpu)
    wide = replace(plane, tile=(1, 64, 16 * lanes), halo=9 * unit)
    return [plane, wide, replace(plane, tile=(8, 16, 8 * lanes), halo=unit)]


def run_turns(hardware: Hardware, count: int) -> int:
    """How many runs of `count` elements a work-item takes."""
    return 1 if hardware.family == "gpu" else max(1, 2**14 // (count + 16))
