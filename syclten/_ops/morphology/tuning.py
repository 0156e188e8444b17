"""What a comparison costs on each family of devices."""

from syclten._core.hardware import Hardware

PICK_CYCLES = {"cpu": 1.5, "gpu": 1}  # a CPU must test for NaN itself


def pick_cycles(hardware: Hardware) -> float:
    return PICK_CYCLES[hardware.family]
