"""Convolution and correlation, directly or through the FFT."""

import time
from typing import Any

from syclten._call.call import Deferred
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy.convolutions import automatic_method, by_method, in_2d, through_fft


@public
def convolve(in1: Operand, in2: Operand, mode: str = "full", method: str = "auto") -> Array:
    """Convolve two arrays along all their axes, as `scipy.signal.convolve`.

    Parameters
    ----------
    in1, in2 : array_like
        Of the same rank.
    mode : {"full", "valid", "same"}
        Every overlap; only those where one array covers the other; or the middle of "full", in
        the shape of `in1`.
    method : {"auto", "direct", "fft"}
        "auto" takes the FFT where it is faster, but never for integers, for non-finite data, or
        where a few huge values would swamp the outputs far from them.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.convolve([1, 2, 3], [1, 1, 0, -1], "same")
    array([3, 5, 2])
    """
    return by_method(in1, in2, True, mode, method)


@public
def correlate(in1: Operand, in2: Operand, mode: str = "full", method: str = "auto") -> Array:
    """Correlate two arrays along all their axes, as `scipy.signal.correlate`.

    Parameters
    ----------
    in1, in2, mode, method
        As in `convolve`. `in2` is conjugated, and not flipped.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.correlate([1, 2, 3], [1, 10])
    array([10, 21, 32,  3])
    """
    return by_method(in1, in2, False, mode, method)


@public
def convolve2d(
    in1: Operand, in2: Operand, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0
) -> Array:
    """Convolve two 2-D arrays by the direct sum, as `scipy.signal.convolve2d`.

    Parameters
    ----------
    in1, in2, mode
        As in `convolve`.
    boundary : {"fill", "wrap", "symm"}
        Past the edge of `in1` lies `fillvalue`, its opposite side, or its mirror image.
    fillvalue : scalar
        It takes the result's dtype.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.convolve2d([[1, 2, 4]], [[1, -1]], "same", boundary="wrap")
    array([[-3,  1,  2]])
    """
    return in_2d(in1, in2, True, mode, boundary, fillvalue)


@public
def correlate2d(
    in1: Operand, in2: Operand, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0
) -> Array:
    """Correlate two 2-D arrays by the direct sum, as `scipy.signal.correlate2d`.

    Parameters
    ----------
    in1, in2, mode, boundary, fillvalue
        As in `convolve2d`. In "same", an even `in2` is centred one step later than by `correlate`.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.correlate2d([[1, 2, 3]], [[1, 10]], "same", fillvalue=5)
    array([[21, 32, 53]])
    """
    return in_2d(in1, in2, False, mode, boundary, fillvalue)


@public
def fftconvolve(in1: Operand, in2: Operand, mode: str = "full", axes: Ints | None = None) -> Array:
    """Convolve two arrays through the FFT, as `scipy.signal.fftconvolve`.

    Parameters
    ----------
    in1, in2, mode
        As in `convolve`.
    axes : int or sequence of ints, optional
        Those to convolve along; by default, all. Along the others the arrays broadcast.

    Returns
    -------
    array
        On the device of the operands. Integers count as float64, and float16 as float32.

    Examples
    --------
    >>> signal.fftconvolve([[1, 2, 3]], [[1, 1], [1, 2]], axes=1).round(6)
    array([[1., 3., 5., 3.],
           [1., 4., 7., 6.]])
    """
    return through_fft(in1, in2, mode, axes)


@public
def oaconvolve(in1: Operand, in2: Operand, mode: str = "full", axes: Ints | None = None) -> Array:
    """Convolve a long array with a shorter one in blocks, as `scipy.signal.oaconvolve`.

    This is `fftconvolve`, which also works in blocks wherever that is faster.

    Parameters
    ----------
    in1, in2, mode, axes
        As in `fftconvolve`.

    Returns
    -------
    array
        As from `fftconvolve`.

    Examples
    --------
    >>> signal.oaconvolve(np.arange(1, 1001), [1, 1], "valid")[:3].round(6)
    array([3., 5., 7.])
    """
    return through_fft(in1, in2, mode, axes)


@public
def choose_conv_method(
    in1: Operand, in2: Operand, mode: str = "full", measure: bool = False
) -> str | tuple[str, dict[str, float]]:
    """The method that `convolve` takes by default, as `scipy.signal.choose_conv_method`.

    Parameters
    ----------
    in1, in2, mode
        As in `convolve`.
    measure : bool
        Time both methods, and name the faster whatever the data.

    Returns
    -------
    method : {"direct", "fft"}
    times : dict
        Only with `measure`: the seconds that each method takes.

    Examples
    --------
    >>> signal.choose_conv_method(np.ones(1000), np.ones(5))
    'direct'
    >>> signal.choose_conv_method(np.ones(200_000), np.ones(100_000))
    'fft'
    """
    if not measure:
        return automatic_method(in1, in2, mode)
    if isinstance(in1, Deferred) or isinstance(in2, Deferred):
        raise TypeError("measure=True needs arrays that have been computed")
    times = {method: _seconds(in1, in2, mode, method) for method in ("fft", "direct")}
    return min(times, key=times.__getitem__), times


def _seconds(in1: Any, in2: Any, mode: str, method: str) -> float:
    """The best of a few calls. The first may have to compile, so there are at least two."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times[1:]) < 0.05):
        began = time.perf_counter()
        result = convolve(in1, in2, mode, method)
        if result.size:
            result[(0,) * result.ndim].item()  # waits for the device
        times.append(time.perf_counter() - began)
    return min(times)
