"""`reduce`, and NumPy's names for it."""

from typing import Any

import numpy as np

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, working
from syclten._core.launches import Bits, Scalar
from syclten._core.operators import Operator
from syclten._ops.combiners import named_members, read_bits, read_combiner, read_outs
from syclten._ops.lines.specs import Algebra
from syclten._ops.operators import numpy_dtype, read_identity
from syclten._ops.reduce.arguments import Axes, Request, request
from syclten._ops.reduce.products import Product
from syclten._ops.reduce.statistics import Accumulation, Statistic


def reduce(
    x: Operand,
    op: Any = "add",
    *,
    axis: Axes = None,
    identity: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    out: Array | tuple[Array | None, ...] | None = None,
    initial: Any = None,
    where: Operand = True,
) -> Array:
    """Combine elements with an associative operator.

    Parameters
    ----------
    x, op, identity, dtype
        As in `scan`, tuples included. A function takes the elements of several axes in C order.
    axis : int or tuple of ints, optional
        The axes to reduce; by default, all.
    keepdims : bool
        Keep the reduced axes, with length 1.
    out : array, or tuple of them, optional
        Any writable view of the result's shape.
    initial : scalar, or tuple of them, optional
        A value that precedes the elements of each result.
    where : array_like of bool
        Which elements take part. It broadcasts to `x`.

    Returns
    -------
    array, or tuple of them
        A full reduction gives a 0-d device array, or a NumPy scalar.

    Examples
    --------
    >>> syclten.reduce([[1, 2], [4, 8]], "bitwise_or", axis=1)
    array([ 3, 12])
    >>> syclten.reduce([12, 18, 7], np.gcd, where=[True, True, False])
    np.int64(6)
    >>> def widest(a, b):
    ...     return min(a[0], b[0]), max(a[1], b[1])
    >>> x = np.array([3.0, 1.0, 4.0])
    >>> syclten.reduce((x, x), widest, identity=(np.inf, -np.inf))
    (np.float64(1.0), np.float64(4.0))
    """
    arrays = named_members(x, identity)
    work = request(arrays, axis, read_outs(out, identity), keepdims, where)
    operator, result, neutral = read_combiner(
        work.call, work.call.inputs[: len(arrays)], op, identity, dtype
    )
    first = None if initial is None else read_bits(initial, result, "initial")
    return work.run(_accumulation(work, operator, result, neutral, first), "same_kind")


def sum(
    a: Operand,
    axis: Axes = None,
    dtype: Any = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Operand = True,
) -> Array:
    """The sum, as `numpy.sum`.

    Examples
    --------
    >>> syclten.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    >>> syclten.sum([1, 2, 3], initial=10, where=[True, False, True])
    np.int64(14)
    """
    return _as_numpy("add", request({"a": a}, axis, out, keepdims, where), dtype, initial)


def prod(
    a: Operand,
    axis: Axes = None,
    dtype: Any = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Operand = True,
) -> Array:
    """The product, as `numpy.prod`.

    Examples
    --------
    >>> syclten.prod([[1, 2], [3, 4]])
    np.int64(24)
    """
    return _as_numpy("multiply", request({"a": a}, axis, out, keepdims, where), dtype, initial)


def min(
    a: Operand,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Operand = True,
) -> Array:
    """The smallest element, or NaN if there is one, as `numpy.min`.

    Examples
    --------
    >>> syclten.min([[1, 2], [3, 0]], axis=1)
    array([1, 0])
    """
    return _as_numpy("minimum", request({"a": a}, axis, out, keepdims, where), None, initial)


def max(
    a: Operand,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Operand = True,
) -> Array:
    """The largest element, or NaN if there is one, as `numpy.max`.

    Examples
    --------
    >>> syclten.max([[1, 2], [3, 0]], axis=1, keepdims=True)
    array([[2],
           [3]])
    """
    return _as_numpy("maximum", request({"a": a}, axis, out, keepdims, where), None, initial)


def any(
    a: Operand,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Operand = True,
) -> Array:
    """Whether any element is true, as `numpy.any`.

    Examples
    --------
    >>> syclten.any([[0, 0], [0, 7]], axis=1)
    array([False,  True])
    """
    return _as_numpy("logical_or", request({"a": a}, axis, out, keepdims, where), bool, None)


def all(
    a: Operand,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Operand = True,
) -> Array:
    """Whether every element is true, as `numpy.all`.

    Examples
    --------
    >>> syclten.all([[1, 0], [2, 7]], axis=1)
    array([False,  True])
    """
    return _as_numpy("logical_and", request({"a": a}, axis, out, keepdims, where), bool, None)


def _as_numpy(name: str, work: Request, dtype: Any, initial: Any) -> Array:
    result = work.call.narrowed(numpy_dtype(name, work.values.dtype, dtype, work.call.out))
    first = None if initial is None else Scalar.of(_cast(initial, result), working(result))
    return work.run(_accumulation(work, name, result, read_identity(name, None, result), first))


def _cast(initial: Any, dtype: DType) -> Any:
    """As freely as NumPy casts it."""
    if not isinstance(initial, int | float | complex | np.generic | np.ndarray) or np.ndim(initial):
        raise TypeError(f"initial must be a number, not {initial!r}")
    try:
        return np.array(initial, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        raise type(error)(
            f"initial={initial!r} does not suit the result's {dtype}: {error}"
        ) from None


def _accumulation(
    work: Request, operator: Operator, dtype: DType, identity: Bits, initial: Bits | None
) -> Statistic:
    if initial is None and isinstance(operator, str) and getattr(np, operator).identity is None:
        if work.is_masked:
            raise ValueError(
                f"where= may leave nothing to take the {operator} of; give initial= too"
            )
        if not work.size:
            raise ValueError(f"an empty axis has no {operator}")
    if operator == "multiply" and dtype.kind in "fc":
        assert initial is None or isinstance(initial, Scalar)
        return Product.of(dtype, initial)
    return Accumulation(Algebra(operator, working(dtype)), identity, dtype, initial)
