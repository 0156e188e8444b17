"""scipy.ndimage's filters as plain data: which neighbours each pass takes, with what weights.

Nothing here depends on the data or the device, and every record can key a cache.
"""

import functools
import math
import numbers
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from syclten._core.views import Shape
from syclten._ops.correlate.specs import Triad
from syclten._ops.morphology.specs import Pick
from syclten._ops.window.combinations import Combination
from syclten._scipy.filter_arguments import (
    boundary,
    filtered_axes,
    inspected,
    integer,
    number,
    one_axis,
    per_axis,
    taps_before,
)

Kind = Literal["lines", "block", "mean", "minimum", "maximum", "fmin"]
"""Weighted sums along one axis or over several, which SciPy adds up differently; and the rest."""

# A Gaussian this narrow leaves its axis alone.
NO_SIGMA = 1e-15
# Larger ones are surely mistakes. A box takes no memory, but a Gaussian's weights do.
MAX_SIZE, MAX_RADIUS = 2**30, 2**22


class Side(NamedTuple):
    """The taps of a neighbourhood along one axis of the input."""

    axis: int
    taps: int
    before: int
    """Those that lie before the element being computed."""
    boundary: int


class Weights(NamedTuple):
    """Float64 or complex128 values, in C order."""

    data: bytes
    is_complex: bool

    @classmethod
    def of(cls, values: Any) -> "Weights":
        is_complex = np.iscomplexobj(values)
        return cls(np.asarray(values, complex if is_complex else float).tobytes(), is_complex)

    @property
    def values(self) -> np.ndarray[Any, Any]:
        return np.frombuffer(self.data, complex if self.is_complex else float)


class Neighbourhood(NamedTuple):
    sides: tuple[Side, ...]
    weights: Weights | None = None
    """None for a full box, and for the weights of a sum if they stay on the device."""
    triads: tuple[Triad, ...] = ()
    """Those of a derivative of floats, which has them in place of weights."""

    @property
    def shape(self) -> Shape:
        return tuple(side.taps for side in self.sides)


class Filter(NamedTuple):
    kind: Kind
    cascades: tuple[tuple[Neighbourhood, ...], ...]
    """Each starts from the input, and applies its neighbourhoods in turn."""
    combination: Combination = "sum"
    flips: bool = False
    """Whether this is a convolution. A correlation conjugates its weights instead."""
    in_one: Neighbourhood | None = None
    """A single block with the same sum as the cascades, were nothing rounded."""
    derivative: Triad | None = None
    """For `laplace` "second", and for an edge detector its smoothing."""

    @property
    def pick(self) -> Pick | None:
        """None unless it is a minimum or a maximum."""
        return None if self.kind in ("lines", "block", "mean") else cast(Pick, self.kind)

    def with_weights(self, weights: Weights) -> "Filter":
        ((neighbourhood,),) = self.cascades
        return self._replace(cascades=((neighbourhood._replace(weights=weights),),))


DIFFERENCE, SECOND_DIFFERENCE = Weights.of([-1, 0, 1]), Weights.of([1, -2, 1])
SMOOTHINGS = {"sobel": Weights.of([1, 2, 1]), "prewitt": Weights.of([1, 1, 1])}


def _side(axis: int, taps: int, mode: Any, origin: Any = 0, flips: bool = False) -> Side:
    return Side(axis, taps, taps_before(taps, origin, flips), boundary(mode))


def line(rank: int, shape: Shape, axis: Any, mode: Any, origin: Any, flips: bool) -> Filter:
    if len(shape) != 1 or not shape[0]:
        raise RuntimeError(f"weights must have one dimension and not be empty, not shape {shape}")
    side = _side(one_axis(axis, rank), shape[0], mode, origin, flips)
    return Filter("lines", ((Neighbourhood((side,)),),), flips=flips)


def block(rank: int, shape: Shape, axes: Any, mode: Any, origin: Any, flips: bool) -> Filter:
    sides = sides_of(rank, shape, axes, mode, origin, "weights", flips)
    return Filter("block", ((Neighbourhood(sides),),), flips=flips)


