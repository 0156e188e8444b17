"""Fast tensor operations for dpnp arrays, with NumPy's and SciPy's meaning."""

from syclten import ndimage, signal
from syclten._arrays.placement import devices
from syclten._dask.entry import accepts_dask as _accepts_dask
from syclten._lazy.tensor import LazyTensor, lazy
from syclten._ops.contract import api as _contraction
from syclten._ops.correlate import api as _convolution
from syclten._ops.patches.api import extract_patches, fold_patches
from syclten._ops.reduce import api as _reductions
from syclten._ops.scan import api as _scans
from syclten._runtimes.sycl.discovery import announce_cpu_driver as _announce_cpu_driver

contract = _accepts_dask(_contraction.contract)
matmul = _accepts_dask(_contraction.matmul)
tensordot = _accepts_dask(_contraction.tensordot)

convolve = _accepts_dask(_convolution.convolve)
correlate = _accepts_dask(_convolution.correlate)

max = _accepts_dask(_reductions.max)
mean = _accepts_dask(_reductions.mean)
min = _accepts_dask(_reductions.min)
prod = _accepts_dask(_reductions.prod)
reduce = _accepts_dask(_reductions.reduce)
sum = _accepts_dask(_reductions.sum)

cumprod = _accepts_dask(_scans.cumprod)
cumsum = _accepts_dask(_scans.cumsum)
cumulative_prod = _accepts_dask(_scans.cumulative_prod)
cumulative_sum = _accepts_dask(_scans.cumulative_sum)
linear_recurrence = _accepts_dask(_scans.linear_recurrence)
scan = _accepts_dask(_scans.scan)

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
    "ndimage",
    "prod",
    "reduce",
    "scan",
    "signal",
    "sum",
    "tensordot",
]
__version__ = "0.1.0"


def dask_setup(worker: object) -> None:
    """What ``dask worker --preload syclten`` runs, so that the worker can send dpnp chunks."""
    from syclten._dask import dpnp_chunks

    dpnp_chunks.register()


_announce_cpu_driver()
