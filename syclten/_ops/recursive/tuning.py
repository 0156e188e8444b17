"""How the lines of a recursive filter are shared out, on each family of devices."""

from syclten._core.hardware import Hardware
from syclten._ops.recursive.specs import Schedule
from syclten._ops.tuning import group_size

CPU_LANES, CPU_STRIP = 8, 32
# The length of a piece, in warm-ups. What goes one way should be in the cache for the way back.
PIECE = {"cpu": 8, "gpu": 4}
CPU_GATHERED_PIECE = 2048


def schedule(hardware: Hardware, width: int, is_contiguous: bool) -> Schedule:
    """For `width` lines side by side."""
    if hardware.family == "gpu" or width < CPU_LANES // 2:
        return Schedule(1, 1, group_size(hardware, 128))
    return Schedule(CPU_LANES, CPU_STRIP if is_contiguous else 1, 1)


def piece_length(hardware: Hardware, schedule: Schedule, warm_up: int) -> int:
    is_narrow = hardware.family == "cpu" and schedule.strip == 1
    return max(CPU_GATHERED_PIECE * is_narrow, PIECE[hardware.family] * warm_up)
