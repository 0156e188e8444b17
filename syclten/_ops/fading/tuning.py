"""How the lines of a recursive filter are shared out, on each family of devices."""

from syclten._core.hardware import Hardware
from syclten._ops.fading.specs import Schedule
from syclten._ops.tuning import group_size

CPU_LANES, CPU_STRIP = 8, 64
# The length of a piece, in warm-ups. What goes one way should be in the cache for the way back.
PIECE = {"cpu": 8, "gpu": 4}
CPU_GATHERED_PIECE = 2048
# Lines are filtered in place by way of a copy, which should stay in a CPU's cache or fill a GPU.
SLAB_PER_UNIT = 2**17
LEAST_TURNED = 2**18  # elements: fewer do not repay two more launches


def schedule(hardware: Hardware, width: int, is_contiguous: bool) -> Schedule:
    """For `width` lines side by side."""
    if hardware.family == "gpu" or width < CPU_LANES // 2:
        return Schedule(1, 1, group_size(hardware, 128))
    return Schedule(CPU_LANES, CPU_STRIP if is_contiguous else 1, 1)


def piece_length(hardware: Hardware, schedule: Schedule, warm_up: int) -> int:
    is_narrow = hardware.family == "cpu" and schedule.strip == 1
    return max(CPU_GATHERED_PIECE * is_narrow, PIECE[hardware.family] * warm_up)


def slab_elements(hardware: Hardware) -> int:
    return 64 if hardware.forced else SLAB_PER_UNIT * hardware.compute_units


def turns_lines(hardware: Hardware, length: int, size: int, stride: int) -> bool:
    """Whether contiguous lines are better transposed, filtered side by side, and put back."""
    is_worth_it = hardware.forced or (size >= LEAST_TURNED and size >= 32 * length >= 1024)
    return hardware.family == "gpu" and abs(stride) == 1 and is_worth_it
