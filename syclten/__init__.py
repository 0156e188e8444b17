"""Fast tensor operations for dpnp arrays, with NumPy's and SciPy's meaning."""

from syclten._backends.placement import devices
from syclten._backends.sycl.discovery import announce_cpu_driver as _announce_cpu_driver
from syclten._lazy.tensor import LazyTensor, lazy
from syclten._ops.contraction import contract, matmul, tensordot
from syclten._ops.convolution import convolve, correlate
from syclten._ops.patches import extract_patches, fold_patches
from syclten._ops.reductions import max, mean, min, prod, reduce, sum
from syclten._ops.scans import (
    cumprod,
    cumsum,
    cumulative_prod,
    cumulative_sum,
    linear_recurrence,
    scan,
)

__all__ = [
    "LazyTensor",
    "contract",
    "convolve",
    "correlate",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "devices",
    "extract_patches",
    "fold_patches",
    "lazy",
    "linear_recurrence",
    "matmul",
    "max",
    "mean",
    "min",
    "prod",
    "reduce",
    "scan",
    "sum",
    "tensordot",
]
__version__ = "0.1.0"

_announce_cpu_driver()
