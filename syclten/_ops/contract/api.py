"""`matmul`, `tensordot` and `contract`."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from syclten._call.call import Call
from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.views import Axis, Shape, broadcast_axes
from syclten._ops import arguments
from syclten._ops.contract import blas
from syclten._ops.contract.operation import Contraction
from syclten._ops.contract.planning import Product
from syclten._ops.contract.semirings import read_semiring

METHODS = {"auto": "auto", "tiled": "tiled", "blas": "blas"}

Joint = tuple[tuple[Axis, ...], tuple[Axis, ...], Shape]
"""Each operand along the result's axes and then the contracted ones; and the result's shape."""


def matmul(
    a: Operand, b: Operand, /, out: Array | None = None, *, dtype: Any = None, method: str = "auto"
) -> Array:
    """The matrix product, as `numpy.matmul`.

    Parameters
    ----------
    a, b : array_like
        Vectors, matrices, or stacks of matrices that broadcast together.
    out : array, optional
        Any writable view of the result's shape. It may overlap an operand.
    dtype : dtype, optional
        Of the arithmetic and the result. The operands are cast to it, within their kind or upwards.
    method : {"auto", "tiled", "blas"}
        Our kernels, the array library's own product, or whichever should be faster.

    Returns
    -------
    array
        Exact for integers, and never in reduced precision.

    Examples
    --------
    >>> syclten.matmul([[1, 2], [3, 4]], [10, 1])
    array([12, 34])
    """
    call = begin(out[0] if type(out) is tuple and len(out) == 1 else out, a=a, b=b)  # as a ufunc
    return _contract(
        call, _stacked(call.inputs[0].shape, call.inputs[1].shape), True, method, dtype
    )


def tensordot(
    a: Operand,
    b: Operand,
    axes: Any = 2,
    *,
    dtype: Any = None,
    method: str = "auto",
    out: Array | None = None,
) -> Array:
    """Sum products over the given axes, as `numpy.tensordot`.

    Parameters
    ----------
    a, b, dtype, method, out
        As in `contract`.
    axes : int or pair of sequences of ints
        The last `axes` of `a` with the first of `b`; or ``(axes of a, axes of b)``.

    Examples
    --------
    >>> syclten.tensordot([[1, 2], [3, 4]], [[1, 0], [0, 1]])
    array(5)
    """
    if isinstance(axes, Sequence | np.ndarray) and getattr(axes, "ndim", None) != 0:
        if len(axes) != 2:
            raise ValueError(f"axes must be an int or (axes of a, axes of b), not {axes!r}")
        of_a, of_b = (arguments.integer_tuple(side, "axes") for side in axes)
    else:
        count = arguments.integers(axes, "axes")
        if not isinstance(count, int):
            raise TypeError(f"axes must be an int or a pair of sequences, not {axes!r}")
        of_a, of_b = tuple(range(-count, 0)), tuple(range(count))
    if len(of_a) != len(of_b):
        raise ValueError(f"axes names {len(of_a)} of a's axes, but {len(of_b)} of b's")
    return _contract_pairs(begin(out, a=a, b=b), of_a, of_b, "axes", method, dtype)


def contract(
    a: Operand,
    b: Operand,
    pairs: Sequence[tuple[int, int]],
    *,
    add: Any = "add",
    multiply: Any = "multiply",
    identity: Any = None,
    dtype: Any = None,
    method: str = "auto",
    out: Array | None = None,
) -> Array:
    """Contract pairs of axes, with any two operators.

    Parameters
    ----------
    a, b : array_like
        The operands.
    pairs : sequence of (int, int)
        Each is an axis of `a` and the axis of `b` that runs with it, as in Eigen.
    add, multiply : str, ufunc or function
        Operators as in `scan`. `add` must be associative; it takes the terms in C order of `pairs`.
    identity : scalar
        The neutral value of a function given as `add`. It fills an empty contraction.
    dtype : dtype, optional
        Of the arithmetic and the result. The operands are cast to it, within their kind or upwards.
    method : {"auto", "tiled", "blas"}
        Our kernels, the array library's own product, or whichever should be faster.
    out : array, optional
        Any writable view of the result's shape. It may overlap an operand.

    Returns
    -------
    array
        With the free axes of `a`, and then those of `b`.

    Examples
    --------
    The shortest ways of two steps:

    >>> lengths = [[0, 1, 9], [1, 0, 2], [9, 2, 0]]
    >>> syclten.contract(lengths, lengths, [(1, 0)], add="minimum", multiply="add")[0]
    array([0, 1, 3])
    """
    if not isinstance(pairs, Sequence | np.ndarray):
        raise TypeError(f"pairs must be a sequence of (axis of a, axis of b), not {pairs!r}")
    checked = [arguments.integers(pair, "each of pairs") for pair in pairs]
    both = [pair for pair in checked if isinstance(pair, tuple) and len(pair) == 2]
    if len(both) < len(checked):
        raise ValueError(f"pairs must be a sequence of (axis of a, axis of b), not {pairs!r}")
    of_a, of_b = (tuple(pair[side] for pair in both) for side in (0, 1))
    return _contract_pairs(
        begin(out, a=a, b=b), of_a, of_b, "pairs", method, dtype, add, multiply, identity
    )


def _contract_pairs(
    call: Call, of_a: Shape, of_b: Shape, name: str, method: str, *options: Any
) -> Array:
    joint = _paired(call.inputs[0].shape, call.inputs[1].shape, of_a, of_b, name)
    return _contract(call, joint, False, method, *options)


def _contract(
    call: Call,
    joint: Joint,
    is_matmul: bool,
    method: str,
    dtype: Any,
    add: Any = "add",
    multiply: Any = "multiply",
    identity: Any = None,
) -> Array:
    method, (left, right, shape) = arguments.choice(method, METHODS, "method"), joint
    semiring, neutral, dtype = read_semiring(call, ("a", "b"), add, multiply, identity, dtype)
    product = Product(left, right, semiring, neutral, dtype)
    if method == "blas" and (cause := blas.obstacle(product)):
        raise ValueError(f"method='blas' cannot serve: {cause}")
    call.yields_scalars = is_matmul
    return call.run(Contraction(product, len(shape), method, is_matmul))


@functools.lru_cache(maxsize=1024)
def _paired(a: Shape, b: Shape, of_a: Shape, of_b: Shape, name: str) -> Joint:
    of_a = arguments.normalized_axes(of_a, len(a), name)
    of_b = arguments.normalized_axes(of_b, len(b), name)
    for i, j in zip(of_a, of_b, strict=True):
        if a[i] != b[j]:
            raise ValueError(f"axis {i} of a has length {a[i]}, but axis {j} of b has {b[j]}")
    free_a = [Axis(n, i) for i, n in enumerate(a) if i not in of_a]
    free_b = [Axis(n, j) for j, n in enumerate(b) if j not in of_b]
    left = (*free_a, *(Axis(axis.extent) for axis in free_b), *(Axis(a[i], i) for i in of_a))
    right = (*(Axis(axis.extent) for axis in free_a), *free_b, *(Axis(b[j], j) for j in of_b))
    return left, right, tuple(axis.extent for axis in free_a + free_b)


@functools.lru_cache(maxsize=1024)
def _stacked(a: Shape, b: Shape) -> Joint:
    if not a or not b:
        raise ValueError(f"{'b' if a else 'a'} must have at least one dimension")
    stack = arguments.broadcast_together(**{"a's stack": a[:-2], "b's stack": b[:-2]})
    inner = max(0, len(b) - 2)
    if a[-1] != b[inner]:
        raise ValueError(f"a has rows of length {a[-1]}, but b has columns of length {b[inner]}")

    a_stack, b_stack = broadcast_axes(a[:-2], stack), broadcast_axes(b[:-2], stack)
    m = [Axis(a[-2], len(a) - 2)] if len(a) > 1 else []
    n = [Axis(b[-1], len(b) - 1)] if len(b) > 1 else []
    left = (*a_stack, *m, *(Axis(axis.extent) for axis in n), Axis(a[-1], len(a) - 1))
    right = (*b_stack, *(Axis(axis.extent) for axis in m), *n, Axis(a[-1], inner))
    return left, right, (*stack, *(axis.extent for axis in m + n))
