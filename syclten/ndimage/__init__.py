"""scipy.ndimage's filters, for dpnp, CuPy and NumPy arrays.

Every argument means what it does in SciPy. Those that the filters share are described under
`correlate`, and docs/ndimage.md lists the deliberate differences.
"""

import typing as _typing

from syclten._scipy.missing import missing as _missing
from syclten.ndimage._correlation import convolve, convolve1d, correlate, correlate1d
from syclten.ndimage._derivatives import (
    gaussian_gradient_magnitude,
    gaussian_laplace,
    laplace,
    prewitt,
    sobel,
)
from syclten.ndimage._extremes import (
    maximum_filter,
    maximum_filter1d,
    minimum_filter,
    minimum_filter1d,
)
from syclten.ndimage._smoothing import (
    gaussian_filter,
    gaussian_filter1d,
    uniform_filter,
    uniform_filter1d,
)

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "maximum_filter",
    "maximum_filter1d",
    "minimum_filter",
    "minimum_filter1d",
    "prewitt",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]


def __dir__() -> list[str]:
    return list(__all__)


if not _typing.TYPE_CHECKING:  # type checkers should still reject the names that are missing

    def __getattr__(name):
        _missing(__name__, name, __all__)
