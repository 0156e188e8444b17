"""Complex data is resampled part by part, which takes arrays and not formulas."""

import contextlib
from collections.abc import Iterator

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.planning import PlanBuilder
from syclten._core.views import Source, View, memory_order, real_parts
from syclten._ops.copy.planning import plan_copy


def as_array(hardware: Hardware, planner: PlanBuilder, source: Source) -> View:
    if isinstance(source, View):
        return source
    array = planner.scratch(source.shape, memory_order(source), source.dtype)
    planner.include(plan_copy(hardware, source, array))
    return array


@contextlib.contextmanager
def real_targets(
    hardware: Hardware, planner: PlanBuilder, target: Source, dtype: DType
) -> Iterator[list[View]]:
    """The parts of a result of `dtype`, which are to be filled within the context."""
    if isinstance(target, View) and target.dtype == dtype:
        yield real_parts(target)
        return
    array = planner.scratch(target.shape, memory_order(target), dtype)
    yield real_parts(array)
    planner.include(plan_copy(hardware, array, target))
