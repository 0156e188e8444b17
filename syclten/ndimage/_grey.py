"""Grey morphology."""

from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy.filter_arguments import Modes
from syclten._scipy.grey_morphology import transform


@public
def grey_erosion(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The least in each neighbourhood of the values less the structure's heights.

    Parameters
    ----------
    structure : array_like, optional
        A height for each element of the footprint, which is a full box of its shape unless given.
        It is not a footprint: a structure of ones subtracts 1. Integers wrap.
    input, size, footprint, output, mode, cval, origin, axes
        As in `minimum_filter`.

    Examples
    --------
    >>> ndimage.grey_erosion([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([1, 1, 2, 3, 0, 0, 0, 5])
    """
    return transform("erosion", input, size, footprint, structure, output, mode, cval, origin, axes)


@public
def grey_dilation(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The greatest of the values plus the structure's heights, in a mirrored neighbourhood.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`.

    Examples
    --------
    >>> ndimage.grey_dilation([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([2, 9, 9, 9, 4, 5, 6, 6])
    """
    return transform(
        "dilation", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@public
def grey_opening(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """An erosion and then a dilation, which removes peaks narrower than the structure.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`.

    Examples
    --------
    >>> ndimage.grey_opening([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([1, 2, 3, 3, 3, 0, 5, 5])
    """
    return transform("opening", input, size, footprint, structure, output, mode, cval, origin, axes)


@public
def grey_closing(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """A dilation and then an erosion, which fills pits narrower than the structure.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`.

    Examples
    --------
    >>> ndimage.grey_closing([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([2, 2, 9, 4, 4, 4, 5, 6])
    """
    return transform("closing", input, size, footprint, structure, output, mode, cval, origin, axes)


@public
def white_tophat(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The input less its opening: the narrow peaks, without their background.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`.

    Examples
    --------
    >>> ndimage.white_tophat([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([0, 0, 6, 0, 1, 0, 0, 1])
    """
    return transform("white", input, size, footprint, structure, output, mode, cval, origin, axes)


@public
def black_tophat(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The closing less the input: the depth of the narrow pits.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`.

    Examples
    --------
    >>> ndimage.black_tophat([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([1, 0, 0, 1, 0, 4, 0, 0])
    """
    return transform("black", input, size, footprint, structure, output, mode, cval, origin, axes)


@public
def morphological_gradient(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The dilation less the erosion.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`. A dtype as `output` has no effect.

    Examples
    --------
    >>> ndimage.morphological_gradient([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([1, 8, 7, 6, 4, 5, 6, 1])
    """
    return transform(
        "gradient", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@public
def morphological_laplace(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The dilation plus the erosion, less twice the input.

    Parameters
    ----------
    input, size, footprint, structure, output, mode, cval, origin, axes
        As in `grey_erosion`. A dtype as `output` has no effect.

    Examples
    --------
    >>> ndimage.morphological_laplace([1, 2, 9, 3, 4, 0, 5, 6], 3)
    array([ 1,  6, -7,  6, -4,  5, -4, -1])
    """
    return transform("laplace", input, size, footprint, structure, output, mode, cval, origin, axes)
