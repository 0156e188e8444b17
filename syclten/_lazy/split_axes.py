"""Sources whose axes stand for several, where a reshape joined axes that strides cannot.

Patches are the common case: their number is really a row and a column. Kernels that count through
groups of axes take them as they are, with the target split to match.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syclten._core.views import Axis, S, Shape, Source, merged

Groups = tuple[Shape, ...]
"""The factors of each axis, slowest first."""


class SplitSource(NamedTuple):
    source: Source
    groups: Groups

    @classmethod
    def of(cls, source: Source) -> "SplitSource":
        return cls(source, tuple((n,) for n in source.shape))

    @property
    def shape(self) -> Shape:
        return tuple(map(math.prod, self.groups))

    @property
    def is_plain(self) -> bool:
        return len(self.groups) == len(self.source.shape)

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "SplitSource | None":
        """None if that takes part of a split axis, other than a single element."""
        places, groups = spans(self.groups), []
        for extent, source, step in axes:
            if source is None or extent <= 1:
                groups.append([Axis(extent)])
            elif len(self.groups[source]) == 1:
                groups.append([Axis(extent, places[source][0], step)])
            elif extent == math.prod(self.groups[source]):
                groups.append([Axis(self.source.shape[i], i, step) for i in places[source]])
            else:
                return None
        first = [i for pair in zip(start, self.groups, strict=False) for i in _digits(*pair)]
        return _grouped(self.source, groups, first)

    def refined(self, finer: Groups) -> Source:
        """The source, with its axes split further."""
        axes = []
        for place, wanted in zip(spans(self.groups), finer, strict=True):
            own, group, step = list(place), [], 1
            for extent in reversed(wanted):
                group.append(Axis(extent, own[-1], step))
                step *= extent
                if step == self.source.shape[own[-1]]:
                    own, step = own[:-1], 1
            axes += group[::-1]
        return self.source.remap(axes)


def split(source: S, groups: Groups) -> S:
    axes = [
        Axis(extent, axis, math.prod(group[i + 1 :]))
        for axis, group in enumerate(groups)
        for i, extent in enumerate(group)
    ]
    return source.remap(axes)


def reshaped(source: Source, shape: Shape) -> SplitSource | None:
    """In C order. None if an axis of `shape` would end amid one of the source's."""
    if not source.size:
        return SplitSource.of(source.remap([Axis(n) for n in shape]))
    runs, groups = merged(range(len(source.shape)), [source]), []
    for left in reversed(shape):
        group: list[Axis] = []
        while left > 1:
            extent, axis, step = runs.pop()
            taken = min(left, extent)
            if max(left, extent) % taken:
                return None
            if taken < extent:
                runs.append(Axis(extent // taken, axis, step * taken))
            group, left = [Axis(taken, axis, step), *group], left // taken
        groups.append(group or [Axis(1)])
    return _grouped(source, groups[::-1])


def common_groups(values: Iterable[SplitSource]) -> Groups | None:
    """The coarsest factors into which all these, of one shape, can be split."""
    common = []
    for groups in zip(*(value.groups for value in values), strict=True):
        steps = {math.prod(group[i:]) for group in groups for i in range(len(group))}
        pairs = list(itertools.pairwise([*sorted(steps, reverse=True), 1]))
        if any(outer % inner for outer, inner in pairs):
            return None
        common.append(tuple(outer // inner for outer, inner in pairs))
    return tuple(common)


def spans(groups: Groups) -> list[range]:
    """For each axis, those of the source that make it up."""
    ends = itertools.accumulate(map(len, groups), initial=0)
    return list(itertools.starmap(range, itertools.pairwise(ends)))


def _grouped(
    source: Source, groups: Sequence[list[Axis]], start: Sequence[int] = ()
) -> SplitSource:
    extents = tuple(tuple(axis.extent for axis in group) for group in groups)
    return SplitSource(source.remap([axis for group in groups for axis in group], start), extents)


def _digits(position: int, group: Shape) -> list[int]:
    steps = [math.prod(group[i + 1 :]) for i in range(len(group))]
    return [position // step % max(1, extent) for step, extent in zip(steps, group, strict=True)]
