"""Filters that multiply a spectrum. The transforms there and back are the caller's."""

from typing import Any

import numpy as np

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy import spectra
from syclten._scipy.filter_arguments import Floats


@public
def fourier_gaussian(
    input: Operand, sigma: Floats, n: int = -1, axis: int = -1, output: Any = None
) -> Array:
    """Multiply a spectrum by that of a Gaussian.

    Parameters
    ----------
    input : array_like
        The spectrum, as `numpy.fft.fftn` or `rfftn` gives it.
    sigma : float or sequence of floats
        For all the axes, or for each.
    n, axis : int
        After a real transform, the length of the data along its axis, and that axis.
    output : array or dtype, optional
        float32, float64, complex64 or complex128.

    Examples
    --------
    >>> ndimage.fourier_gaussian(np.ones(4), 0.5).round(2)
    array([1.  , 0.73, 0.29, 0.73])
    """

    def bell(cycles: spectra.Table) -> spectra.Table:
        return np.exp(-2 * np.square(np.pi * cycles))

    return spectra.multiply(input, "sigma", sigma, n, axis, output, bell, spectra.product)


@public
def fourier_uniform(
    input: Operand, size: Floats, n: int = -1, axis: int = -1, output: Any = None
) -> Array:
    """Multiply a spectrum by that of a box.

    Parameters
    ----------
    size : float or sequence of floats
        The box's sides.
    input, n, axis, output
        As in `fourier_gaussian`.

    Examples
    --------
    >>> ndimage.fourier_uniform(np.ones(4), 1).round(2)
    array([1.  , 0.9 , 0.64, 0.9 ])
    """
    return spectra.multiply(input, "size", size, n, axis, output, np.sinc, spectra.product)


@public
def fourier_ellipsoid(
    input: Operand, size: Floats, n: int = -1, axis: int = -1, output: Any = None
) -> Array:
    """Multiply a spectrum of one, two or three dimensions by that of an ellipsoid.

    Parameters
    ----------
    size : float or sequence of floats
        The ellipsoid's diameters.
    input, n, axis, output
        As in `fourier_gaussian`.

    Examples
    --------
    >>> ndimage.fourier_ellipsoid(np.ones((2, 2)), 1).round(2)
    array([[1.  , 0.72],
           [0.72, 0.5 ]])
    """
    (input,) = read.arrays(input=input)
    if input.ndim > 3:
        raise NotImplementedError(f"input must have 1, 2 or 3 dimensions, not {input.ndim}")

    def squares(cycles: spectra.Table) -> spectra.Table:
        return np.square(np.pi * cycles)

    return spectra.multiply(input, "size", size, n, axis, output, squares, spectra.ellipsoid)


@public
def fourier_shift(
    input: Operand, shift: Floats, n: int = -1, axis: int = -1, output: Any = None
) -> Array:
    """Multiply a spectrum by that of a shift.

    Parameters
    ----------
    shift : float or sequence of floats
        In elements, for all the axes or for each.
    input, n, axis, output
        As in `fourier_gaussian`, but the result is complex.

    Examples
    --------
    >>> np.fft.ifft(ndimage.fourier_shift(np.fft.fft([1, 2, 3, 4]), 1)).real.round()
    array([4., 1., 2., 3.])
    """

    def turn(cycles: spectra.Table) -> spectra.Table:
        return np.exp(-2j * np.pi * cycles)

    return spectra.multiply(input, "shift", shift, n, axis, output, turn, spectra.product)
