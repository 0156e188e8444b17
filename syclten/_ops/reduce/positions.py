"""`argmax` and `argmin`."""

from typing import Any

import numpy as np

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops import arguments
from syclten._ops.reduce.arguments import request
from syclten._ops.reduce.statistics import BestPosition


def argmax(
    a: Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """Where the first of the largest elements lies, or the first NaN, as `numpy.argmax`.

    Without `axis`, the position counts through the whole array in C order.

    Examples
    --------
    >>> syclten.argmax([[1, 7, 7], [9, 2, 0]], axis=1)
    array([1, 0])
    >>> syclten.argmax([[1, 7, 7], [9, 2, 0]])
    np.int64(3)
    """
    return _position("maximum", a, axis, out, keepdims)


def argmin(
    a: Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """Where the first of the smallest elements lies, or the first NaN, as `numpy.argmin`.

    Examples
    --------
    >>> syclten.argmin([[1, 7, 1], [9, 2, 0]], axis=1)
    array([0, 2])
    """
    return _position("minimum", a, axis, out, keepdims)


def _position(name: str, a: Any, axis: Any, out: Any, keepdims: bool) -> Array:
    if axis is not None and not isinstance(arguments.integers(axis, "axis"), int):
        raise TypeError(f"axis must be an int or None, not {axis!r}")
    work = request({"a": a}, axis, out, keepdims)
    if not work.size:
        raise ValueError(f"an empty axis has no {name}, and so no position for it")
    if isinstance(getattr(out, "dtype", None), np.dtype) and not np.can_cast(out.dtype, np.int64):
        raise TypeError(f"out must hold integers that fit int64, not {out.dtype}")
    return work.run(BestPosition.of(name, work.values.dtype))
