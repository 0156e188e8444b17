"""A distance transform as an operation.

Two scans find the nearest zero along the first axis. Along each further one, an element then takes
the least of its line's costs, each with the way to it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Result
from syclten._core.patterns import WholeLines
from syclten._core.planning import PlanBuilder
from syclten._core.sources import (
    Mapped,
    Positions,
    converted,
    filled_like,
    mapped,
    stored,
    unravelled,
    with_number,
)
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    View,
    dense_strides,
    flipped,
    memory_order,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.distance import tuning
from syclten._ops.distance.planning import nearest_launch
from syclten._ops.distance.specs import FAR, Metric
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra

BOOL, INT32, INT64 = map(np.dtype, ("?", "i4", "i8"))
LONGEST = FAR // 2  # of an axis


@dataclass(frozen=True)
class Distances(WholeLines):
    metric: Metric
    sampling: tuple[float, ...]
    cost: DType
    dtype: DType | None
    """Of the distances, if they are wanted."""
    has_indices: bool
    axes: Shape
    begins: bool = True
    """Otherwise the input holds the costs from other axes."""
    ends: bool = True
    """Otherwise the result does."""

    @property
    def whole_axes(self) -> Shape:
        return self.axes

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape, order = inputs[0].shape, memory_order(inputs[0])
        indices = Result((len(shape), *shape), INT32, (0, *(axis + 1 for axis in order)))
        distances = (
            []
            if self.dtype is None
            else [Result(shape, self.dtype if self.ends else self.cost, order)]
        )
        return (*distances, *[indices] * self.has_indices)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (costs,), planner, target = inputs, PlanBuilder(), outputs[0]
        shape, order = costs.shape, memory_order(costs)
        steps = dense_strides(shape, tuple(range(len(shape))))
        axes = [axis for axis in order if axis in self.axes and shape[axis] > 1]
        ways: Source | None = None
        if self.begins:
            first = max(axes or self.axes, key=lambda axis: max(shape[axis], tuning.LONGEST_STAGED))
            offsets, axes = (
                _nearest_zeros(hardware, planner, costs, first),
                [x for x in axes if x != first],
            )
            costs = self._costs(offsets, first)
            ways = (
                with_number("multiply", converted(offsets, INT64), steps[first])
                if self.has_indices
                else None
            )

        is_direct = (
            self.dtype is not None and isinstance(target, View) and target.dtype == self.cost
        )
        kept = target if is_direct else planner.scratch(shape, order, self.cost)
        kept_ways, own = (
            planner.scratch(shape, order, INT64),
            planner.scratch(shape, order, self.cost),
        )
        # With indices, the last costs are still needed to tell where there is no zero.
        finishes = self.ends and not self.has_indices
        for turn, axis in enumerate(axes, 1):
            sink = (
                stored(target, self._distances(own), own)
                if finishes and turn == len(axes)
                else kept
            )
            carried = ways and (ways, kept_ways, steps[axis])
            planner.launches.append(
                nearest_launch(
                    hardware,
                    self.metric,
                    self.cost,
                    self.sampling[axis],
                    costs,
                    sink,
                    carried,
                    axis,
                )
            )
            costs, ways = kept, ways and kept_ways
        if ways:
            positions = mapped("add", INT64, ways, Positions.of(shape, steps))
            is_found = with_number("less", costs, self._far, BOOL)
            for axis, index in enumerate(unravelled(positions, shape)):
                row = outputs[-1].remap([Axis(n, i + 1) for i, n in enumerate(shape)], [axis])
                planner.include(plan_copy(hardware, _unless(is_found, index, -1), row))
        if self.dtype is not None and not (axes and (finishes or (is_direct and not self.ends))):
            last = self._distances(costs) if self.ends else costs
            planner.include(plan_copy(hardware, last, target, in_packets=costs is not target))
        return planner.plan()

    @property
    def _far(self) -> float:
        return math.inf if self.cost.kind == "f" else FAR

    def _costs(self, offsets: Source, axis: int) -> Source:
        way = mapped("absolute", INT32, offsets)
        cost = converted(way, self.cost)
        if self.metric == "euclidean":
            cost = mapped("square", self.cost, with_number("multiply", cost, self.sampling[axis]))
        return _unless(with_number("less", way, LONGEST, BOOL), cost, self._far)

    def _distances(self, costs: Source) -> Mapped:
        if self.metric == "euclidean":
            return mapped("sqrt", self.cost, costs)
        return _unless(with_number("less", costs, FAR, BOOL), costs, -1)


def _unless(holds: Source, x: Source, number: float) -> Mapped:
    return mapped("where", x.dtype, holds, x, filled_like(x, number))


def _nearest_zeros(hardware: Hardware, planner: PlanBuilder, source: Source, axis: int) -> View:
    """The way to each along the axis. It is at least `LONGEST` if there is none."""
    shape, order = source.shape, memory_order(source)
    offsets, scanned = (planner.scratch(shape, order, INT32) for _ in range(2))
    unit = tuple(int(i == axis) for i in range(len(shape)))
    indices, is_zero = (
        converted(Positions.of(shape, unit), INT32),
        mapped("logical_not", BOOL, source),
    )
    before, after = (mapped("subtract", INT32, x, indices) for x in (offsets, scanned))
    is_before = mapped("less_equal", BOOL, mapped("negative", INT32, before), after)
    nearer = stored(offsets, mapped("where", INT32, is_before, before, after), scanned)
    sweeps: list[tuple[str, int, Source]] = [("maximum", -FAR, offsets), ("minimum", FAR, nearer)]
    for pick, none, target in sweeps:
        scans = LinePlanner(hardware, Algebra(pick, INT32), Scalar.of(none, INT32))
        zeros, sink = _unless(is_zero, indices, none), target
        if pick == "minimum":
            zeros, sink = flipped(zeros), flipped(sink)
        scans.scan([zeros], sink, axis, INT32, exclusive=False)
        planner.include(scans.plan())
    return offsets
