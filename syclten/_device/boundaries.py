"""Where a position past the edge of an axis leads."""

from functools import cache

from syclten._core.access import Border
from syclten._core.boundaries import CONSTANT, EDGE, REFLECT, WRAP
from syclten._device.language import (
    Index,
    Kernel,
    clip,
    device_func,
    divide,
    dot,
    inside,
    replace,
    rolled,
)


@device_func
def floor_divide(a: int, b: int) -> int:
    return divide(a, b) if a >= 0 else -1 - divide(-1 - a, b)


@device_func
def inward(i: int, length: int, boundary: int) -> int:
    """The position inside an axis whose value numpy.pad would put at `i`."""
    if boundary == EDGE or length == 1:
        return clip(i, 0, length - 1)
    period = length if boundary == WRAP else 2 * length - 2 * (boundary == REFLECT)
    i -= floor_divide(i, period) * period
    return i if i < length else period - i - (boundary != REFLECT)


@device_func
def inward_by_pixels(i: int, length: int, channels: int, boundary: int) -> int:
    """The same in an axis of interleaved channels, each of which keeps to itself."""
    pixel = floor_divide(i, channels)
    return i + (inward(pixel, divide(length, channels), boundary) - pixel) * channels


@cache
def inward_indexer(rank: int) -> Kernel:
    """The same on every axis. An index stays outside where the boundary is a constant."""

    @device_func
    def inward_index(border: Border, index: Index) -> Index:
        if not inside(index, border.shape) and dot(border.boundaries, border.boundaries):
            for axis in rolled(rank):
                i, length, boundary = index[axis], border.shape[axis], border.boundaries[axis]
                if boundary != CONSTANT and not 0 <= i < length:
                    channels = border.channels if axis == rank - 1 else 1
                    index = replace(index, axis, inward_by_pixels(i, length, channels, boundary))
        return index

    return inward_index
