"""`scipy.signal`'s convolutions, filters and changes of rate, for dpnp, CuPy and NumPy arrays."""

import typing as _typing

from syclten._scipy.namespaces import finder as _finder

if _typing.TYPE_CHECKING:
    from syclten.signal._analytic import hilbert
    from syclten.signal._convolution import (
        choose_conv_method,
        convolve,
        convolve2d,
        correlate,
        correlate2d,
        fftconvolve,
        oaconvolve,
    )
    from syclten.signal._local_fits import savgol_filter
    from syclten.signal._medians import medfilt, medfilt2d, order_filter
    from syclten.signal._rates import decimate, resample_poly, upfirdn
    from syclten.signal._recursive import (
        filtfilt,
        lfilter,
        lfilter_zi,
        sosfilt,
        sosfilt_zi,
        sosfiltfilt,
    )

__all__ = [
    "choose_conv_method",
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "decimate",
    "fftconvolve",
    "filtfilt",
    "hilbert",
    "lfilter",
    "lfilter_zi",
    "medfilt",
    "medfilt2d",
    "oaconvolve",
    "order_filter",
    "resample_poly",
    "savgol_filter",
    "sosfilt",
    "sosfilt_zi",
    "sosfiltfilt",
    "upfirdn",
]


def __dir__() -> list[str]:
    return list(__all__)


if not _typing.TYPE_CHECKING:  # type checkers should still reject the names that are missing
    __getattr__ = _finder(
        __name__, __all__, "recursive rates convolution medians analytic local_fits"
    )