def sides_of(
    rank: int, shape: Shape, axes: Any, mode: Any, origin: Any, name: str, flips: bool = False
) -> tuple[Side, ...]:
    axes = filtered_axes(axes, rank)
    if len(shape) != len(axes):
        raise RuntimeError(f"{name}.ndim is {len(shape)}, but there are {len(axes)} axes to filter")
    if 0 in shape:
        raise RuntimeError(f"{name} cannot be empty, but its shape is {shape}")
    boundary(mode)
    origins = by_axis(per_axis(origin, len(axes), "origin"), axes, rank)
    # Whatever the order of `axes`, SciPy lays the dimensions along them in ascending order.
    along = zip(sorted(axes), shape, strict=True)
    return tuple(_side(axis, taps, mode, origins[axis], flips) for axis, taps in along)


def by_axis(values: Sequence[Any], axes: Shape, rank: int) -> Sequence[Any]:
    """One value for each axis of the input. SciPy heeds the order of `axes` only in a subset."""
    if len(axes) == rank:
        return values
    return [values[axes.index(axis)] if axis in axes else 0 for axis in range(rank)]


def box_line(kind: Kind, rank: int, size: Any, axis: Any, mode: Any, origin: Any) -> Filter:
    axis = one_axis(axis, rank)
    if number(size, "size") < 1:
        raise RuntimeError(f"size must be at least 1, not {size}")
    return Filter(kind, ((_box_pass(axis, integer(size, "size"), mode, origin),),))


def box(kind: Kind, rank: int, size: Any, axes: Any, mode: Any, origin: Any) -> Filter:
    axes = filtered_axes(axes, rank)
    cascade = (
        _box_pass(axis, int(size), mode, origin)
        for axis, size, mode, origin in _each_axis(axes, size=size, mode=mode, origin=origin)
        if number(size, "size") > 1
    )
    return Filter(kind, (tuple(cascade),))


def extreme(
    kind: Kind, rank: int, size: Any, footprint: Any, axes: Any, mode: Any, origin: Any
) -> Filter:
    if footprint is None:
        return box(kind, rank, size, axes, mode, origin)
    present = inspected(footprint, "footprint") != 0
    if not present.any():
        raise ValueError("footprint cannot be empty or all zeros")
    if present.all():
        return box(kind, rank, present.shape, axes, mode, origin)
    sides = sides_of(rank, present.shape, axes, mode, origin, "footprint")
    return Filter(kind, ((Neighbourhood(sides, Weights.of(present)),),))


def _box_pass(axis: int, size: int, mode: Any, origin: Any) -> Neighbourhood:
    if size > MAX_SIZE:
        raise ValueError(f"size must be at most 2**30, not {size}")
    return Neighbourhood((_side(axis, size, mode, origin),))


def _each_axis(axes: Shape, **values: Any) -> "zip[tuple[Any, ...]]":
    columns = [per_axis(value, len(axes), name) for name, value in values.items()]
    return zip(axes, *columns, strict=True)


def gaussian_line(
    rank: int, sigma: Any, axis: Any, order: Any, mode: Any, truncate: Any, radius: Any
) -> Filter:
    neighbourhood = _gaussian_pass(one_axis(axis, rank), sigma, order, mode, truncate, radius)
    return Filter("lines", ((neighbourhood,),))


def gaussian(
    rank: int, sigma: Any, axes: Any, order: Any, mode: Any, truncate: Any, radius: Any
) -> Filter:
    along = _each_axis(
        filtered_axes(axes, rank), sigma=sigma, order=order, mode=mode, radius=radius
    )
    cascade = (
        _gaussian_pass(axis, sigma, order, mode, truncate, radius)
        for axis, sigma, order, mode, radius in along
        if number(sigma, "sigma") > NO_SIGMA
    )
    return Filter("lines", (tuple(cascade),))


def _gaussian_pass(
    axis: int, sigma: Any, order: Any, mode: Any, truncate: Any, radius: Any
) -> Neighbourhood:
    sigma, order = number(sigma, "sigma"), integer(order, "order")
    if radius is None:
        reach = number(truncate, "truncate") * float(sigma)
        if not math.isfinite(reach):
            error = ValueError if math.isnan(reach) else OverflowError
            raise error(f"sigma and truncate must be finite, not {sigma} and {truncate}")
        radius = int(reach + 0.5)
    if not isinstance(radius, int | numbers.Integral) or radius < 0:
        raise ValueError(f"radius, or truncate * sigma, must be an int from 0 up, not {radius!r}")
    if int(radius) > MAX_RADIUS:
        raise ValueError(f"radius, or truncate * sigma, must be at most 2**22, not {radius}")
    if order < 0:
        raise ValueError(f"order cannot be negative, but it is {order}")
    if not sigma:
        raise ZeroDivisionError("sigma cannot be 0 in gaussian_filter1d")
    radius = int(radius)
    return Neighbourhood((_side(axis, 2 * radius + 1, mode),), _bell(sigma, order, radius))


