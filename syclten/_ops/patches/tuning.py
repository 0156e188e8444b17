"""How folding is shared out."""

from syclten._core.hardware import Hardware


def fold_turns(hardware: Hardware) -> int:
    """Elements for each work-item."""
    return 4096 if hardware.family == "cpu" else 1
