"""Reductions: with any operator, and under NumPy's names."""

import functools
import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._call.call import Call, begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operators import Operator
from syclten._core.sources import converted, mapped
from syclten._core.views import Axis, Shape, Source, View, memory_order, merged, own_axes
from syclten._ops import arguments
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra
from syclten._ops.operators import (
    accumulated,
    numpy_dtype,
    read_dtype,
    read_identity,
    read_operator,
)

Axes = int | Sequence[int] | None

FEW_ARRAYS = 8  # that one load can read


def reduce(
    x: Any,
    op: Any = "add",
    *,
    axis: Axes = None,
    identity: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    out: Array | None = None,
) -> Array:
    """Combine elements with an associative operator.

    Parameters
    ----------
    x, op, identity, dtype
        As in `scan`. A function takes the elements of several axes in C order.
    axis : int or tuple of ints, optional
        The axes to reduce; by default, all.
    keepdims : bool
        Keep the reduced axes, with length 1.
    out : array, optional
        Any writable view of the result's shape.

    Returns
    -------
    array
        A full reduction gives a 0-d device array, or a NumPy scalar.

    Examples
    --------
    >>> syclten.reduce([[1, 2], [4, 8]], "bitwise_or", axis=1)
    array([ 3, 12])
    >>> import math
    >>> syclten.reduce([12, 18, 30], lambda a, b: math.gcd(a, b), identity=0)
    np.int64(6)
    """
    operator, call = read_operator(op, "op"), begin(out, x=x)
    result = call.narrowed(accumulated(operator, call.inputs[0].dtype, read_dtype(dtype)))
    return _reduce(call, operator, identity, axis, result, keepdims, "same_kind")


def sum(
    a: Any, axis: Axes = None, dtype: Any = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The sum, as `numpy.sum`.

    Examples
    --------
    >>> syclten.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    """
    return _as_numpy("add", a, axis, dtype, out, keepdims)


def prod(
    a: Any, axis: Axes = None, dtype: Any = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The product, as `numpy.prod`.

    Examples
    --------
    >>> syclten.prod([[1, 2], [3, 4]])
    np.int64(24)
    """
    return _as_numpy("multiply", a, axis, dtype, out, keepdims)


def min(a: Any, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The smallest element, or NaN if there is one, as `numpy.min`.

    Examples
    --------
    >>> syclten.min([[1, 2], [3, 0]], axis=1)
    array([1, 0])
    """
    return _as_numpy("minimum", a, axis, None, out, keepdims)


def max(a: Any, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The largest element, or NaN if there is one, as `numpy.max`.

    Examples
    --------
    >>> syclten.max([[1, 2], [3, 0]], axis=1, keepdims=True)
    array([[2],
           [3]])
    """
    return _as_numpy("maximum", a, axis, None, out, keepdims)


def mean(
    a: Any, axis: Axes = None, dtype: Any = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The average, as `numpy.mean`.

    Examples
    --------
    >>> syclten.mean([[1, 2], [3, 4]], axis=0)
    array([2., 3.])
    """
    call = begin(out, a=a)
    if dtype is None and call.inputs[0].dtype.kind in "biu":
        dtype = np.float64
    result = call.narrowed(numpy_dtype("add", call.inputs[0].dtype, dtype, out))
    quotient = working(result) if result.kind in "fc" else call.narrowed(np.dtype(np.float64))
    return _reduce(call, "add", None, axis, result, keepdims, "unsafe", quotient)


class Reduction(NamedTuple):
    algebra: Algebra
    identity: Scalar
    result: DType
    axes: Shape
    quotient: DType | None


def _as_numpy(
    name: str, a: Any, axis: Axes, dtype: Any, out: Array | None, keepdims: bool
) -> Array:
    call = begin(out, a=a)
    result = call.narrowed(numpy_dtype(name, call.inputs[0].dtype, dtype, out))
    return _reduce(call, name, None, axis, result, keepdims, "unsafe")


def _reduce(
    call: Call,
    operator: Operator,
    identity: Any,
    axis: Axes,
    result: DType,
    keepdims: bool,
    casting: Any,
    quotient: DType | None = None,
) -> Array:
    given = None if axis is None else arguments.integers(axis, "axis")
    axes, shape, order = _settle(call.inputs[0], given, bool(keepdims))
    if any(call.inputs[0].shape[axis] == 0 for axis in axes):
        if isinstance(operator, str) and getattr(np, operator).identity is None:
            raise ValueError(f"an empty axis has no {operator}")
        if quotient is not None:
            warnings.warn("Mean of empty slice.", RuntimeWarning, stacklevel=4)
    neutral = read_identity(operator, identity, result)
    settings = Reduction(Algebra(operator, working(result)), neutral, result, axes, quotient)
    call.yields_scalars = True
    return call.run(plan_reduction, settings, shape, result, order, casting=casting)


@functools.lru_cache(maxsize=1024)
def _settle(source: View, axis: int | Shape | None, keepdims: bool) -> tuple[Shape, Shape, Shape]:
    """The axes to reduce, and the result's shape and memory order."""
    every = range(len(source.shape))
    if axis is None or (not source.shape and axis in (0, -1)):  # NumPy lets a scalar have one axis
        axes = tuple(every)
    else:
        axes = tuple(sorted(arguments.normalized_axes(axis, len(every), "axis")))
    kept = [i for i in every if keepdims or i not in axes]
    shape = tuple(1 if i in axes else source.shape[i] for i in kept)
    return axes, shape, tuple(kept.index(i) for i in memory_order(source) if i in kept)


def plan_reduction(
    hardware: Hardware, inputs: Sequence[Source], target: Source, settings: Reduction
) -> Plan:
    """Axes that memory joins are reduced as one; any others take a pass each, on ever less data."""
    (source,), algebra, axes = inputs, settings.algebra, settings.axes
    planner = LinePlanner(hardware, algebra, settings.identity)
    kept = [Axis(n, i) for i, n in enumerate(source.shape) if i not in axes]
    if len(target.shape) == len(source.shape):
        target = target.remap(kept)
    count = math.prod(source.shape[axis] for axis in axes)
    order = [axis for axis in memory_order(source) if axis in axes] if algebra.commutes else axes
    runs = (merged(order, [source]) if count else []) or [Axis(count)]
    if algebra.commutes:
        runs.sort(key=lambda run: run.extent)

    source = source.remap([*kept, *runs])
    if algebra.commutes and len(runs) > 1 and runs[0].extent * len(source.views) <= FEW_ARRAYS:
        source = _combined_along(source, len(kept), algebra)
    for last in range(len(source.shape) - 1, len(kept), -1):
        rest = own_axes(source)[:last]
        partial = planner.scratch((*source.shape[:last], 1), memory_order(source), algebra.element)
        planner.reduce([source], partial, last, partial.dtype)
        source = partial.remap(rest)
    target = target.remap([*own_axes(target), Axis(1)])
    mean = None if settings.quotient is None else (settings.quotient, count)
    planner.reduce([source], target, len(kept), settings.result, mean)
    return planner.plan()


def _combined_along(source: Source, axis: int, algebra: Algebra) -> Source:
    """A short axis, such as a pooling window's, is reduced by the loads and needs no pass."""
    rest = [other for other in own_axes(source) if other.source != axis]
    slices = (source.remap(rest, [0] * axis + [i]) for i in range(source.shape[axis]))
    combine = functools.partial(mapped, algebra.operator, algebra.dtype)
    return functools.reduce(combine, [converted(part, algebra.dtype) for part in slices])
