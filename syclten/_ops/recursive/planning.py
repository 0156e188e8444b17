"""Plans a recursive filter whose memory fades, so that every piece of a line can run at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from syclten._core.dtypes import DType, narrowed
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Scalar
from syclten._core.views import Axis, Source, ceil_div, memory_order, merged
from syclten._ops.recursive import tuning
from syclten._ops.recursive.specs import Extension, Pieces, RecursionSpec, Section

MIN_RANK = 3  # lower ranks are padded, so that they share their kernels
WIDE = 16  # lines side by side


class Recursion(NamedTuple):
    sections: tuple[tuple[float, ...], ...]
    """Each has the numbers of a `Section`."""
    decay: float
    """The largest modulus of a pole."""
    both_ways: bool

    def warm_up(self, result: DType) -> int:
        return math.ceil(math.log(float(np.finfo(result).eps) / 16, self.decay))


def state_dtype(hardware: Hardware) -> DType:
    return narrowed(np.dtype("f8"), hardware.has_float64)


def recursion_launch(
    hardware: Hardware,
    source: Source,
    target: Source,
    axis: int,
    recursion: Recursion,
    extension: Extension,
) -> Launch:
    """`target` is an array of floats that overlaps no input, and has room for the pads."""
    order = memory_order(target)
    turn, state = order.index(axis), state_dtype(hardware)
    others = [
        x for some in (order[:turn], order[turn + 1 :]) for x in merged(some, [target, source])
    ]
    across = others.pop(_lane_axis(others)) if others else Axis(1)
    others = [*[Axis(1)] * (MIN_RANK - 2 - len(others)), *others]
    source, target = (
        x.remap([*others, Axis(x.shape[axis], axis), across]) for x in (source, target)
    )

    schedule = tuning.schedule(hardware, across.extent, target.strides[-1] == 1)
    warm_up, in_packets = recursion.warm_up(target.dtype), schedule.lanes > 1
    length = tuning.piece_length(hardware, schedule, warm_up)
    piece = Index((*[1] * len(others), length, schedule.lanes * schedule.strip))
    pieces = Pieces(Index(target.shape), piece, Index(map(ceil_div, target.shape, piece)), warm_up)
    sections = tuple(Section(*(Scalar.of(x, state) for x in one)) for one in recursion.sections)
    views = source.spec(in_packets), target.spec(in_packets)
    spec = RecursionSpec(*views, state, len(sections), recursion.both_ways, schedule)
    arguments = source.arguments(), target.arguments(), sections, extension, pieces
    return Launch(spec, ceil_div(math.prod(pieces.grid), schedule.items), schedule.items, arguments)


def _lane_axis(others: Sequence[Axis]) -> int:
    """The fastest that is wide enough."""
    return max(range(len(others)), key=lambda i: (min(others[i].extent, WIDE), i))
