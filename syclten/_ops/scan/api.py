"""Scans: with any operator, in segments, as a recurrence, and under NumPy's names."""

from dataclasses import replace
from typing import Any

import numpy as np

from syclten._call.call import Call
from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.dtypes import working
from syclten._ops import arguments
from syclten._ops.combiners import named_members, read_combiner, read_outs
from syclten._ops.lines.specs import Algebra
from syclten._ops.operators import (
    numpy_dtype,
    read_identity,
)
from syclten._ops.scan.operation import scan_of


def scan(
    x: Operand,
    op: Any = "add",
    *,
    axis: int = -1,
    exclusive: bool = False,
    reverse: bool = False,
    segments: Operand = None,
    identity: Any = None,
    dtype: Any = None,
    out: Array | tuple[Array | None, ...] | None = None,
) -> Array:
    """The running result of an associative operator along an axis.

    Parameters
    ----------
    x : array_like, or tuple of them
        The input. If `identity` is a tuple too, these are several arrays that broadcast together.
    op : str, ufunc or function
        ``add``, ``multiply``, ``minimum``, ``maximum``, ``fmin``, ``fmax``, ``logaddexp``,
        ``logical_and/or/xor`` or ``bitwise_and/or/xor``; or a plain Python function of two scalars.
        For several arrays, it takes two tuples and returns one.
        It need not commute: it is applied as ``op(earlier, later)``, in index order.
    axis : int
        The axis to scan.
    exclusive : bool
        Leave element ``i`` out of result ``i``, so that the first is the identity.
    reverse : bool
        Result ``i`` combines ``x[i:]``.
    segments : array_like of bool, optional
        True at the lowest index of each segment; it broadcasts to `x`. No value crosses an edge.
    identity : scalar, or tuple of them
        The neutral value of a function. Named operators have their own.
    dtype : dtype, or tuple of them, optional
        To compute in. By default that of the ufunc's ``accumulate``, or `x`'s for a function.
    out : array, or tuple of them, optional
        Any writable view of `x`'s shape. It may be `x`.

    Returns
    -------
    array, or tuple of them
        In `x`'s shape and memory order, or `out`.

    Examples
    --------
    >>> syclten.scan([3, 1, 4, 1, 5], "maximum")
    array([3, 3, 4, 4, 5])
    >>> syclten.scan([1, 2, 3, 4], exclusive=True, segments=[True, False, True, False])
    array([0, 1, 0, 3])
    >>> syclten.scan([7, 0, 0, 2, 0], lambda a, b: b if b else a, identity=0)
    array([7, 7, 7, 2, 2])

    The running maximum, and where it was found:

    >>> def higher(a, b):
    ...     return b if b[0] > a[0] else a
    >>> syclten.scan(([3, 1, 4, 1], [0, 1, 2, 3]), higher, identity=(0, 0))
    (array([3, 3, 4, 4]), array([0, 0, 2, 2]))
    """
    exclusive, reverse = bool(exclusive), bool(reverse)
    arrays, tags = named_members(x, identity), {} if segments is None else {"segments": segments}
    call = begin(read_outs(out, identity), **tags, **arrays)
    sources = call.inputs[len(tags) :]
    shape = arguments.broadcast_together(
        **dict(zip(arrays, (x.shape for x in sources), strict=True))
    )
    axis = arguments.one_axis(axis, len(shape))
    if segments is not None:
        if call.inputs[0].dtype.kind != "b" and call.inputs[0].size:
            raise TypeError(f"segments must be booleans, not {call.inputs[0].dtype}")
        arguments.check_broadcasts(call.inputs[0].shape, shape, "segments")
    operator, result, neutral = read_combiner(call, sources, op, identity, dtype, shown=exclusive)
    algebra = Algebra(operator, working(result), "plain" if segments is None else "segmented")
    algebra = replace(algebra, reverse=True) if reverse and not algebra.commutes else algebra
    operation = scan_of(algebra, neutral, result, exclusive=exclusive, axis=axis, reverse=reverse)
    results = call.run_all(operation)
    return results if result.names else results[0]


def linear_recurrence(
    a: Operand,
    b: Operand,
    *,
    axis: int = -1,
    initial: Operand = 0,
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
    call = begin(out, True, a=a, b=b, initial=initial)
    factors, terms, start = call.inputs
    shape = arguments.broadcast_together(a=factors.shape, b=terms.shape)
    axis = arguments.one_axis(axis, len(shape))
    arguments.check_broadcasts(start.shape, shape[:axis] + shape[axis + 1 :], "initial")
    result = call.narrowed(np.result_type(*(view.dtype for view in call.inputs)))
    algebra = Algebra("add", working(result), "affine")
    identity = read_identity("add", None, result)
    return call.run(scan_of(algebra, identity, result, axis=axis, reverse=bool(reverse)))


def cumsum(
    a: Operand, axis: int | None = None, dtype: Any = None, out: Array | None = None
) -> Array:
    """The running sum, as `numpy.cumsum`. Floats are summed in blocks, and do not drift.

    Examples
    --------
    >>> syclten.cumsum([[1, 2], [3, 4]])
    array([ 1,  3,  6, 10])
    """
    return _cumulative("add", begin(out, a=a), axis, dtype)


def cumprod(
    a: Operand, axis: int | None = None, dtype: Any = None, out: Array | None = None
) -> Array:
    """The running product, as `numpy.cumprod`.

    Examples
    --------
    >>> syclten.cumprod([[1, 2], [3, 4]], axis=0)
    array([[1, 2],
           [3, 8]])
    """
    return _cumulative("multiply", begin(out, a=a), axis, dtype)


def cumulative_sum(
    x: Operand,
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
    x: Operand,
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
    result = call.narrowed(numpy_dtype(name, source.dtype, dtype, call.out))
    algebra, identity = (
        Algebra(name, working(result)),
        read_identity(name, None, result, include_initial),
    )
    axis = axis if source.shape else None
    return call.run(
        scan_of(algebra, identity, result, axis=axis, include_initial=include_initial), "unsafe"
    )
