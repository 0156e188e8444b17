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
    steps,
)


@device_func
def floor_divide(a: int, b: int) -> int:
    return divide(a, b) if a >= 0 else -1 - divide(-1 - a, b)


@device_func
def fold(i: int, length: int, boundary: int) -> int:
    """The position in an axis whose value numpy.pad would put at `i`."""
    if boundary == EDGE or length == 1:
        return clip(i, 0, length - 1)
    period = length if boundary == WRAP else 2 * length - 2 * (boundary == REFLECT)
    i -= floor_divide(i, period) * period
    return i if i < length else period - i - (boundary != REFLECT)


@device_func
def fold_pixels(i: int, length: int, channels: int, boundary: int) -> int:
    """The same in an axis of interleaved channels, each of which keeps to itself."""
    pixel = floor_divide(i, channels)
    return i + (fold(pixel, divide(length, channels), boundary) - pixel) * channels


@cache
def index_folder(rank: int) -> Kernel:
    """The same on every axis. An index stays outside where the boundary is a constant."""

    @device_func
    def fold_index(border: Border, index: Index) -> Index:
        if not inside(index, border.shape) and dot(border.boundaries, border.boundaries):
            for axis in steps(rank):
                i, length, boundary = index[axis], border.shape[axis], border.boundaries[axis]
                if boundary != CONSTANT and not 0 <= i < length:
                    channels = border.channels if axis == rank - 1 else 1
                    index = replace(index, axis, fold_pixels(i, length, channels, boundary))
        return index

    return fold_index
