"""Minimum and maximum filters."""

from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy import neighbourhoods
from syclten._scipy.filter_arguments import Modes
from syclten._scipy.filtering import apply


@public
def minimum_filter(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The least value in each neighbourhood; NaN if it holds one.

    Parameters
    ----------
    size : int or sequence of ints, optional
        The side of a box along each of `axes`.
    footprint : array_like, optional
        In place of `size`: true at the neighbours that count, with one dimension for each of
        `axes`. It is not flipped. If it is on a device, the call waits for its values.
    mode : str or sequence of strs
        As in `correlate`. A box takes one for each of `axes`.
    input, output, cval, origin, axes
        As in `correlate`. The data cannot be complex.

    Examples
    --------
    >>> ndimage.minimum_filter([[1, 2, 3], [4, 5, 9]], size=3)
    array([[1, 1, 2],
           [1, 1, 2]])
    """
    input, footprint = read.with_footprint(input, size, footprint)
    filter = neighbourhoods.extreme("minimum", input.ndim, size, footprint, axes, mode, origin)
    return apply(filter, input, output, cval, footprint)


@public
def minimum_filter1d(
    input: Operand,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """The moving minimum along one axis.

    Parameters
    ----------
    input, size, axis, output, mode, cval, origin
        As in `uniform_filter1d`. The data cannot be complex.

    Examples
    --------
    >>> ndimage.minimum_filter1d([3, 1, 4, 1, 5, 9], 3)
    array([1, 1, 1, 1, 1, 5])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.box_line("minimum", input.ndim, size, axis, mode, origin)
    return apply(filter, input, output, cval)


@public
def maximum_filter(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The greatest value in each neighbourhood; NaN if it holds one.

    Parameters
    ----------
    input, size, footprint, output, mode, cval, origin, axes
        As in `minimum_filter`.

    Examples
    --------
    >>> ndimage.maximum_filter([[1, 2, 3], [4, 5, 9]], size=3)
    array([[5, 9, 9],
           [5, 9, 9]])
    """
    input, footprint = read.with_footprint(input, size, footprint)
    filter = neighbourhoods.extreme("maximum", input.ndim, size, footprint, axes, mode, origin)
    return apply(filter, input, output, cval, footprint)


@public
def maximum_filter1d(
    input: Operand,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """The moving maximum along one axis.

    Parameters
    ----------
    input, size, axis, output, mode, cval, origin
        As in `uniform_filter1d`. The data cannot be complex.

    Examples
    --------
    >>> ndimage.maximum_filter1d([3, 1, 4, 1, 5, 9], 3)
    array([3, 4, 4, 5, 9, 9])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.box_line("maximum", input.ndim, size, axis, mode, origin)
    return apply(filter, input, output, cval)
