"""Where a position past the edge of an axis leads."""

from syclten._core.boundaries import EDGE, REFLECT, WRAP
from syclten._kernels.language import clip, device_func, divide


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
