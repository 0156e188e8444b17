"""What a comparison costs on each family of devices."""

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware

# Of integers, and of floats, which a CPU must test for NaN itself.
PICK_CYCLES = {"cpu": (0.4, 0.7), "gpu": (1, 1)}


def pick_cycles(hardware: Hardware, dtype: DType) -> float:
    return PICK_CYCLES[hardware.family][dtype.kind == "f"]
