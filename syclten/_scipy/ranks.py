"""Runs a rank filter."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._core.buffers import Array
from syclten._core.views import Shape
from syclten._ops.rank.selection import Selection
from syclten._ops.window.cascades import Cascades, Pass
from syclten._ops.window.operation import Filtering
from syclten._scipy import filter_arguments as read
from syclten._scipy import filter_arithmetic as choose
from syclten._scipy import neighbourhoods
from syclten._scipy.filter_arithmetic import Data
from syclten._scipy.filter_passes import INT32, sliding_of
from syclten._scipy.filtering import Work, apply, run
from syclten._scipy.neighbourhoods import Kind, Side

MOST_TAPS = 2**26  # a tile then takes some gigabytes


def select(
    input: Any,
    rank_among: Callable[[int], int],
    size: Any,
    footprint: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    axes: Any,
) -> Array:
    """`rank_among` gives the rank from the number of taps."""
    input, footprint = read.with_footprint(input, size, footprint)
    read.check_real(input, "input")
    if footprint is None:
        present = _box(size, len(read.filtered_axes(axes, input.ndim)))
    else:
        present = np.asarray(read.inspected(footprint, "footprint") != 0)
    has_modes = read.is_sequence(mode)  # which only a minimum or a maximum takes
    one_mode = "constant" if has_modes else mode
    sides = neighbourhoods.sides_of(input.ndim, present.shape, axes, one_mode, origin, "footprint")
    taps = int(np.count_nonzero(present))
    rank = rank_among(taps)
    if not -taps <= rank < taps:
        raise RuntimeError(f"rank {rank} is not within a footprint of {taps} elements")

    rank %= taps
    if rank in (0, taps - 1):
        kind: Kind = "maximum" if rank else "fmin" if input.dtype.kind == "f" else "minimum"
        along = read.filtered_axes(axes, input.ndim)
        modes = read.per_axis(mode, len(along), "mode") if has_modes else mode
        if has_modes and len(along) < input.ndim:
            modes = [modes[along.index(side.axis)] for side in sides]
        origins, axes = [x.before - x.taps // 2 for x in sides], [x.axis for x in sides]
        filter = neighbourhoods.extreme(kind, input.ndim, None, present, axes, modes, origins)
        return apply(filter, input, output, cval)
    read.boundary(mode)  # refuses several
    holes = None if taps == present.size else present.tobytes()
    return run(functools.partial(_settle, sides, holes, rank), input, output, cval)


def _box(size: Any, rank: int) -> np.ndarray[Any, Any]:
    shape: Shape = tuple(read.integer(n, "size") for n in read.per_axis(size, rank, "size"))
    if min(shape, default=0) < 0:
        raise ValueError(f"size cannot be negative, but it is {size}")
    if math.prod(shape) > MOST_TAPS:
        raise MemoryError(f"size {shape} makes a window of over 2**26 elements, too many to sort")
    return np.broadcast_to(True, shape)


@functools.lru_cache(maxsize=256)
def _settle(sides: tuple[Side, ...], holes: bytes | None, rank: int, data: Data, cval: Any) -> Work:
    shape, table = tuple(side.taps for side in sides), list[Any]()
    present = np.frombuffer(holes, bool).reshape(shape) if holes else np.broadcast_to(True, shape)
    sliding = sliding_of(sides, choose.rank(data, cval), data)
    selecting = Pass(sliding, None, method=Selection.of(rank, present, table))
    cascades = Cascades(((selecting,),), "sum", data.handed_on, data.output, commute=False)
    return Work(Filtering(cascades), (np.array(table, INT32),))
