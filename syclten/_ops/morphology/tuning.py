"""What a comparison costs on each family of devices."""

from syclten._core.hardware import Hardware

PICK_CYCLES = {"cpu": 0.5, "gpu": 1}


def pick_cycles(hardware: Hardware) -> float:
    return PICK_CYCLES[hardware.family]
