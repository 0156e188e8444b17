"""Sorts a product's axes into four groups: batch, m, n and k."""

import math
from typing import NamedTuple

from syclten._core.views import Axis, Shape, Source, memory_order, merged
from syclten._ops.contract import tuning

Group = list[Axis]


class Groups(NamedTuple):
    batch: Group
    m: Group
    n: Group
    k: Group

    @property
    def sizes(self) -> Shape:
        return tuple(math.prod(axis.extent for axis in group) for group in self)


def grouped(
    left: Source, right: Source, target: Source, contracted: range, in_any_order: bool
) -> Groups:
    """A batch axis along which an operand is broadcast counts as a free axis of the other."""
    views = [left, right, target]
    free = [axis for axis in memory_order(target) if axis not in contracted]
    m = [axis for axis in free if right.strides[axis] == 0]
    n = [axis for axis in free if left.strides[axis] == 0 and axis not in m]
    batch = [axis for axis in free if axis not in m + n]
    larger = (
        left
        if math.prod(left.shape[i] for i in m) >= math.prod(left.shape[i] for i in n)
        else right
    )
    k = (
        [axis for axis in memory_order(larger) if axis in contracted]
        if in_any_order
        else contracted
    )
    return Groups(*(merged(axes, views) or [Axis(1)] for axes in (batch, m, n, k)))


def as_read(group: Group, operand: Source) -> Group:
    """In the order of the operand, which is read many times, and not in the target's."""
    steps = operand.remap(group).strides
    return [group[i] for i in sorted(range(len(group)), key=lambda i: -abs(steps[i]))]


def with_plain_sides(groups: Groups) -> Groups:
    """Counting through several axes costs divisions, so a side that one axis fills is just that."""
    batch, (m, n) = [axis for axis in groups.batch if axis.extent > 1], groups[1:3]
    if m[-1].extent >= tuning.LONG_SIDE:
        batch, m = batch + m[:-1], m[-1:]
    if n[-1].extent >= tuning.LONG_SIDE:
        batch, n = batch + n[:-1], n[-1:]
    return Groups(batch or [Axis(1)], m, n, groups.k)
