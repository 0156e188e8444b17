"""The shapes of a stencil's tiles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.views import Shape, ceil_div
from syclten._ops.stencil.specs import Tiles
from syclten._ops.tuning import group_size, item_lanes, power_above, resident_groups
from syclten._ops.window.tuning import local_budget

# The depth, height and width of a tile.
LINE = {"cpu": (1, 1, 4096), "gpu": (1, 1, 2048)}
PLANE = {"cpu": (1, 16, 512), "gpu": (1, 64, 128)}
VOLUME = {"cpu": (8, 8, 256), "gpu": (8, 32, 32)}
NARROW_PLANE = {"cpu": (1, 64, 64), "gpu": (1, 64, 32)}
CPU_BOX = 32, 8192  # whose long rows the processor fetches ahead by itself
GPU_TILE_BYTES = 54 << 10  # so that several groups share a compute unit
GPU_ITEMS, GPU_ROWS = 256, 8
GPU_UNIT_ITEMS = 512  # with more, their registers spill
LONG_ROW = 256  # beyond this, a longer row gains nothing
PACKETS_PER_GROUP = 1024  # without tiles


def lanes(hardware: Hardware, dtypes: Sequence[DType], width: int) -> int:
    """Every lane must hold data, as a user's loop might never end on anything else."""
    most = min(item_lanes(hardware, working(dtype)) for dtype in dtypes)
    return most if width >= most else 1


class Fit(NamedTuple):
    tiles: Tiles
    box: Shape
    tile: Shape


def fit(
    hardware: Hardware, outputs: Shape, halo: Shape, cell_bytes: int, are_plain: bool
) -> Fit | None:
    """None if the halo would swamp any tile. A CPU stages only the edges of plain arrays."""
    is_gpu, (depth, height, width) = hardware.family == "gpu", outputs[-3:]
    halo_z, halo_y, halo_x = halo[-3:]
    table = LINE if height == 1 else NARROW_PLANE if width <= 64 else VOLUME if halo_z else PLANE
    z, y, x = table[hardware.family]
    # Few pitches make few kernels. An odd number of a CPU's cache lines keeps rows apart in it.
    spare = power_above(max(halo_x, 4 if is_gpu else 16))
    spare += 16 * (spare > 16 and not is_gpu)
    z, y = min(depth, max(z, 2 * halo_z)), min(height, max(y, 2 * halo_y))

    def is_too_large() -> bool:
        nbytes = (z + halo_z) * (y + halo_y) * (x + spare) * cell_bytes
        is_crowded = is_gpu and nbytes > GPU_TILE_BYTES and z * y > 8 + 2 * halo_y
        return is_crowded or nbytes > local_budget(hardware)

    while is_too_large():
        if z > max(1, 2 * halo_z) or (z > 1 and y <= 8):
            z -= ceil_div(z, 4)
        elif y > 8:
            y = max(8, y * 3 // 4)
        elif x > 32:
            x //= 2
        else:
            return None

    if not is_gpu:
        box = (z, max(y, min(CPU_BOX[0], height // 8)), CPU_BOX[1]) if are_plain else (z, y, x)
        return Fit(Tiles((1, 1, 1), x + spare, 1, are_plain, 1, hardware.is_cpu), box, (z, y, x))
    items = group_size(hardware, min(GPU_ITEMS, 4 * x))
    rows = GPU_ROWS if y >= GPU_ROWS else 1
    if math.prod(outputs) < 2 * hardware.compute_units * z * y * x:
        y = min(y, 16)
    y, across = max(rows, y - y % rows), min(items, x)
    resident = resident_groups(hardware, items, GPU_UNIT_ITEMS // items)
    tiles = Tiles((1, items // across, across), x + spare, rows, False, resident, False)
    return Fit(tiles, (z, y, x), (z, y, x))
