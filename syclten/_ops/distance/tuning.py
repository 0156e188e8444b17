"""The tiles of a distance transform, for each family of devices."""

from syclten._core.hardware import Hardware
from syclten._ops.tuning import group_size

TILE_BYTES = {"cpu": 128 << 10, "gpu": 36 << 10}
FEWEST_COLUMNS, MOST_COLUMNS = 8, 32  # side by side, if lines run down
LONGEST_STAGED = 8192  # a longer axis is better taken by the scans


def schedule(hardware: Hardware) -> tuple[int, int]:
    """The lanes, and the work-items."""
    return 8 if hardware.family == "cpu" else 1, group_size(hardware, 512)


def lines_in_a_tile(hardware: Hardware, line_bytes: int, along_x: bool) -> int:
    fitting = TILE_BYTES[hardware.family] // line_bytes
    if along_x:
        return max(1, fitting // (4 if hardware.family == "cpu" else 1))
    return min(MOST_COLUMNS, max(FEWEST_COLUMNS, fitting - fitting % FEWEST_COLUMNS))
