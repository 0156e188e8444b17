"""Spline interpolation: zooms, shifts, rotations and warps."""

import math
from typing import Any

import numpy as np

from syclten._call.operands import Operand
from syclten._call.recording import warn
from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.resample.grids import Stretch, Warp
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy import resampling
from syclten._scipy.filter_arguments import Floats
from syclten._scipy.resampling import read_order, resample


@public
def map_coordinates(
    input: Operand,
    coordinates: Operand,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The values of a spline through the input, at any positions.

    Parameters
    ----------
    input : array_like
        Element ``i`` of an axis lies at the coordinate ``i``.
    coordinates : array_like
        Its first axis counts the input's axes, and the others are the result's. NaN gives `cval`.
    output : array or dtype, optional
        By default, of the input's dtype. Integers are rounded and clipped.
    order : int
        Of the spline, up to 5: 0 takes the nearest element, 1 is linear and 3 cubic.
    mode : str
        As in `correlate`, but for two. "constant" is `cval` from just past the last element, where
        "grid-constant" blends into it. "wrap" lays the last element on the first, and "grid-wrap"
        beside it.
    cval : scalar
        The constant.
    prefilter : bool
        False if the input holds coefficients from `spline_filter` already.

    Examples
    --------
    >>> ndimage.map_coordinates([[0.0, 1], [2, 3]], [[0.5, 1], [0.5, 0.25]], order=1)
    array([1.5 , 2.25])
    """
    order, (input, coordinates) = (
        read_order(order),
        read.arrays(input=input, coordinates=coordinates),
    )
    read.check_real(coordinates, "coordinates")
    if not input.ndim or coordinates.ndim < 2:
        raise RuntimeError("input needs at least one dimension, and coordinates at least two")
    if coordinates.shape[0] != input.ndim:
        raise RuntimeError(
            f"coordinates has {coordinates.shape[0]} rows, but input has {input.ndim} axes"
        )
    shape = coordinates.shape[1:]
    return resample(input, None, shape, output, order, mode, cval, prefilter, coordinates)


@public
def affine_transform(
    input: Operand,
    matrix: Any,
    offset: Floats = 0.0,
    output_shape: Ints | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Each output at `index` is the input at ``matrix @ index + offset``.

    Parameters
    ----------
    matrix : array_like
        With a row for each axis of the input, and a column for each of the result; or its
        diagonal alone; or with the offset as one more column, and perhaps a last row 0, ..., 0, 1.
    offset : float or sequence of floats
        For each axis of the input.
    output_shape : sequence of ints, optional
        By default that of `output`, or else the input's.
    input, output, order, mode, cval, prefilter
        As in `map_coordinates`.

    Examples
    --------
    >>> ndimage.affine_transform([[0.0, 1], [2, 3]], [[0, 1], [0.5, 0]], order=1)
    array([[0. , 2. ],
           [0.5, 2.5]])
    """
    order, input = read_order(order), _with_axes(input)
    if output_shape is None:
        output_shape = getattr(output if read.is_array(output) else input, "shape", input.shape)
    shape, rank = arguments.integer_tuple(output_shape, "output_shape"), input.ndim
    matrix = read.small(matrix, "matrix")
    read.check_real(matrix, "matrix")
    if matrix.ndim == 2 and matrix.shape[1] == rank + 1 and len(matrix) in (rank, rank + 1):
        if len(matrix) > rank and matrix[rank].tolist() != [0] * rank + [1]:
            raise ValueError(f"a homogeneous matrix must end in 0, ..., 0, 1, not {matrix[rank]}")
        matrix, offset = matrix[:rank, :rank], matrix[:rank, rank]
    if not shape or matrix.shape not in [(rank, len(shape)), (rank,) * (rank == len(shape))]:
        raise RuntimeError(f"matrix of shape {matrix.shape} cannot map {len(shape)} axes to {rank}")
    offsets, rows = _floats(offset, rank, "offset"), matrix.astype(float).tolist()
    grid: resampling.Grid
    if matrix.ndim == 1:  # SciPy's own sum, but for a step of 0
        along = enumerate(zip(rows, offsets, strict=True))
        grid = tuple(Stretch(i, k, at / k) if k else Stretch(i, 0, 0, at) for i, (k, at) in along)
    elif rank == len(shape) and np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()):
        grid = tuple(Stretch(i, rows[i][i], 0, offsets[i]) for i in range(rank))
    else:
        grid = Warp(tuple(range(rank)), tuple(range(len(shape))), tuple(map(tuple, rows)), offsets)
    return resample(input, grid, shape, output, order, mode, cval, prefilter)


