"""Fast tensor operations for dpnp arrays, with NumPy's and SciPy's meaning."""

from syclten import ndimage, signal
from syclten._arrays.placement import devices
from syclten._ops.contract import api as _contraction
from syclten._ops.correlate import api as _convolution
from syclten._ops.patches import api as _patches
from syclten._ops.reduce import api as _reductions
from syclten._ops.reduce import moments as _moments
from syclten._ops.reduce import positions as _positions
from syclten._ops.scan import api as _scans
from syclten._public import public as _public
from syclten._runtimes.sycl.discovery import announce_cpu_driver as _announce_cpu_driver
from syclten._tensor import LazyTensor, lazy

contract = _public(_contraction.contract)
matmul = _public(_contraction.matmul)
tensordot = _public(_contraction.tensordot)

convolve = _public(_convolution.convolve)
correlate = _public(_convolution.correlate)

extract_patches = _public(_patches.extract_patches)
fold_patches = _public(_patches.fold_patches)

all = _public(_reductions.all)
any = _public(_reductions.any)
max = _public(_reductions.max)
min = _public(_reductions.min)
prod = _public(_reductions.prod)
reduce = _public(_reductions.reduce)
sum = _public(_reductions.sum)

mean = _public(_moments.mean)
std = _public(_moments.std)
var = _public(_moments.var)

argmax = _public(_positions.argmax)
argmin = _public(_positions.argmin)

cumprod = _public(_scans.cumprod)
cumsum = _public(_scans.cumsum)
cumulative_prod = _public(_scans.cumulative_prod)
cumulative_sum = _public(_scans.cumulative_sum)
linear_recurrence = _public(_scans.linear_recurrence)
scan = _public(_scans.scan)

__all__ = [
    "LazyTensor",
    "all",
    "any",
    "argmax",
    "argmin",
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
    "std",
    "sum",
    "tensordot",
    "var",
]
__version__ = "0.1.0"


def dask_setup(worker: object) -> None:
    """What ``dask worker --preload syclten`` runs, so that the worker can send dpnp chunks."""
    from syclten._dask import dpnp_chunks

    dpnp_chunks.register()


_announce_cpu_driver()
