"""Binary morphology."""

from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy.binary_morphology import fill_holes, hit_or_miss, transform

EROSION, DILATION = False, True


@public
def binary_erosion(
    input: Operand,
    structure: Any = None,
    iterations: int = 1,
    mask: Operand = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """True where the structure lies wholly on true elements.

    Parameters
    ----------
    input : array_like
        Of any real dtype. All but 0 is true.
    structure : array_like, optional
        With one dimension for each of `axes`. By default, the centre and its nearest neighbours.
    iterations : int
        Below 1, until nothing changes. Then, and above 48, the call waits for its device.
    mask : array_like, optional
        Of the input's shape. Only elements where it is true may change.
    output : array, optional
        Of any real dtype. It may overlap the input. A new result is always bool.
    border_value : int
        What lies past the edges.
    origin, axes
        As in `correlate`.
    brute_force : bool
        It has no effect.

    Examples
    --------
    >>> ndimage.binary_erosion([0, 1, 1, 1, 0, 1, 0, 0, 0]).astype(int)
    array([0, 0, 1, 0, 0, 0, 0, 0, 0])
    """
    return transform(
        (EROSION,), input, structure, iterations, mask, output, border_value, origin, axes
    )


@public
def binary_dilation(
    input: Operand,
    structure: Any = None,
    iterations: int = 1,
    mask: Operand = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """True wherever the structure reaches from a true element.

    Parameters
    ----------
    input, structure, iterations, mask, output, border_value, origin, brute_force, axes
        As in `binary_erosion`.

    Examples
    --------
    >>> ndimage.binary_dilation([0, 1, 1, 1, 0, 1, 0, 0, 0]).astype(int)
    array([1, 1, 1, 1, 1, 1, 1, 0, 0])
    """
    return transform(
        (DILATION,), input, structure, iterations, mask, output, border_value, origin, axes
    )


@public
def binary_opening(
    input: Operand,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Ints = 0,
    mask: Operand = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Erosions and then as many dilations, which removes what the structure does not fit in.

    Parameters
    ----------
    input, structure, iterations, mask, output, border_value, origin, brute_force, axes
        As in `binary_erosion`.

    Examples
    --------
    >>> ndimage.binary_opening([0, 1, 1, 1, 0, 1, 0, 0, 0]).astype(int)
    array([0, 1, 1, 1, 0, 0, 0, 0, 0])
    """
    steps = EROSION, DILATION
    return transform(steps, input, structure, iterations, mask, output, border_value, origin, axes)


@public
def binary_closing(
    input: Operand,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Ints = 0,
    mask: Operand = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Dilations and then as many erosions, which closes gaps. The border erodes too.

    Parameters
    ----------
    input, structure, iterations, mask, output, border_value, origin, brute_force, axes
        As in `binary_erosion`.

    Examples
    --------
    >>> ndimage.binary_closing([0, 1, 1, 1, 0, 1, 0, 0, 0]).astype(int)
    array([0, 1, 1, 1, 1, 1, 0, 0, 0])
    """
    steps = DILATION, EROSION
    return transform(steps, input, structure, iterations, mask, output, border_value, origin, axes)


@public
def binary_hit_or_miss(
    input: Operand,
    structure1: Any = None,
    structure2: Any = None,
    output: Any = None,
    origin1: Ints = 0,
    origin2: Ints | None = None,
    *,
    axes: Ints | None = None,
) -> Array:
    """True where one structure lies on true elements, and another on false ones.

    Parameters
    ----------
    structure1, origin1
        As `structure` and `origin` in `binary_erosion`.
    structure2, origin2 : optional
        By default, the complement of `structure1`, and `origin1`.
    input, output, axes
        As in `binary_erosion`.

    Examples
    --------
    >>> ndimage.binary_hit_or_miss([0, 1, 1, 1, 0, 1, 0, 0, 0], [0, 1, 0]).astype(int)
    array([0, 0, 0, 0, 0, 1, 0, 0, 0])
    """
    origins = origin1, origin1 if origin2 is None else origin2
    return hit_or_miss(input, structure1, structure2, output, origins, axes)


@public
def binary_propagation(
    input: Operand,
    structure: Any = None,
    mask: Operand = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Dilates within the mask until nothing changes.

    Parameters
    ----------
    input, structure, mask, output, border_value, origin, axes
        As in `binary_erosion`.

    Examples
    --------
    >>> ndimage.binary_propagation([1, 0, 0, 0, 0], mask=[1, 1, 1, 0, 1]).astype(int)
    array([1, 1, 1, 0, 0])
    """
    return transform((DILATION,), input, structure, 0, mask, output, border_value, origin, axes)


@public
def binary_fill_holes(
    input: Operand,
    structure: Any = None,
    output: Any = None,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """True but where the structure's steps lead from the border over false elements.

    Parameters
    ----------
    input, structure, output, origin, axes
        As in `binary_erosion`.

    Examples
    --------
    >>> ndimage.binary_fill_holes([0, 1, 1, 1, 0, 1, 0, 0, 0]).astype(int)
    array([0, 1, 1, 1, 1, 1, 0, 0, 0])
    """
    return fill_holes(input, structure, output, origin, axes)
