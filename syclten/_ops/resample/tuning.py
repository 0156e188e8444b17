"""The tiles of interpolation, for each family of devices."""

from syclten._core.hardware import Hardware
from syclten._ops.resample.specs import Schedule
from syclten._ops.tuning import group_size

CPU_LANES = 8
SMALL_OUTPUTS = 2**16  # too few to repay the compiling of a way for inner tiles
SHARED_ROW = 16  # outputs with the same taps: so many are worth a packet
GPU_WARP_ITEMS, GPU_WIDTH = 128, 32  # few and close, so that their loads share cache lines
DEPTH = {"cpu": 32, "gpu": 16}  # of outputs that share their taps along z


def schedule(
    hardware: Hardware, height: int, width: int, shares_along_x: bool, is_warp: bool, itemsize: int
) -> Schedule:
    if hardware.family == "cpu":
        return Schedule(CPU_LANES * (1 + shares_along_x), (1, 1), shares_along_x, block=1)
    items = group_size(hardware, GPU_WARP_ITEMS) if is_warp else group_size(hardware)
    down = 1 if height < 4 else min(8, items)
    lanes = min(4, 16 // itemsize)  # which share the arithmetic of their addresses
    if shares_along_x and not is_warp and width >= lanes * items // down:
        return Schedule(lanes, (down, items // down), shares_along_x, block=2)
    return Schedule(1, (down, items // down), shares_along_x, block=4)


def prefilters_by_windows(hardware: Hardware, size: int) -> bool:
    """A GPU's recursions cross memory six times for each axis, where a window needs two or less."""
    return hardware.family == "gpu" and (hardware.forced or size > SMALL_OUTPUTS)


def tile(hardware: Hardware, schedule: Schedule, height: int, depth: int) -> tuple[int, int, int]:
    """`depth` outputs along z have the same taps. A turned tile's source should fit the cache."""
    down, across = schedule.items
    depth = min(depth, DEPTH[hardware.family])
    if schedule.shares_along_x:
        return (1, 8, 4096) if hardware.family == "cpu" else (1, down, 32 * across)
    if hardware.family == "cpu":
        return (depth, 64, 64) if height >= 4 else (depth, height, 512)
    return depth, down * (8 if depth == 1 else 1), max(GPU_WIDTH, across)
