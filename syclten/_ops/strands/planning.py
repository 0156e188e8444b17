"""Deals the lines of views, whose last axis is time, into bundles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local
from syclten._core.views import Axis, S, Source, ceil_div, memory_order, merged, own_axes, sliced
from syclten._ops.strands.specs import Bundles, Staging

MIN_BATCH_RANK = 3  # lower ranks are padded, so that they share their kernels


def time_last(view: Source, axis: int) -> list[int]:
    """The other axes, from slowest to fastest, and then `axis`."""
    return [*(i for i in memory_order(view) if i != axis), axis]


def transposed(view: S, order: Sequence[int]) -> S:
    return view.remap([Axis(view.shape[axis], axis) for axis in order])


def during(view: S, start: int, count: int) -> S:
    return sliced(view, len(view.shape) - 1, start, count)


def in_pieces(view: S, first: int, count: int, step: int, length: int) -> S:
    """With an axis before time, along which `count` pieces begin `step` samples apart."""
    *batch, time = own_axes(view)
    axes = [*batch, Axis(count, time.source, step), Axis(length, time.source)]
    return view.remap(axes, [*[0] * len(batch), first])


class Bundling(NamedTuple):
    staging: Staging
    axes: tuple[Axis, ...]
    """The batch, and then the strands."""

    @classmethod
    def of(cls, staging: Staging, views: Sequence[Source]) -> "Bundling":
        """The views have the same lines. The first has a say in which of them go together."""
        leader = views[0]
        *strides, along = (abs(stride) or math.inf for stride in leader.strides)
        slowest_first = sorted(range(len(strides)), key=lambda axis: -strides[axis])
        batch = merged(slowest_first, views)
        batch = [*[Axis(1)] * (MIN_BATCH_RANK - len(batch)), *batch]
        across = max(reversed(batch), key=lambda axis: min(axis.extent, staging.width * 3 // 4))
        batch.remove(across)
        is_turned = across.source is None or staging.width == 1 or along < strides[across.source]
        return cls(staging._replace(is_turned=is_turned), (*batch, across))

    def arranged(self, view: S, time_first: bool = False) -> S:
        """As the staging takes it, or else with the strands last in any case."""
        (*batch, across), time = self.axes, own_axes(view)[-1]
        is_turned = self.staging.is_turned and not time_first
        return view.remap([*batch, across, time] if is_turned else [*batch, time, across])

    @property
    def bundles(self) -> Bundles:
        shape = Index(axis.extent for axis in self.axes)
        return Bundles(shape, Index((*shape[:-1], ceil_div(shape[-1], self.staging.width))))

    @property
    def groups(self) -> int:
        return math.prod(self.bundles.grid)

    def rows(self, dtype: DType) -> Local:
        staging = self.staging
        return Local((staging.width * staging.pitch if staging.transposes else 1) * dtype.itemsize)

    def tile(self, dtype: DType, samples: int) -> Local:
        return Local(self.staging.width * (samples + 1) * dtype.itemsize)
