"""Edge detectors and Laplacians."""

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
def sobel(
    input: Operand, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Array:
    """The central difference along `axis`, smoothed by 1, 2, 1 along every other axis.

    Parameters
    ----------
    axis : int
        The direction of the difference.
    mode : str or sequence of strs
        As in `correlate`, for each axis of `input`.
    input, output, cval
        As in `correlate`. For unsigned data, ask for a signed `output`, or negative slopes wrap.

    Examples
    --------
    >>> ndimage.sobel([[0, 0, 1, 1], [0, 0, 1, 1]])
    array([[0, 4, 4, 0],
           [0, 4, 4, 0]])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.edge_detector(input.ndim, "sobel", axis, mode)
    return apply(filter, input, output, cval)


@public
def prewitt(
    input: Operand, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Array:
    """The central difference along `axis`, smoothed by 1, 1, 1 along every other axis.

    Parameters
    ----------
    input, axis, output, mode, cval
        As in `sobel`.

    Examples
    --------
    >>> ndimage.prewitt([[0, 0, 1, 1], [0, 0, 1, 1]])
    array([[0, 3, 3, 0],
           [0, 3, 3, 0]])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.edge_detector(input.ndim, "prewitt", axis, mode)
    return apply(filter, input, output, cval)


@public
def laplace(
    input: Operand,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The sum of the second differences along `axes`.

    Parameters
    ----------
    mode : str or sequence of strs
        As in `correlate`, for each of `axes`.
    input, output, cval, axes
        As in `correlate`.

    Examples
    --------
    >>> ndimage.laplace([[0, 0, 0], [0, 1, 0], [0, 0, 0]])
    array([[ 0,  1,  0],
           [ 1, -4,  1],
           [ 0,  1,  0]])
    """
    (input,) = read.arrays(input=input)
    return apply(neighbourhoods.laplacian(input.ndim, axes, mode), input, output, cval)


@public
def gaussian_laplace(
    input: Operand,
    sigma: Floats,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
    truncate: float = 4.0,
    radius: Ints | None = None,
) -> Array:
    """The sum of the second Gaussian derivatives along `axes`.

    Parameters
    ----------
    mode : str or sequence of strs
        One for each derivative, which uses it along every axis.
    radius : int or sequence of ints, optional
        One for each axis of `input`.
    input, sigma, output, cval, axes, truncate
        As in `gaussian_filter`.

    Examples
    --------
    >>> ndimage.gaussian_laplace([0.0, 0.0, 1.0, 0.0, 0.0], 1).round(1)
    array([ 0.2,  0. , -0.4,  0. ,  0.2])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.gaussian_derivatives(
        "sum", input.ndim, sigma, axes, mode, truncate, radius
    )
    return apply(filter, input, output, cval)


@public
def gaussian_gradient_magnitude(
    input: Operand,
    sigma: Floats,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
    truncate: float = 4.0,
    radius: Ints | None = None,
) -> Array:
    """The root of the sum of the squared Gaussian derivatives along `axes`.

    Parameters
    ----------
    sigma : float or sequence of floats
        One for each axis of `input`: as in SciPy, those outside `axes` are smoothed too.
    input, output, mode, cval, axes, truncate, radius
        As in `gaussian_laplace`. The squares of an integer `output` wrap.

    Examples
    --------
    >>> ndimage.gaussian_gradient_magnitude([1.0, 1.0, 0.0, 0.0], 1).round(2)
    array([0.11, 0.36, 0.36, 0.11])
    """
    (input,) = read.arrays(input=input)
    filter = neighbourhoods.gaussian_derivatives(
        "magnitude", input.ndim, sigma, axes, mode, truncate, radius
    )
    return apply(filter, input, output, cval)
