"""How the words of rows are shared out, on each family of devices."""

from syclten._core.hardware import Hardware

PACKED_LANES = 8


def words_for_each_item(hardware: Hardware) -> int:
    return 2048 if hardware.family == "cpu" else 1


def painting(hardware: Hardware) -> tuple[int, int]:
    """The lanes, and the packets for each work-item."""
    return (8, 8192) if hardware.family == "cpu" else (4, 2)
