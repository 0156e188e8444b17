"""The names at the top of the package, which imports this when one is first asked for."""

from syclten._arrays.placement import devices as devices
from syclten._ops.contract import api as _contraction
from syclten._ops.correlate import api as _convolution
from syclten._ops.einsum import api as _einsum
from syclten._ops.layer import api as _layers
from syclten._ops.patches import api as _patches
from syclten._ops.reduce import api as _reductions
from syclten._ops.reduce import moments as _moments
from syclten._ops.reduce import positions as _positions
from syclten._ops.scan import api as _scans
from syclten._ops.stencil import api as _stencils
from syclten._public import public as _public
from syclten._tensor import LazyTensor as LazyTensor
from syclten._tensor import evaluate as evaluate
from syclten._tensor import lazy as lazy

contract = _public(_contraction.contract)
einsum = _public(_einsum.einsum)
matmul = _public(_contraction.matmul)
tensordot = _public(_contraction.tensordot)

conv = _public(_layers.conv)
convolve = _public(_convolution.convolve)
correlate = _public(_convolution.correlate)

stencil = _public(_stencils.stencil)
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
