"""The shapes of a stencil's tiles."""

import math
from collections.abc import Sequence

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.views import Shape, ceil_div
from syclten._ops.stencil.specs import Tiles
from syclten._ops.tuning import group_size, item_lanes, power_above
from syclten._ops.window.tuning import local_budget

# The depth, height and width of a tile.
LINE = {"cpu": (1, 1, 4096), "gpu": (1, 1, 2048)}
PLANE = {"cpu": (1, 16, 512), "gpu": (1, 32, 128)}
VOLUME = {"cpu": (8, 8, 256), "gpu": (8, 16, 32)}
NARROW_PLANE = {"cpu": (1, 64, 64), "gpu": (1, 64, 32)}
GPU_TILE_BYTES = 36 << 10  # so that six groups share a compute unit
GPU_RESIDENT = 4
LONG_ROW = 256  # beyond this, a longer row gains nothing
PACKETS_PER_GROUP = 1024  # without tiles


def lanes(hardware: Hardware, dtypes: Sequence[DType], width: int) -> int:
    """Every lane must hold data, as a user's loop might never end on anything else."""
    most = min(item_lanes(hardware, working(dtype)) for dtype in dtypes)
    return most if width >= most else 1


def tiles(
    hardware: Hardware, outputs: Shape, halo: Shape, cell_bytes: int
) -> tuple[Tiles, Shape] | None:
    """With the tile's depth, height and width. None if the halo would swamp it."""
    is_gpu, (*_, height, width), (halo_z, halo_y, halo_x) = (
        hardware.family == "gpu",
        outputs,
        halo[-3:],
    )
    table = LINE if height == 1 else VOLUME if halo_z else NARROW_PLANE if width <= 64 else PLANE
    z, y, x = table[hardware.family]
    # Few pitches make few kernels. An odd number of a CPU's cache lines keeps rows apart in it.
    spare = power_above(max(halo_x, 4 if is_gpu else 16))
    spare += 16 * (spare > 16 and not is_gpu)
    y, z = min(height, max(y, 2 * halo_y)), min(outputs[-3], z)

    def nbytes() -> int:
        return (z + halo_z) * (y + halo_y) * (x + spare) * cell_bytes

    def is_too_large() -> bool:
        groups = math.prod(outputs[:-3]) * math.prod(map(ceil_div, outputs[-3:], (z, y, x)))
        is_crowded = nbytes() > GPU_TILE_BYTES or groups < hardware.compute_units
        return nbytes() > local_budget(hardware) or (is_gpu and is_crowded and y > 8 + halo_y)

    while is_too_large():
        if z * y > 8:
            z, y = (ceil_div(z, 2), y) if 2 * z > y else (z, ceil_div(y, 2))
        elif x > 32:
            x //= 2
        else:
            return None
    items = group_size(hardware)
    across, resident = min(items, x), GPU_RESIDENT if is_gpu else 1
    prefetch = hardware.is_cpu and not is_gpu
    return Tiles((1, items // across, across), x, x + spare, resident, prefetch), (z, y, x)
