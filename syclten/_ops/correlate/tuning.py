"""What a correlation's arithmetic costs on each family of devices."""

from syclten._core.hardware import Hardware
from syclten._ops.correlate.specs import Averaging

MULTIPLY_ADD_CYCLES = {"cpu": 0.5, "gpu": 1}
PAIRED_TAP_CYCLES = {"cpu": 1, "gpu": 1}
# To include a register of values in the totals of a mean.
MEAN_CYCLES: dict[str, dict[Averaging, float]] = {
    "cpu": {"truncated": 1, "wider": 1.2, "compensated": 1.8},
    "gpu": {"truncated": 1, "wider": 2, "compensated": 4},
}


def multiply_add_cycles(hardware: Hardware) -> float:
    return MULTIPLY_ADD_CYCLES[hardware.family]


def paired_tap_cycles(hardware: Hardware) -> float:
    return PAIRED_TAP_CYCLES[hardware.family]


def mean_cycles(hardware: Hardware, averaging: Averaging) -> float:
    return MEAN_CYCLES[hardware.family][averaging]
