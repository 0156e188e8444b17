"""Tile shapes, limits and costs of the rank kernels, for each family of devices."""

from dataclasses import replace
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._ops.tuning import cpu_lanes, group_size, power_above
from syclten._ops.window.specs import Tiling


class Costs(NamedTuple):
    """In the units of `window.tuning.COSTS`."""

    pick: float
    """A network's step."""
    staged_cell: float
    sorted_digit: float
    """For each cell."""
    counted: float
    """A packet of ordinals against its pivots."""
    walked: float
    output: float
    far: float
    """How much dearer all these are in global memory."""


COSTS = {
    "cpu": Costs(0.55, 16, 6, 1.3, 1.2, 70, far=1.3),
    "gpu": Costs(2, 300, 100, 16, 30, 400, far=4),
}
TALLIED_CELL, HISTOGRAM_OUTPUT = 12, 30

# A longer network would take over five seconds to compile.
MOST_STEPS, MOST_NETWORK_TAPS = 7000, 255
# Of a register block's taps: more would spill.
GPU_NETWORK_BYTES, INTEL_NETWORK_BYTES = 880, 220
MOST_SCRATCH_BYTES = 256 << 20  # unless one tile alone needs more
HISTOGRAM_WIDTHS = 128, 256, 448  # of a tile with its halo


def costs(hardware: Hardware) -> Costs:
    return COSTS[hardware.family]


def network_cycles(hardware: Hardware, dtype: DType, steps: int) -> float:
    """A long one outgrows the caches of code, and 64-bit integers take several instructions."""
    return steps * (1 + steps / 10_000) * costs(hardware).pick * (3 if dtype.itemsize == 8 else 1)


def network_rows(hardware: Hardware, dtype: DType, taps: int, height: int) -> list[int]:
    """The heights of register blocks that are worth a try, the best first."""
    heights = [rows for rows in (8, 4, 2, 1) if rows <= power_above(height)]
    if hardware.family == "cpu":
        return heights if taps <= MOST_NETWORK_TAPS else []
    room = INTEL_NETWORK_BYTES if hardware.is_intel_gpu else GPU_NETWORK_BYTES
    most = room // max(4, dtype.itemsize)
    return [rows for rows in heights if taps * (height + rows - 1) <= most * height]


def network_tilings(hardware: Hardware, dtype: DType, taps: int, rows: int) -> list[Tiling]:
    """For planes, volumes and, if no rows share work, lines."""
    if hardware.family == "gpu":
        items, resident = group_size(hardware, 128), 8 if taps < 16 else 4 if taps < 64 else 2
        team = 1, 2, items // 2
        plane = Tiling((1, 64, items // 2), team, 1, rows, run=1, halo=32, resident=resident)
        volume = replace(plane, tile=(4, 32, items // 4), items=(4, 1, items // 4), halo=8)
        line = replace(plane, tile=(1, 16, items), items=(1, 1, items), one_line=True)
    else:
        lanes = cpu_lanes(hardware, dtype)
        unit = max(16, lanes)
        plane = Tiling((1, 16, 64 * lanes), (1, 1, 1), lanes, rows, run=1, halo=3 * unit)
        plane = replace(plane, prefetch=hardware.is_cpu)
        volume = replace(
            plane, tile=(8, 16, lanes * 512 // max(32, hardware.vector_bytes)), halo=unit
        )
        line = replace(plane, tile=(1, 256, lanes), one_line=True)
    return [plane, volume, *[line] * (rows == 1)]


def ordinal_schedule(hardware: Hardware) -> tuple[int, int]:
    """The work-items of a group, and the bits of a digit, for which each has its counters."""
    return group_size(hardware), 8 if hardware.family == "cpu" else 4


def ordinal_local_bytes(hardware: Hardware) -> int:
    """A GPU's compute unit should hold two groups."""
    return min(hardware.local_bytes - 1024, 1 << 30 if hardware.family == "cpu" else 110 << 10)


def scratch_groups(hardware: Hardware, nbytes: int) -> int:
    """How many get `nbytes` of global memory each."""
    return max(1, min(4 * hardware.compute_units, MOST_SCRATCH_BYTES // nbytes))


def has_histograms(hardware: Hardware) -> bool:
    return hardware.family == "cpu"
