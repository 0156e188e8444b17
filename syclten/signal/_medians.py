"""Median and order filters, which pad with zeros."""

import operator
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._call.call import Deferred
from syclten._call.operands import Operand, host_array
from syclten._call.recording import warn
from syclten._core.buffers import Array
from syclten._core.views import Shape
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy.ranks import select


@public
def medfilt(volume: Operand, kernel_size: Ints | None = None) -> Array:
    """The median of a box around each element, with zeros past the edges.

    Parameters
    ----------
    volume : array_like
        Of integers, float32 or float64.
    kernel_size : int or sequence of ints, optional
        The box's odd side along each axis. By default 3.

    Examples
    --------
    >>> signal.medfilt([1, 2, 99, 4, 5])
    array([1, 2, 4, 5, 4])
    """
    return _median(_operand(volume, "volume"), kernel_size, warns=True)


@public
def medfilt2d(input: Operand, kernel_size: Ints | None = 3) -> Array:
    """`medfilt` for an image.

    Parameters
    ----------
    input, kernel_size
        As in `medfilt`.

    Examples
    --------
    >>> signal.medfilt2d([[1, 2, 3], [4, 99, 6], [7, 8, 9]])[1]
    array([2, 6, 3])
    """
    input = _operand(input, "input")
    is_own = input.dtype.char in "Bfd"  # SciPy hands the other dtypes to medfilt
    if is_own and input.ndim != 2:
        raise ValueError(f"input must have two dimensions, not {input.ndim}")
    return _median(input, kernel_size, warns=not is_own)


@public
def order_filter(a: Operand, domain: Any, rank: int) -> Array:
    """The value at one place in the order of each neighbourhood, with zeros past the edges.

    Parameters
    ----------
    a : array_like
        Of integers, float32 or float64.
    domain : array_like
        True at the neighbours that count. Each of its sides is odd.
    rank : int
        0 for the least.

    Examples
    --------
    >>> signal.order_filter([3, 1, 4, 1, 5], [1, 0, 1], 1)
    array([1, 4, 1, 5, 1])
    """
    domain = read.small(domain, "domain")
    _check_odd(domain.shape, "domain's sides")
    a, rank = _operand(a, "a"), read.integer(rank, "rank")
    return select(a, lambda taps: rank, None, domain, None, "constant", 0, 0, None)


def _operand(operand: Any, name: str) -> Array:
    if is_on_host(operand):
        operand = host_array(operand, name)
    dtype = getattr(operand, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind not in "iu" and dtype.char not in "fd":
        raise ValueError(
            f"{name}: dtype={dtype} is not supported; use integers, float32 or float64"
        )
    return read.arrays(**{name: operand})[0]


def _check_odd(shape: Shape, name: str) -> None:
    if any(n % 2 != 1 for n in shape):
        raise ValueError(f"{name} must be odd, not {shape}")


def _median(x: Array, kernel_size: Any, warns: bool) -> Array:
    x = x if x.ndim or isinstance(x, Deferred) else x.reshape(1)
    sides = read.per_axis(3 if kernel_size is None else kernel_size, x.ndim, "kernel_size")
    shape = tuple(read.integer(side, "kernel_size") for side in sides)
    _check_odd(shape, "kernel_size")
    if warns and any(map(operator.gt, shape, x.shape)):
        warn(f"kernel_size exceeds volume extent {x.shape}, so every window holds padding")
    return select(x, lambda taps: taps // 2, shape, None, None, "constant", 0, 0, None)
