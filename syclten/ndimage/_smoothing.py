"""Gaussian and box means."""

from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy import neighbourhoods
from syclten._scipy.filter_arguments import Floats, Modes
from syclten._scipy.filtering import apply


@public
def gaussian_filter(
    input: Operand,
    sigma: Floats,
    order: Ints = 0,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Ints | None = None,
    axes: Ints | None = None,
) -> Array:
    """Smooth with a Gaussian, or take a smoothed derivative, along one axis after another.

    Each pass pads with `cval` anew, and an integer result is truncated after each.

    Parameters
    ----------
    sigma : float or sequence of floats
        The standard deviation along each of `axes`. Where it is 0, the axis is left alone.
    order : int or sequence of ints
        Which derivative to take along each.
    mode : str or sequence of strs
        As in `correlate`, for each.
    truncate : float
        The weights end this many standard deviations from the centre.
    radius : int or sequence of ints, optional
        They end this many elements from it, whatever `truncate` says.
    input, output, cval, axes
        As in `correlate`.

    Examples
    --------
    >>> ndimage.gaussian_filter([[0, 0, 0, 100, 0, 0, 0]], sigma=(0, 1))
    array([[ 0,  5, 24, 39, 24,  5,  0]])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.gaussian(input.ndim, sigma, axes, order, mode, truncate, radius)
    return apply(filter, input, output, cval)


@public
def gaussian_filter1d(
    input: Operand,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """`gaussian_filter` along one axis.

    Parameters
    ----------
    axis : int
        The axis to filter.
    input, sigma, order, output, mode, cval, truncate, radius
        As in `gaussian_filter`, with one value each. `sigma` cannot be 0.

    Examples
    --------
    >>> ndimage.gaussian_filter1d([0.0, 0.0, 1.0, 1.0], 1, order=1).round(2)
    array([0.11, 0.36, 0.36, 0.11])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.gaussian_line(input.ndim, sigma, axis, order, mode, truncate, radius)
    return apply(filter, input, output, cval, promotes=True)


@public
def uniform_filter(
    input: Operand,
    size: Ints = 3,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The mean over a box, along one axis after another. A NaN reaches only its own windows.

    Parameters
    ----------
    size : int or sequence of ints
        The side of the box along each of `axes`.
    mode : str or sequence of strs
        As in `correlate`, for each.
    input, output, cval, origin, axes
        As in `correlate`.

    Examples
    --------
    >>> ndimage.uniform_filter([3.0, 0.0, 0.0, 0.0, np.nan, 0.0, 0.0, 6.0])
    array([ 2.,  1.,  0., nan, nan, nan,  2.,  4.])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.box("mean", input.ndim, size, axes, mode, origin)
    return apply(filter, input, output, cval, promotes=True)


@public
def uniform_filter1d(
    input: Operand,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """The moving average along one axis.

    Parameters
    ----------
    size : int
        The length of the window.
    input, axis, output, mode, cval, origin
        As in `correlate1d`.

    Examples
    --------
    >>> ndimage.uniform_filter1d([2.0, 4.0, 8.0], 2, mode="wrap")
    array([5., 3., 6.])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.box_line("mean", input.ndim, size, axis, mode, origin)
    return apply(filter, input, output, cval, promotes=True)
