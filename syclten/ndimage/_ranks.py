"""Median, rank and percentile filters."""

from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.arguments import Ints
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy.filter_arguments import Modes
from syclten._scipy.ranks import select


@public
def median_filter(
    input: Operand,
    size: Ints | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The median of each neighbourhood; of an even number of values, the upper middle one.

    Parameters
    ----------
    input, size, footprint, output, mode, cval, origin, axes
        As in `rank_filter`.

    Examples
    --------
    >>> ndimage.median_filter([1, 2, 99, 4, 5], 3)
    array([1, 2, 4, 5, 5])
    """
    return select(input, lambda taps: taps // 2, size, footprint, output, mode, cval, origin, axes)


@public
def rank_filter(
    input: Operand,
    rank: int,
    size: Ints | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The value at one place in the order of each neighbourhood. NaN comes last.

    Parameters
    ----------
    rank : int
        0 for the least. A negative one counts from the greatest.
    input, size, footprint, output, cval, origin, axes
        As in `minimum_filter`.
    mode : str
        As in `correlate`.

    Examples
    --------
    >>> ndimage.rank_filter([3, 1, 4, 1, 5, 9], -2, size=5)
    array([3, 3, 4, 5, 9, 9])
    """
    rank = read.integer(rank, "rank")
    return select(input, lambda taps: rank, size, footprint, output, mode, cval, origin, axes)


@public
def percentile_filter(
    input: Operand,
    percentile: float,
    size: Ints | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """The value that so many hundredths of each neighbourhood lie below, with no interpolation.

    Parameters
    ----------
    percentile : float
        Up to 100. A negative one counts from 100.
    input, size, footprint, output, mode, cval, origin, axes
        As in `rank_filter`.

    Examples
    --------
    >>> ndimage.percentile_filter([3, 1, 4, 1, 5, 9], 25, size=5)
    array([1, 1, 1, 1, 4, 5])
    """
    percentile = read.number(percentile, "percentile")
    if not -100 <= percentile <= 100:
        error = RuntimeError if percentile == percentile else ValueError
        raise error(f"percentile must lie between -100 and 100, not {percentile}")
    share = percentile + 100.0 if percentile < 0 else percentile

    def rank_among(taps: int) -> int:
        return taps - 1 if share == 100 else int(float(taps) * share / 100.0)

    return select(input, rank_among, size, footprint, output, mode, cval, origin, axes)
