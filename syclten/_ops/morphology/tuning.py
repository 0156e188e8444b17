"""What a comparison costs on each family of devices, and how bits are packed there."""

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware

# Of integers, and of floats, which a CPU must test for NaN itself.
PICK_CYCLES = {"cpu": (0.4, 0.7), "gpu": (1, 1)}


def pick_cycles(hardware: Hardware, dtype: DType) -> float:
    return PICK_CYCLES[hardware.family][dtype.kind == "f"]


def word_dtype(hardware: Hardware) -> DType:
    """A CPU's packet holds as many bits whatever its lanes, and fewer strips need less halo."""
    return np.dtype("u1" if hardware.family == "cpu" else "u4")


def packing_turns(hardware: Hardware) -> int:
    return 64 if hardware.family == "cpu" else 1
