"""Whether arrays share memory."""

import functools
import math
from itertools import combinations
from types import SimpleNamespace
from typing import Any

import numpy as np

from syclten._core.buffers import Buffer
from syclten._core.views import Shape, View

_byte_bounds = functools.lru_cache(maxsize=1024)(View.byte_bounds)


def may_overlap(a: Buffer, b: Buffer) -> bool:
    """Whether their ranges of addresses meet."""
    (a_start, a_stop), (b_start, b_stop) = _byte_bounds(a.view(0)), _byte_bounds(b.view(0))
    distance = b.address - a.address
    return a_start < b_stop + distance and b_start + distance < a_stop


def share_memory(a: Buffer, b: Buffer) -> bool:
    """Whether some byte is in both. NumPy solves that from the layouts, and reads nothing."""
    return may_overlap(a, b) and np.shares_memory(_stand_in(a), _stand_in(b))


def _stand_in(buffer: Buffer) -> np.ndarray[Any, Any]:
    interface = {
        "data": (buffer.address, True),
        "typestr": buffer.dtype.str,
        "shape": buffer.shape,
        "strides": tuple(stride * buffer.dtype.itemsize for stride in buffer.strides),
        "version": 3,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def coincide(a: Buffer, b: Buffer) -> bool:
    return a.address == b.address and a.view(0) == b.view(0)


@functools.lru_cache(maxsize=1024)
def overlaps_itself(shape: Shape, strides: Shape) -> bool:
    """Whether one axis stands still, or comes upon a place that another reaches by itself."""
    axes = [(n, abs(stride)) for n, stride in zip(shape, strides, strict=True) if n > 1]
    return 0 not in shape and (
        any(stride == 0 for _, stride in axes)
        or any(math.lcm(s, t) < min(n * s, m * t) for (n, s), (m, t) in combinations(axes, 2))
    )
