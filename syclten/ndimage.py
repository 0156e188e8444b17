"""scipy.ndimage's filters, for dpnp, CuPy and NumPy arrays.

Every argument means what it does in SciPy. Those that the filters share are described under
`correlate`, and docs/ndimage.md lists the deliberate differences.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from syclten._core.buffers import Array
from syclten._dask.entry import deferred as _deferred
from syclten._ops.arguments import Ints
from syclten._scipy import filter_arguments as _read
from syclten._scipy import stencils as _stencils
from syclten._scipy.filtering import apply as _apply
from syclten._scipy.missing import missing as _missing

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

Modes = str | Sequence[str]
Floats = float | Sequence[float]


def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Replace each element by the weighted sum of its neighbourhood.

    Parameters
    ----------
    input : array_like
        The data.
    weights : array_like
        One dimension for each of `axes`. Complex weights are conjugated. A weight of zero is
        skipped, so that an inf or a NaN under it has no effect.
    output : array or dtype, optional
        Any writable view of `input`'s shape, which may be `input` itself; or the dtype of a new
        result. By default that is `input`'s. An integer result is truncated, and wraps.
    mode : {"reflect", "constant", "nearest", "mirror", "wrap"}
        What lies past the edge. ``"grid-mirror"``, ``"grid-constant"`` and ``"grid-wrap"`` mean
        the first, the second and the last.
    cval : scalar
        The constant of that mode.
    origin : int or sequence of ints
        Along each of `axes`, the tap at ``size // 2 + origin`` lies on the element computed.
    axes : int or sequence of ints, optional
        The axes to filter; by default, all.

    Returns
    -------
    array
        On the device of the operands, with `input`'s shape and memory order; or `output`.

    Examples
    --------
    >>> ndimage.correlate([[1, 2, 3], [4, 5, 6]], [[1, 0], [0, 10]], mode="constant")
    array([[10, 20, 30],
           [40, 51, 62]])
    """
    input, weights = _read.arrays(input=_deferred(input), weights=weights)
    filter = _stencils.block(input.ndim, weights.shape, axes, mode, origin, flips=False)
    return _apply(filter, input, output, cval, weights, promotes=True)


def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Convolve with `weights`: they are flipped about their centre, and not conjugated.

    Parameters
    ----------
    input, weights, output, mode, cval, origin, axes
        As in `correlate`.

    Examples
    --------
    >>> ndimage.convolve([[0, 0, 0], [0, 1, 0]], [[1, 2, 3]])
    array([[0, 0, 0],
           [1, 2, 3]])
    """
    input, weights = _read.arrays(input=_deferred(input), weights=weights)
    filter = _stencils.block(input.ndim, weights.shape, axes, mode, origin, flips=True)
    return _apply(filter, input, output, cval, weights, promotes=True)


def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Correlate every line along one axis with `weights`.

    Parameters
    ----------
    weights : array_like
        One-dimensional. Unlike in `correlate`, a zero is multiplied like any other weight.
    axis : int
        The axis to filter.
    input, output, mode, cval, origin
        As in `correlate`.

    Examples
    --------
    >>> ndimage.correlate1d([1, 4, 9, 16], [-1, 1], mode="nearest")
    array([0, 3, 5, 7])
    """
    input, weights = _read.arrays(input=_deferred(input), weights=weights)
    filter = _stencils.line(input.ndim, weights.shape, axis, mode, origin, flips=False)
    return _apply(filter, input, output, cval, weights, promotes=True)


def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Convolve every line along one axis with `weights`.

    Parameters
    ----------
    input, weights, axis, output, mode, cval, origin
        As in `correlate1d`.

    Examples
    --------
    >>> ndimage.convolve1d([0, 0, 1, 0, 0], [1, 2, 3])
    array([0, 1, 2, 3, 0])
    """
    input, weights = _read.arrays(input=_deferred(input), weights=weights)
    filter = _stencils.line(input.ndim, weights.shape, axis, mode, origin, flips=True)
    return _apply(filter, input, output, cval, weights, promotes=True)


def gaussian_filter(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.gaussian(input.ndim, sigma, axes, order, mode, truncate, radius)
    return _apply(filter, input, output, cval)


def gaussian_filter1d(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.gaussian_line(input.ndim, sigma, axis, order, mode, truncate, radius)
    return _apply(filter, input, output, cval, promotes=True)


def uniform_filter(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.box("mean", input.ndim, size, axes, mode, origin)
    return _apply(filter, input, output, cval, promotes=True)


def uniform_filter1d(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.box_line("mean", input.ndim, size, axis, mode, origin)
    return _apply(filter, input, output, cval, promotes=True)


def minimum_filter(
    input: Any,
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
    input, footprint = _read.with_footprint(_deferred(input), size, footprint)
    filter = _stencils.extreme("minimum", input.ndim, size, footprint, axes, mode, origin)
    return _apply(filter, input, output, cval, footprint)


def minimum_filter1d(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.box_line("minimum", input.ndim, size, axis, mode, origin)
    return _apply(filter, input, output, cval)


def maximum_filter(
    input: Any,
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
    input, footprint = _read.with_footprint(_deferred(input), size, footprint)
    filter = _stencils.extreme("maximum", input.ndim, size, footprint, axes, mode, origin)
    return _apply(filter, input, output, cval, footprint)


def maximum_filter1d(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.box_line("maximum", input.ndim, size, axis, mode, origin)
    return _apply(filter, input, output, cval)


def sobel(
    input: Any, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.edge_detector(input.ndim, _stencils.SOBEL, axis, mode)
    return _apply(filter, input, output, cval)


def prewitt(
    input: Any, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.edge_detector(input.ndim, _stencils.PREWITT, axis, mode)
    return _apply(filter, input, output, cval)


def laplace(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    return _apply(_stencils.laplacian(input.ndim, axes, mode), input, output, cval)


def gaussian_laplace(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.gaussian_derivatives("sum", input.ndim, sigma, axes, mode, truncate, radius)
    return _apply(filter, input, output, cval)


def gaussian_gradient_magnitude(
    input: Any,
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
    (input,) = _read.arrays(input=_deferred(input))
    filter = _stencils.gaussian_derivatives(
        "magnitude", input.ndim, sigma, axes, mode, truncate, radius
    )
    return _apply(filter, input, output, cval)


if not TYPE_CHECKING:  # type checkers should still reject the names that are missing

    def __getattr__(name):
        _missing(__name__, name, __all__)
