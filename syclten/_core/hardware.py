"""What schedules need to know about a device."""

from typing import Literal, NamedTuple

Family = Literal["cpu", "gpu"]


class Hardware(NamedTuple):
    family: Family
    """Which family of schedules runs here."""
    is_cpu: bool
    compute_units: int
    max_items: int
    """Work-items that one group may hold."""
    local_bytes: int
    """Local memory that one group may use."""
    vector_bytes: int
    has_float64: bool
    has_tuned_blas: bool
    """Whether the array library's product comes from this device's own maker."""
    forced: bool = False
    """Whether SYCLTEN_SCHEDULE asks for the tuned kernels whatever the input's size."""
    has_atomic64: bool = True
    vector_registers: int = 16
    """Of a CPU: 32 with AVX-512 or NEON."""
    is_native: bool = False
    """Whether kernels are our own machine code, and the arrays and their library NumPy's."""
    is_intel_gpu: bool = False
    """Or a CPU that stands in for one. A work-item has 128 registers, half of NVIDIA's."""
    unit_items: int = 2048
    unit_groups: int = 32
    """The most work-items, and work-groups, that a GPU's compute unit holds at once."""
