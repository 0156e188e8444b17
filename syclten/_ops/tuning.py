"""How wide a packet is, how large a group, and how long a part."""

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div

SPIRV_LANES = 16  # its widest vector
NARROW_LANES = 16  # for rows that a packet of a register's width would seldom fit


def cpu_lanes(hardware: Hardware, dtype: DType) -> int:
    """Lanes that fill a register. Complex packets take two, for real and imaginary parts."""
    part_bytes = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize
    lanes = hardware.vector_bytes // part_bytes
    return lanes if hardware.is_native else min(lanes, SPIRV_LANES)


def item_lanes(hardware: Hardware, dtype: DType) -> int:
    """The elements that a work-item takes with one instruction."""
    return cpu_lanes(hardware, dtype) if hardware.family == "cpu" else 1


def group_size(hardware: Hardware, wanted: int = 256) -> int:
    """A power of two on a GPU. On a CPU it is 1, as packets do what work-items would."""
    if hardware.family == "cpu":
        return 1
    return min(wanted, power_below(hardware.max_items))


def resident_groups(hardware: Hardware, items: int, wanted: int) -> int:
    """How many groups of `items` to keep on a compute unit: no more than it can hold."""
    return min(wanted, hardware.unit_groups, hardware.unit_items // items)


def even_part(length: int, most: int, grain: int = 1) -> int:
    """The size of the fewest equal parts, rounded up to a whole `grain`."""
    return ceil_div(length, ceil_div(length, max(most, 1)) * grain) * grain


def power_below(n: int) -> int:
    """The largest power of two up to `n`."""
    return 1 << (n.bit_length() - 1)


def power_above(n: int) -> int:
    """The smallest power of two from `n` up."""
    return 1 << max(0, n - 1).bit_length()
