"""Sources whose axes stand for several, where a reshape joined axes that strides cannot.

Patches are the common case: their number is really a row and a column. Kernels that count through
groups of axes take them as they are, with the target split to match.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syclten._core.operations import Splits, finer_axes
from syclten._core.views import Axis, S, Shape, Source, merged


class SplitSource(NamedTuple):
    source: Source
    splits: Splits

    @classmethod
    def of(cls, source: Source) -> "SplitSource":
        return cls(source, tuple((n,) for n in source.shape))

    @property
    def shape(self) -> Shape:
        return tuple(map(math.prod, self.splits))

    @property
    def is_plain(self) -> bool:
        return len(self.splits) == len(self.source.shape)

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "SplitSource | None":
        """None if that takes part of a split axis, other than a single element."""
        places, splits = finer_axes(self.splits), []
        for extent, source, step in axes:
            if source is None or extent <= 1:
                splits.append([Axis(extent)])
            elif len(self.splits[source]) == 1:
                splits.append([Axis(extent, places[source][0], step)])
            elif extent == math.prod(self.splits[source]):
                splits.append([Axis(self.source.shape[i], i, step) for i in places[source]])
            else:
                return None
        first = [i for pair in zip(start, self.splits, strict=False) for i in _digits(*pair)]
        return _grouped(self.source, splits, first)

    def refined(self, finer: Splits) -> Source:
        """The source, with its axes split further."""
        axes = []
        for place, wanted in zip(finer_axes(self.splits), finer, strict=True):
            own, group, step = list(place), [], 1
            for extent in reversed(wanted):
                group.append(Axis(extent, own[-1], step))
                step *= extent
                if step == self.source.shape[own[-1]]:
                    own, step = own[:-1], 1
            axes += group[::-1]
        return self.source.remap(axes)


def split(source: S, splits: Splits) -> S:
    axes = [
        Axis(extent, axis, math.prod(group[i + 1 :]))
        for axis, group in enumerate(splits)
        for i, extent in enumerate(group)
    ]
    return source.remap(axes)


def reshaped(source: Source, shape: Shape) -> SplitSource | None:
    """In C order. None if an axis of `shape` would end amid one of the source's."""
    if not source.size:
        return SplitSource.of(source.remap([Axis(n) for n in shape]))
    runs, splits = merged(range(len(source.shape)), [source]), []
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
        splits.append(group or [Axis(1)])
    return _grouped(source, splits[::-1])


def common_splits(values: Iterable[SplitSource]) -> Splits | None:
    """The coarsest lengths into which all these, of one shape, can be split."""
    common = []
    for splits in zip(*(value.splits for value in values), strict=True):
        steps = {math.prod(group[i:]) for group in splits for i in range(len(group))}
        pairs = list(itertools.pairwise([*sorted(steps, reverse=True), 1]))
        if any(outer % inner for outer, inner in pairs):
            return None
        common.append(tuple(outer // inner for outer, inner in pairs))
    return tuple(common)


def _grouped(
    source: Source, splits: Sequence[list[Axis]], start: Sequence[int] = ()
) -> SplitSource:
    extents = tuple(tuple(axis.extent for axis in group) for group in splits)
    return SplitSource(source.remap([axis for group in splits for axis in group], start), extents)


def _digits(position: int, group: Shape) -> list[int]:
    steps = [math.prod(group[i + 1 :]) for i in range(len(group))]
    return [position // step % max(1, extent) for step, extent in zip(steps, group, strict=True)]
