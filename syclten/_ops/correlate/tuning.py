"""What a correlation's arithmetic costs on each family of devices."""

from syclten._core.hardware import Hardware

MULTIPLY_ADD_CYCLES = {"cpu": 0.5, "gpu": 1}


def multiply_add_cycles(hardware: Hardware) -> float:
    return MULTIPLY_ADD_CYCLES[hardware.family]
