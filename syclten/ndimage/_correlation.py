"""Weighted sums with the caller's own weights."""

from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy import neighbourhoods
from syclten._scipy.filtering import apply


@public
def correlate(
    input: Operand,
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
    input, weights = read.arrays(input=input, weights=weights)
    filter = neighbourhoods.block(input.ndim, weights.shape, axes, mode, origin, flips=False)
    return apply(filter, input, output, cval, weights, promotes=True)


@public
def convolve(
    input: Operand,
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
    input, weights = read.arrays(input=input, weights=weights)
    filter = neighbourhoods.block(input.ndim, weights.shape, axes, mode, origin, flips=True)
    return apply(filter, input, output, cval, weights, promotes=True)


@public
def correlate1d(
    input: Operand,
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
    input, weights = read.arrays(input=input, weights=weights)
    filter = neighbourhoods.line(input.ndim, weights.shape, axis, mode, origin, flips=False)
    return apply(filter, input, output, cval, weights, promotes=True)


@public
def convolve1d(
    input: Operand,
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
    input, weights = read.arrays(input=input, weights=weights)
    filter = neighbourhoods.line(input.ndim, weights.shape, axis, mode, origin, flips=True)
    return apply(filter, input, output, cval, weights, promotes=True)