@public
def shift(
    input: Operand,
    shift: Floats,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Moves the values by any distances.

    Parameters
    ----------
    shift : float or sequence of floats
        Along each axis, towards higher indices.
    input, output, order, mode, cval, prefilter
        As in `map_coordinates`.

    Examples
    --------
    >>> ndimage.shift([0.0, 2, 4, 8], 0.5, order=1, cval=-1)
    array([-1.,  1.,  3.,  6.])
    """
    order, input = read_order(order), _with_axes(input)
    grid = tuple(
        Stretch(axis, 1, -by) for axis, by in enumerate(_floats(shift, input.ndim, "shift"))
    )
    return resample(input, grid, input.shape, output, order, mode, cval, prefilter)


@public
def zoom(
    input: Operand,
    zoom: Floats,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Enlarges or shrinks. It does not smooth, so shrinking may alias.

    Parameters
    ----------
    zoom : float or sequence of floats
        The factor for each axis. The new lengths are rounded.
    grid_mode : bool
        Whether the outer edges of the first and last elements stay in place, and not their centres.
    input, output, order, mode, cval, prefilter
        As in `map_coordinates`.

    Examples
    --------
    >>> ndimage.zoom([0.0, 3, 9], 5 / 3, order=1)
    array([0. , 1.5, 3. , 6. , 9. ])
    """
    order, input = read_order(order), _with_axes(input)
    factors = [read.number(factor, "zoom") for factor in read.per_axis(zoom, input.ndim, "zoom")]
    if not all(map(math.isfinite, factors)):
        error = ValueError if any(map(math.isnan, factors)) else OverflowError
        raise error(f"zoom must be finite, not {zoom}")
    shape = tuple(round(float(n * factor)) for n, factor in zip(input.shape, factors, strict=True))
    if grid_mode and mode in ("constant", "wrap") and not (prefilter and set(factors) == {1}):
        warn(
            f"with grid_mode, mode='grid-{mode}' suits the outer half elements better than {mode!r}"
        )
    ends, half = (0, 0.5) if grid_mode else (1, 0)
    grid = tuple(
        Stretch(axis, (old - ends) / (new - ends) if 0 < new - ends < 2**63 else 1, half, -half)
        for axis, (old, new) in enumerate(zip(input.shape, shape, strict=True))
    )
    return resample(input, grid, shape, output, order, mode, cval, prefilter, None, not grid_mode)


@public
def rotate(
    input: Operand,
    angle: float,
    axes: Ints = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turns each plane about its centre. A quarter turn is exact.

    Parameters
    ----------
    angle : float
        In degrees, anticlockwise in an image whose first axis points down.
    axes : pair of ints
        Of the planes, in either order.
    reshape : bool
        Whether the result grows to hold the whole input.
    input, output, order, mode, cval, prefilter
        As in `map_coordinates`.

    Examples
    --------
    >>> ndimage.rotate([[1, 2, 3], [4, 5, 6]], 90)
    array([[3, 6],
           [2, 5],
           [1, 4]])
    """
    with importing:
        from scipy.special import cosdg, sindg  # which are exact at right angles

    (input,), given = read.arrays(input=input), list(axes)  # type: ignore[arg-type]
    if input.ndim < 2:
        raise ValueError(f"input needs at least two dimensions, not {input.ndim}")
    if len(given) != 2 or not all(float(axis).is_integer() for axis in given):
        raise ValueError(f"axes must be two ints, not {axes!r}")
    plane = tuple(sorted(arguments.normalized_axes(tuple(map(int, given)), input.ndim, "axes")))
    if not math.isfinite(read.number(angle, "angle")):
        raise ValueError(f"angle must be finite, not {angle}")
    cos, sin = cosdg(angle), sindg(angle)
    matrix, old = np.array([[cos, sin], [-sin, cos]], float), np.take(input.shape, plane)
    corners = old[:, None] * [[0, 0, 1, 1], [0, 1, 0, 1]]
    new = (np.ptp(matrix @ corners, axis=1) + 0.5).astype(int) if reshape else old
    offset = (old - 1) / 2 - matrix @ ((new - 1) / 2)
    sides = dict(zip(plane, new.tolist(), strict=True))
    shape = tuple(sides.get(axis, n) for axis, n in enumerate(input.shape))
    grid = Warp(plane, plane, tuple(map(tuple, matrix.tolist())), tuple(offset.tolist()))
    return resample(input, grid, shape, output, read_order(order), mode, cval, prefilter)


@public
def spline_filter(
    input: Operand, order: int = 3, output: Any = np.float64, mode: str = "mirror"
) -> Array:
    """The coefficients of the B-splines that pass through the input's values.

    Parameters
    ----------
    order : int
        From 2 to 5.
    input, output, mode
        As in `map_coordinates`. An integer result is truncated after each axis.

    Examples
    --------
    >>> ndimage.spline_filter([0, 6, 0])
    array([-6., 12., -6.])
    """
    order, (input,) = read_order(order, least=2), read.arrays(input=input)
    return resampling.spline_filter(input, order, tuple(range(input.ndim)), output, mode)


@public
def spline_filter1d(
    input: Operand, order: int = 3, axis: int = -1, output: Any = np.float64, mode: str = "mirror"
) -> Array:
    """`spline_filter` along one axis.

    Parameters
    ----------
    input, order, output, mode
        As in `spline_filter`. The orders 0 and 1 copy.
    axis : int
        To filter along.

    Examples
    --------
    >>> ndimage.spline_filter1d([[0, 6, 0]], axis=1)
    array([[-6., 12., -6.]])
    """
    order, (input,) = read_order(order), read.arrays(input=input)
    axes = (read.one_axis(axis, input.ndim),) if order > 1 else ()
    return resampling.spline_filter(input, order, axes, output, mode)


def _with_axes(input: Any) -> Array:
    (input,) = read.arrays(input=input)
    if not input.ndim:
        raise RuntimeError("input needs at least one dimension")
    return input


def _floats(values: Any, count: int, name: str) -> tuple[float, ...]:
    return tuple(float(read.number(value, name)) for value in read.per_axis(values, count, name))
