"""How a tally is shared out, on each family of devices."""

from syclten._core.hardware import Hardware

COPIED_BYTES = 1 << 20  # of the copies of a small table, which keep work-items apart
SPANNING_BYTES = 8 << 20  # or a byte for each element: larger sums take a first pass for a scale


def share(hardware: Hardware) -> int:
    """Elements for each work-item."""
    return 2**16 if hardware.family == "cpu" else 32


def copies(hardware: Hardware, nbytes: int) -> int:
    return max(1, min(4 * hardware.compute_units, COPIED_BYTES // nbytes))
