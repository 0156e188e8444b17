"""Reads the arguments that reductions share."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._call.call import Call
from syclten._call.eager import begin
from syclten._call.operands import host_array, is_weak
from syclten._core.buffers import Array
from syclten._core.views import Shape, View
from syclten._ops import arguments
from syclten._ops.reduce.operation import Reduction
from syclten._ops.reduce.statistics import Statistic

Axes = int | Sequence[int] | None


class Request(NamedTuple):
    """A reduction of which all is settled but the statistic."""

    call: Call
    axes: Shape
    keepdims: bool
    size: int
    """Of the elements that each result draws on, but for a mask."""
    is_masked: bool

    @property
    def values(self) -> View:
        return self.call.inputs[0]

    def run(self, statistic: Statistic, casting: Any = "unsafe") -> Array:
        self.call.yields_scalars = True
        results = self.call.run_all(Reduction(statistic, self.axes, self.keepdims), casting)
        return results if statistic.dtype.names else results[0]


def request(
    arrays: dict[str, Any], axis: Axes, out: Any, keepdims: Any, where: Any = True, **others: Any
) -> Request:
    """The `arrays` broadcast together, and the `others` and the mask to them."""
    is_masked = where is not True and where is not np.True_
    if is_masked:
        is_listed = is_on_host(where) and not isinstance(where, np.ndarray)
        others["where"] = host_array(where, "where").astype(bool) if is_listed else where
    call = begin(out, any(map(is_weak, others.values())), **arrays, **others)
    shapes = dict(zip([*arrays, *others], [view.shape for view in call.inputs], strict=True))
    shape = arguments.broadcast_together(**{name: shapes[name] for name in arrays})
    for name in others:
        arguments.check_broadcasts(shapes[name], shape, name)
    if is_masked and call.inputs[-1].dtype.kind != "b":
        raise TypeError(f"where must be booleans, not {call.inputs[-1].dtype}")
    axes = _reduced_axes(None if axis is None else arguments.integers(axis, "axis"), len(shape))
    return Request(call, axes, bool(keepdims), math.prod([shape[i] for i in axes]), is_masked)


@functools.lru_cache(maxsize=1024)
def _reduced_axes(axis: int | Shape | None, rank: int) -> Shape:
    if axis is None or (not rank and axis in (0, -1)):  # NumPy lets a scalar have one axis
        return tuple(range(rank))
    return tuple(sorted(arguments.normalized_axes(axis, rank, "axis")))
