"""Smoothing and differentiation by polynomials."""

from typing import Any

import numpy as np

from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._call.recording import warn
from syclten._core.buffers import Array
from syclten._ops.correlate.local_fits import LocalFits, fit_table
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy.signal_arguments import result_dtype, samples

MODES = ("interp", "mirror", "constant", "nearest", "wrap")
LARGEST_FIT = 2**26  # entries of its matrix


@public
def savgol_filter(
    x: Operand,
    window_length: int,
    polyorder: int,
    deriv: int = 0,
    delta: float = 1.0,
    axis: int = -1,
    mode: str = "interp",
    cval: float = 0.0,
    *,
    dtype: Any = None,
) -> Array:
    """Fit a polynomial to each window by least squares, and take its value at the centre.

    Parameters
    ----------
    x : array_like
        Real samples.
    window_length, polyorder : int
        The samples in a window, and the polynomial's lesser degree.
    deriv : int
        Take this derivative instead.
    delta : float
        The distance between samples, for a derivative.
    axis : int
        That of time.
    mode : {"interp", "mirror", "constant", "nearest", "wrap"}
        "interp" lets the first and the last window's fits go on to the ends.
        The rest are as in ndimage.
    cval : float
        The constant.
    dtype : dtype, optional
        Of the result. By default float32 for float32, and otherwise float64. Sums are in float64.

    Examples
    --------
    >>> signal.savgol_filter(np.arange(1, 7) ** 2, 5, 2, deriv=1).round(9)
    array([ 2.,  4.,  6.,  8., 10., 12.])
    """
    if not isinstance(mode, str) or mode not in MODES:
        raise ValueError(f"mode must be one of {', '.join(map(repr, MODES))}, not {mode!r}")
    x, axis = samples(x, axis)
    window, degree = (
        read.integer(window_length, "window_length"),
        read.integer(polyorder, "polyorder"),
    )
    derivative = read.integer(deriv, "deriv")
    if not 0 <= degree < window:
        raise ValueError(
            f"polyorder must be from 0 to less than window_length, {window}, not {degree}"
        )
    if derivative < 0:
        raise ValueError(f"deriv cannot be negative: {derivative}")
    if mode == "interp" and window > x.shape[axis]:
        raise ValueError(
            f"in mode 'interp', window_length cannot exceed x's {x.shape[axis]} samples"
        )
    if window * (degree + 1) ** 2 > LARGEST_FIT * 16 or window * (degree + 1) > LARGEST_FIT:
        raise ValueError(f"a fit of degree {degree} to {window} samples is too large to design")
    spacing = float(read.number(delta, "delta")) if derivative else 1.0
    if not spacing:
        raise ZeroDivisionError("delta cannot be zero for a derivative")
    if x.dtype.kind == "c":
        warn("savgol_filter drops the imaginary part", np.exceptions.ComplexWarning)
    dtype, _ = result_dtype(np.dtype("f4" if x.dtype.char == "f" else "f8"), dtype, x)
    call = begin(None, x=x, table=fit_table(window, degree, min(derivative, degree + 1), spacing))
    boundary = None if mode == "interp" else read.MODES[mode]
    return call.run(LocalFits(axis, dtype, boundary, float(read.number(cval, "cval"))))
