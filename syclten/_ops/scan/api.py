"""Scans: with any operator, in segments, as a recurrence, and under NumPy's names."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._call.call import Call, begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.sources import Constant
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    View,
    broadcast,
    dense_strides,
    memory_order,
    merged,
)
from syclten._ops import arguments
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra
from syclten._ops.operators import (
    accumulated,
    numpy_dtype,
    read_dtype,
    read_identity,
    read_operator,
)


def scan(
    x: Any,
    op: Any = "add",
    *,
    axis: int = -1,
    exclusive: bool = False,
    reverse: bool = False,
    segments: Any = None,
    identity: Any = None,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    """The running result of an associative operator along an axis.

    Parameters
    ----------
    x : array_like
        The input.
    op : str, ufunc or function
        ``add``, ``multiply``, ``minimum``, ``maximum``, ``fmin``, ``fmax``, ``logaddexp``,
        ``logical_and/or/xor`` or ``bitwise_and/or/xor``; or a plain Python function of two scalars.
        It need not commute: it is applied as ``op(earlier, later)``, in index order.
    axis : int
        The axis to scan.
    exclusive : bool
        Leave element ``i`` out of result ``i``, so that the first is the identity.
    reverse : bool
        Result ``i`` combines ``x[i:]``.
    segments : array_like of bool, optional
        True at the lowest index of each segment; it broadcasts to `x`. No value crosses an edge.
    identity : scalar
        The neutral value of a function. Named operators have their own.
    dtype : dtype, optional
        To compute in. By default that of the ufunc's ``accumulate``, or `x`'s for a function.
    out : array, optional
        Any writable view of `x`'s shape. It may be `x`.

    Returns
    -------
    array
        In `x`'s shape and memory order, or `out`.

    Examples
    --------
    >>> syclten.scan([3, 1, 4, 1, 5], "maximum")
    array([3, 3, 4, 4, 5])
    >>> syclten.scan([1, 2, 3, 4], exclusive=True, segments=[True, False, True, False])
    array([0, 1, 0, 3])
    >>> syclten.scan([7, 0, 0, 2, 0], lambda a, b: b if b else a, identity=0)
    array([7, 7, 7, 2, 2])
    """
    operator, exclusive, reverse = read_operator(op, "op"), bool(exclusive), bool(reverse)
    call = begin(out, x=x) if segments is None else begin(out, segments=segments, x=x)
    source = call.inputs[-1]
    axis = arguments.one_axis(axis, len(source.shape))
    if segments is not None:
        if call.inputs[0].dtype.kind != "b" and call.inputs[0].size:
            raise TypeError(f"segments must be booleans, not {call.inputs[0].dtype}")
        arguments.check_broadcasts(call.inputs[0].shape, source.shape, "segments")
    result = call.narrowed(accumulated(operator, source.dtype, read_dtype(dtype)))
    algebra = Algebra(operator, working(result), "plain" if segments is None else "segmented")
    if reverse and not algebra.commutes:
        algebra = Algebra(operator, algebra.dtype, algebra.kind, reverse=True)
    neutral = read_identity(operator, identity, result, shown=exclusive)
    settings = Scan(algebra, neutral, result, axis, exclusive, reverse)
    return call.run(plan_scan, settings, source.shape, result, memory_order(source), in_place=True)


def linear_recurrence(
    a: Any,
    b: Any,
    *,
    axis: int = -1,
    initial: Any = 0,
    reverse: bool = False,
    out: Array | None = None,
) -> Array:
    """Solve ``y[i] = a[i] * y[i - 1] + b[i]`` along an axis.

    Parameters
    ----------
    a, b : array_like
        They broadcast together, so either may be a scalar. Python scalars do not widen the dtype.
    axis : int
        The axis along which ``i`` runs.
    initial : array_like
        The value before the first step. It broadcasts to the result without `axis`.
    reverse : bool
        Solve ``y[i] = a[i] * y[i + 1] + b[i]`` instead.
    out : array, optional
        Any writable view of the result's shape. It may be `a` or `b`.

    Returns
    -------
    array
        ``y``, in the dtype that `a`, `b` and `initial` promote to.

    Examples
    --------
    >>> syclten.linear_recurrence(0.5, [1.0, 1.0, 1.0], initial=4)
    array([3.  , 2.5 , 2.25])
    """
    call = begin(out, weak=True, a=a, b=b, initial=initial)
    factors, terms, start = call.inputs
    shape = arguments.broadcast_together(a=factors.shape, b=terms.shape)
    axis = arguments.one_axis(axis, len(shape))
    arguments.check_broadcasts(start.shape, shape[:axis] + shape[axis + 1 :], "initial")
    result = call.narrowed(np.result_type(*(view.dtype for view in call.inputs)))
    algebra = Algebra("add", working(result), "affine")
    settings = Scan(
        algebra, read_identity("add", None, result), result, axis, reverse=bool(reverse)
    )
    order = memory_order(broadcast(terms if terms.size >= factors.size else factors, shape))
    return call.run(plan_scan, settings, shape, result, order, in_place=True)


def cumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Array | None = None) -> Array:
    """The running sum, as `numpy.cumsum`. Floats are summed in blocks, and do not drift.

    Examples
    --------
    >>> syclten.cumsum([[1, 2], [3, 4]])
    array([ 1,  3,  6, 10])
    """
    return _cumulative("add", begin(out, a=a), axis, dtype)


def cumprod(a: Any, axis: int | None = None, dtype: Any = None, out: Array | None = None) -> Array:
    """The running product, as `numpy.cumprod`.

    Examples
    --------
    >>> syclten.cumprod([[1, 2], [3, 4]], axis=0)
    array([[1, 2],
           [3, 8]])
    """
    return _cumulative("multiply", begin(out, a=a), axis, dtype)


def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: Any = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """The running sum, as `numpy.cumulative_sum`.

    Examples
    --------
    >>> syclten.cumulative_sum([1, 2, 3], include_initial=True)
    array([0, 1, 3, 6])
    """
    call = begin(out, x=x)
    return _cumulative("add", call, _required(axis, call), dtype, bool(include_initial))


def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: Any = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """The running product, as `numpy.cumulative_prod`.

    Examples
    --------
    >>> syclten.cumulative_prod([2, 3, 4], include_initial=True)
    array([ 1,  2,  6, 24])
    """
    call = begin(out, x=x)
    return _cumulative("multiply", call, _required(axis, call), dtype, bool(include_initial))


class Scan(NamedTuple):
    algebra: Algebra
    identity: Scalar
    result: DType
    axis: int | None
    """None to scan the flattened input."""
    exclusive: bool = False
    reverse: bool = False
    include_initial: bool = False


def _required(axis: int | None, call: Call) -> int | None:
    if axis is None and len(call.inputs[0].shape) > 1:
        raise ValueError("axis is required for an array of more than one dimension")
    return axis


def _cumulative(
    name: str, call: Call, axis: int | None, dtype: Any, include_initial: bool = False
) -> Array:
    (source,) = call.inputs
    if axis is not None:
        axis = arguments.one_axis(axis, max(1, len(source.shape)))
    order: Shape
    if axis is None or not source.shape:
        axis, shape, order = None, [source.size], (0,)
    else:
        shape, order = list(source.shape), memory_order(source)
    shape[axis or 0] += include_initial
    result = call.narrowed(numpy_dtype(name, source.dtype, dtype, call.out))
    identity = read_identity(name, None, result, shown=include_initial)
    settings = Scan(
        Algebra(name, working(result)), identity, result, axis, include_initial=include_initial
    )
    return call.run(
        plan_scan, settings, tuple(shape), result, order, casting="unsafe", in_place=True
    )


def plan_scan(hardware: Hardware, inputs: Sequence[Source], target: Source, settings: Scan) -> Plan:
    planner = LinePlanner(hardware, settings.algebra, settings.identity)
    axis, sources, seeds = settings.axis or 0, list(inputs), None
    if settings.include_initial:
        first = sliced(target, axis, 0, 1)
        nothing = Constant(settings.algebra.dtype, settings.identity, first.shape)
        planner.reduce([nothing], first, axis, settings.result)
        target = sliced(target, axis, 1, target.shape[axis] - 1)
        if not target.size:
            return planner.plan()
    if settings.axis is None:
        sources = [_flattened(planner, sources[0], target, settings.result)]
    if settings.algebra.kind == "affine":
        rest = target.shape[:axis] + target.shape[axis + 1 :]
        axes = [Axis(n, i) for i, n in enumerate(rest)]
        seeds = broadcast(sources.pop(), rest).remap([*axes[:axis], Axis(1), *axes[axis:]])
    views = [broadcast(view, target.shape) for view in (*sources, target)]
    if settings.reverse:
        length = target.shape[axis]
        views = [sliced(view, axis, length - 1, length, step=-1) for view in views]
    planner.scan(views[:-1], views[-1], axis, settings.result, settings.exclusive, seeds)
    return planner.plan()


def sliced(view: Source, axis: int, start: int, length: int, step: int = 1) -> Source:
    axes = [Axis(length, i, step) if i == axis else Axis(n, i) for i, n in enumerate(view.shape)]
    return view.remap(axes, [0] * axis + [start])


def _flattened(planner: LinePlanner, source: Source, target: Source, result: DType) -> Source:
    """The source as one line in C order. If no view is that, it is first copied to the target."""
    c_order: Shape = tuple(range(len(source.shape)))
    runs = merged(c_order, [source])
    if len(runs) <= 1:
        return source.remap(runs or [Axis(1)])
    if target.dtype != result or not isinstance(target, View):
        target = planner.scratch((math.prod(source.shape),), (0,), result)
    steps = dense_strides(source.shape, c_order)
    shaped = target.remap([Axis(n, 0, step) for n, step in zip(source.shape, steps, strict=True)])
    planner.include(plan_copy(planner.hardware, [source], shaped, None))
    return target
