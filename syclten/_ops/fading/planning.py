"""Plans a recursive filter whose memory fades, so that every piece of a line can run at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from syclten._core.dtypes import DType, narrowed
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan, Scalar
from syclten._core.planning import PlanBuilder
from syclten._core.views import Axis, Source, ceil_div, memory_order, merged, sliced
from syclten._ops.copy.planning import plan_copy
from syclten._ops.fading import tuning
from syclten._ops.fading.specs import Extension, Pieces, RecursionSpec, Section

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


def plan_recursion(
    hardware: Hardware,
    source: Source,
    target: Source,
    axis: int,
    recursion: Recursion,
    extension: Extension,
    in_place: bool = False,
) -> Plan:
    """`target` is an array of floats with room for the pads. If `in_place`, it holds `source`."""
    planner, order = PlanBuilder(), memory_order(target)
    others = [i for i in order if i != axis and target.shape[i] > 1]
    # A GPU's neighbouring work-items must read neighbouring elements.
    turns = tuning.turns_lines(hardware, target.shape[axis], target.size, target.strides[axis])
    if not (others and (in_place or turns)):
        return Plan((_launch(hardware, source, target, axis, recursion, extension),))
    order = (axis, *(i for i in order if i != axis)) if turns else order
    across, count = others[0], target.shape[others[0]]
    slabs = ceil_div(target.size, tuning.slab_elements(hardware))
    thickness = WIDE * ceil_div(count, WIDE * slabs) if len(others) == 1 else ceil_div(count, slabs)
    for first in range(0, count, thickness):
        old, new = (
            sliced(x, across, first, min(thickness, count - first)) for x in (source, target)
        )
        staged = planner.scratch(old.shape, order, old.dtype)
        result = planner.scratch(new.shape, order, new.dtype) if turns else new
        planner.include(plan_copy(hardware, old, staged))
        planner.launches.append(_launch(hardware, staged, result, axis, recursion, extension))
        if turns:
            planner.include(plan_copy(hardware, result, new))
    return planner.plan()


def _launch(
    hardware: Hardware,
    source: Source,
    target: Source,
    axis: int,
    recursion: Recursion,
    extension: Extension,
) -> Launch:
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
