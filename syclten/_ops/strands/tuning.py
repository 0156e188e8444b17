"""How many strands a group takes, on each family of devices."""

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._ops.strands.specs import Staging
from syclten._ops.tuning import SPIRV_LANES, cpu_lanes, group_size

CPU_CHAINS = 4  # registers that are computed side by side, to hide the latency of each
CPU_LENGTH, GPU_LENGTH, GPU_ITEMS = 64, 32, 64
LONE_LENGTH = 8  # so short that a processor overlaps successive steps over a tile


def staging(hardware: Hardware, dtype: DType) -> Staging:
    if hardware.family == "gpu":
        return Staging(1, group_size(hardware, GPU_ITEMS), GPU_LENGTH, True)
    lanes = cpu_lanes(hardware, dtype) * CPU_CHAINS // (2 if dtype.kind == "c" else 1)
    return Staging(lanes if hardware.is_native else min(lanes, SPIRV_LANES), 1, CPU_LENGTH, True)


def lone_staging(hardware: Hardware, dtype: DType) -> Staging:
    """For too few strands to fill a CPU's lanes."""
    if hardware.family == "gpu":
        return staging(hardware, dtype)
    return Staging(1, 1, LONE_LENGTH, True)
