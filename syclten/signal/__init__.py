"""The convolutions and medians of `scipy.signal`, for dpnp, CuPy and NumPy arrays."""

import typing as _typing

from syclten._scipy.missing import missing as _missing
from syclten.signal._convolution import (
    choose_conv_method,
    convolve,
    convolve2d,
    correlate,
    correlate2d,
    fftconvolve,
    oaconvolve,
)
from syclten.signal._medians import medfilt, medfilt2d, order_filter

__all__ = [
    "choose_conv_method",
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "fftconvolve",
    "medfilt",
    "medfilt2d",
    "oaconvolve",
    "order_filter",
]


def __dir__() -> list[str]:
    return list(__all__)


if not _typing.TYPE_CHECKING:  # type checkers should still reject the names that are missing

    def __getattr__(name):
        _missing(__name__, name, __all__)
