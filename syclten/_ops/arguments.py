"""Checks of arguments that several operations share."""

import cmath
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from syclten._core.boundaries import BOUNDARIES
from syclten._core.dtypes import DType

T = TypeVar("T")
Ints = int | Sequence[int]

# Kernels index in 64 bits, and multiply such lengths by small numbers.
MAX_LENGTH = 2**56


def integers(value: Any, name: str) -> int | tuple[int, ...]:
    """An int or a sequence of ints, in a form that can key a cache."""
    if type(value) is int:
        return value
    if type(value) is tuple and set(map(type, value)) <= {int}:
        return value
    try:
        if isinstance(value, Iterable) and getattr(value, "ndim", None) != 0:
            return tuple(map(_integer, value))
        return _integer(value)
    except TypeError:
        raise TypeError(f"{name} must be an int or a sequence of ints, not {value!r}") from None


def integer_tuple(value: Any, name: str) -> tuple[int, ...]:
    given = integers(value, name)
    return (given,) if isinstance(given, int) else given


def _integer(value: Any) -> int:
    if isinstance(value, bool):
        raise TypeError
    return operator.index(value)


def positive_per_axis(value: int | tuple[int, ...], count: int, name: str) -> tuple[int, ...]:
    values = (value,) * count if isinstance(value, int) else value
    if len(values) != count:
        raise ValueError(f"{name} must be an int or have {count} entries, not {len(values)}")
    if any(not 1 <= entry <= MAX_LENGTH for entry in values):
        raise ValueError(f"{name} must be between 1 and 2**56, not {value}")
    return values


def widths(pad_width: Any, name: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The shape and the entries of `numpy.pad`'s `pad_width`, in a form that can key a cache."""
    if type(pad_width) is int:
        return (), (pad_width,)
    given = np.array(pad_width, dtype=None if isinstance(pad_width, np.ndarray) else object)
    if any(isinstance(width, Sequence) for width in given.flat):
        raise ValueError(f"{name} must be an int, a pair, or a pair for each axis: {pad_width!r}")
    return given.shape, integer_tuple(given.ravel().tolist(), name)


def width_pairs(given: tuple[Any, Any], rank: int, name: str) -> tuple[tuple[int, int], ...]:
    """From `widths`, what goes before and after each axis."""
    shape, flat = given
    if any(not 0 <= width <= MAX_LENGTH for width in flat):
        raise ValueError(f"{name} must be between 0 and 2**56, not {flat}")
    check_broadcasts(shape, (rank, 2), name)
    return tuple(map(tuple, np.broadcast_to(np.reshape(flat, shape), (rank, 2)).tolist()))


def normalized_axes(axes: int | tuple[int, ...], ndim: int, name: str) -> tuple[int, ...]:
    given = (axes,) if isinstance(axes, int) else axes
    for axis in given:
        if not -ndim <= axis < ndim:
            raise np.exceptions.AxisError(axis, ndim, name)
    normalized = tuple(axis % ndim for axis in given)
    if len(set(normalized)) < len(normalized):
        raise ValueError(f"{name} names an axis twice: {axes}")
    return normalized


def one_axis(axis: Any, ndim: int) -> int:
    given = integers(axis, "axis")
    if not isinstance(given, int):
        raise TypeError(f"axis must be an int, not {axis!r}")
    return normalized_axes(given, ndim, "axis")[0]


def broadcast_together(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    if len(shapes) == 1:
        return next(iter(shapes.values()))
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = " and ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"the shapes of {listed} do not broadcast together") from None


def check_broadcasts(shape: tuple[int, ...], wanted: tuple[int, ...], name: str) -> None:
    pairs = zip(shape[::-1], wanted[::-1], strict=False)
    if len(shape) > len(wanted) or any(n not in (1, full) for n, full in pairs):
        raise ValueError(f"{name} has shape {shape}, which does not broadcast to {wanted}")


def choice(value: Any, options: Mapping[str, T], name: str) -> T:
    if not isinstance(value, str) or value not in options:
        error = ValueError if isinstance(value, str) else TypeError
        raise error(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return options[value]


def boundaries(boundary: Any, count: int) -> tuple[int, ...]:
    """One for each of so many axes."""
    if not isinstance(boundary, tuple | list):
        return (choice(boundary, BOUNDARIES, "boundary"),) * count
    if len(boundary) != count:
        raise ValueError(f"boundary must be one string or {count} of them, not {len(boundary)}")
    return tuple(choice(one, BOUNDARIES, "boundary") for one in boundary)


def scalar(value: Any, dtype: DType, name: str, whose: str = "the result's") -> Any:
    """`value` in `dtype`, which may round it but not change it otherwise."""
    given = (
        np.asarray(value)
        if isinstance(value, int | float | complex | np.generic | np.ndarray)
        else None
    )
    if given is None or given.ndim or not (given.dtype.kind in "biufc" or isinstance(value, int)):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = given.item()
    if dtype.kind != "c" and number.imag == 0:
        number = number.real
    try:
        with np.errstate(over="ignore"):
            converted = dtype.type(number)
        if np.isfinite(converted) == cmath.isfinite(number) and (
            dtype.kind in "fc" or converted == number
        ):
            return converted
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name}={value!r} cannot be represented in {whose} dtype, {dtype}")