@functools.lru_cache(maxsize=256, typed=True)
def _bell(sigma: Any, order: int, radius: int) -> Weights:
    """A derivative of the normalised Gaussian, from `radius` down to `-radius`.

    On a plateau of integers the last bit of each weight shows, so the Gaussian is rounded at the
    same steps as SciPy's.
    """
    variance, offsets = sigma * sigma, np.arange(-radius, radius + 1)
    bell = np.exp(-0.5 / variance * np.square(offsets))
    bell /= bell.sum()
    # Each derivative is the bell times a polynomial, by Hermite's recurrence.
    slope = -1 / np.float64(variance)
    previous, factor = np.zeros_like(bell), np.ones_like(bell)
    for n in range(order):
        previous, factor = factor, slope * (offsets * factor + n * previous)
    return Weights.of((factor * bell)[::-1])


def gaussian_derivatives(
    combination: Combination,
    rank: int,
    sigma: Any,
    axes: Any,
    mode: Any,
    truncate: Any,
    radius: Any,
) -> Filter:
    """The sum of the second derivatives along `axes`, or the magnitude of the first.

    Each takes the mode of its own axis on every axis. Only the sum spares those not in `axes`.
    """
    axes, order = filtered_axes(axes, rank), 1
    if combination == "sum":
        sigma, order = by_axis(per_axis(sigma, len(axes), "sigma"), axes, rank), 2
    if not axes:
        return Filter("lines", ((),))
    cascades: list[tuple[Neighbourhood, ...]] = []
    for axis, its_mode in _each_axis(axes, mode=mode):
        orders = [order * (other == axis) for other in range(rank)]
        cascades += gaussian(rank, sigma, None, orders, its_mode, truncate, radius).cascades
    return Filter("lines", tuple(cascades), combination)


def edge_detector(rank: int, smoothing: Triad, axis: Any, mode: Any) -> Filter:
    axis = one_axis(axis, rank)
    sides = [_side(along, 3, mode) for along, mode in _each_axis(tuple(range(rank)), mode=mode)]
    first = Neighbourhood((sides.pop(axis),), DIFFERENCE)
    others = (Neighbourhood((side,), SMOOTHINGS[smoothing]) for side in sides)
    return Filter("lines", ((first, *others),), derivative=smoothing)


def laplacian(rank: int, axes: Any, mode: Any) -> Filter:
    axes = filtered_axes(axes, rank)
    if not axes:
        return Filter("lines", ((),))
    sides = tuple(_side(axis, 3, mode) for axis, mode in _each_axis(axes, mode=mode))
    cascades = tuple((Neighbourhood((side,), SECOND_DIFFERENCE),) for side in sides)
    # Past three axes, a block is nearly all zeros.
    in_one = Neighbourhood(sides, _cross(len(sides))) if len(sides) <= 3 else None
    return Filter("lines", cascades, in_one=in_one, derivative="second")


def differences_first(filter: Filter, rank: int, cval: complex) -> Filter:
    """A derivative for a float result, in passes that subtract before they scale or smooth.

    One pass may span three axes only if the input has no more, as a tile would not hold it.
    """
    assert filter.derivative
    sides = tuple(one.sides[0] for cascade in filter.cascades for one in cascade)
    if filter.derivative == "second":
        most = 3 if rank <= 3 else 2
        parts = (sides[start : start + most] for start in range(0, len(sides), most))
        second: tuple[Triad] = ("second",)
        return Filter("lines", tuple((Neighbourhood(p, triads=second * len(p)),) for p in parts))
    # Each of SciPy's passes pads anew, which a single one matches only with zeros.
    count = rank if rank <= 3 and cval == 0 else 1
    first = Neighbourhood(sides[:count], triads=("first", *[filter.derivative] * (count - 1)))
    return Filter("lines", ((first, *filter.cascades[0][count:]),))


@functools.cache
def _cross(rank: int) -> Weights:
    distance = abs(np.indices((3,) * rank) - 1).sum(axis=0)
    return Weights.of(np.select([distance == 0, distance == 1], [-2 * rank, 1]))
