"""The analytic signal."""

from typing import Any

import numpy as np

from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.correlate.fourier.analytic import AnalyticSignal
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy.signal_arguments import floating, result_dtype, samples


@public
def hilbert(x: Operand, N: int | None = None, axis: int = -1, *, dtype: Any = None) -> Array:
    """`x` plus `1j` times its Hilbert transform, through the array library's FFT.

    Its magnitude is the envelope, and its angle the phase.

    Parameters
    ----------
    x : array_like
        Real samples.
    N : int, optional
        The length to which `x` is first cut, or padded with zeros.
    axis : int
        That of time.
    dtype : complex dtype, optional
        Of the arithmetic and the result. By default complex64 for float32 and float16, and
        otherwise complex128.

    Examples
    --------
    >>> abs(signal.hilbert([3, 0, -3, 0]))
    array([3., 3., 3., 3.])
    """
    x, axis = samples(x, axis)
    if x.dtype.kind == "c":
        raise ValueError(f"x must be real, not {x.dtype}")
    length = x.shape[axis] if N is None else read.integer(N, "N")
    if length <= 0:
        raise ValueError(f"N, which is x's length by default, must be positive, not {length}")
    dtype, _ = result_dtype(np.result_type(floating(x.dtype), np.complex64), dtype, x)
    return begin(None, x=x).run(AnalyticSignal(axis, length, dtype))
