"""Plans the launches that scan or reduce one axis.

A line too long for one team is cut into pieces. Its reduction then reduces the pieces' totals. Its
scan reduces the pieces, scans their totals, and scans each piece from there: two reads, one write.
"""

from collections.abc import Sequence
from typing import Any

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Local, Plan, Scalar
from syclten._core.specs.access import (
    ArraySpec,
    PairSpec,
    ProductSpec,
    SourceSpec,
)
from syclten._core.specs.contraction import Semiring
from syclten._core.specs.scan import Algebra, Lines, ReductionSpec, ScanSpec, Sweep
from syclten._core.views import Axis, Shape, View, dense_strides, memory_order, merged
from syclten._schedules.lines import share_out, sweep_for

MIN_RANK = 3  # lower ranks are padded, so that they share their kernels


class LinePlanner:
    """Gathers the launches of one plan. Sources are one view, or tags and values."""

    def __init__(
        self, hardware: Hardware, algebra: Algebra, identity: Scalar, target: View
    ) -> None:
        self.hardware, self.algebra, self.identity = hardware, algebra, identity
        self.launches: list[Launch] = []
        self._scratch_bytes: list[int] = []
        self._first_scratch_slot = target.slot + 1

    def plan(self) -> Plan:
        return Plan(tuple(self.launches), tuple(self._scratch_bytes))

    def scratch(self, shape: Shape, order: Shape, dtype: DType | None = None) -> View:
        slot = self._first_scratch_slot + len(self._scratch_bytes)
        dtype = self.algebra.element if dtype is None else dtype
        view = View(slot, dtype, shape, dense_strides(shape, order))
        self._scratch_bytes.append(max(1, view.size) * dtype.itemsize)
        return view

    def scan(
        self,
        sources: Sequence[View],
        target: View,
        axis: int,
        result: DType,
        exclusive: bool,
        seeds: View | None = None,
        may_cut: bool = True,
    ) -> None:
        views = [*sources, target, seeds or target]
        sweep, (*sources, target, starts) = self._arrange(views, axis, len(sources), scans=True)
        seeds = seeds and starts
        lines, groups = share_out(self.hardware, sweep, target.shape, True, may_cut)
        if lines.grid[sweep.axis] > 1:
            totals = self._totals(sweep, lines, groups, sources)
            line = len(totals.shape) + sweep.axis
            self.scan([totals], totals, line, totals.dtype, True, seeds, may_cut=False)
            seeds = totals
        seed_spec = seeds and ArraySpec(seeds.dtype, step=None)
        spec = ScanSpec(*self._specs(sweep, sources, target, result), seed_spec)
        more = ((seeds or target).arguments(), int(exclusive))
        self._launch(spec, lines, groups, sources, target, more)

    def reduce(
        self,
        sources: Sequence[View],
        target: View,
        axis: int,
        result: DType,
        mean: tuple[DType, int] | None = None,
        product: Semiring | None = None,
        may_cut: bool = True,
    ) -> None:
        """`target` has length 1 along `axis`. A mean needs its dtype and its count.

        With `product`, the elements are the products of two sources.
        """
        sweep, (*sources, target) = self._arrange(
            [*sources, target], axis, len(sources), scans=False
        )
        lines, groups = share_out(self.hardware, sweep, sources[0].shape, False, may_cut)
        if lines.grid[sweep.axis] > 1:
            totals = self._totals(sweep, lines, groups, sources, product)
            self.reduce(
                [totals], target, len(totals.shape) + sweep.axis, result, mean, may_cut=False
            )
            return
        quotient, count = mean or (None, 1)
        spec = ReductionSpec(*self._specs(sweep, sources, target, result, product), quotient)
        self._launch(spec, lines, groups, sources, target, (count,))

    def _totals(
        self,
        sweep: Sweep,
        lines: Lines,
        groups: int,
        sources: Sequence[View],
        product: Semiring | None = None,
    ) -> View:
        shape = list(lines.shape)
        shape[sweep.axis] = lines.grid[sweep.axis]
        totals = self.scratch(tuple(shape), tuple(range(len(shape))))
        spec = ReductionSpec(*self._specs(sweep, sources, totals, totals.dtype, product), None)
        self._launch(spec, lines, groups, sources, totals, (1,))
        return totals

    def _arrange(
        self, views: Sequence[View], axis: int, source_count: int, scans: bool
    ) -> tuple[Sweep, list[View]]:
        """The sweep, and the views with their axes as it wants them."""
        leader = views[source_count - 1]
        order, length = memory_order(leader), leader.shape[axis]
        slower = merged(order[: order.index(axis)], views)
        faster = merged(order[order.index(axis) + 1 :], views)
        sweep = sweep_for(
            self.hardware, self.algebra, length, faster[-1].extent if faster else 1, scans
        )
        others, column = [*slower, *faster], []
        if not sweep.along:
            # Lanes want lines side by side, even if they have to be gathered.
            beside = len(others) - 1 if faster else None
            if sweep.lanes > 1 and others and (not faster or 2 * faster[-1].extent < sweep.lanes):
                beside = max(range(len(others)), key=lambda i: (min(others[i].extent, 64), i))
            column = [Axis(1) if beside is None else others.pop(beside)]
        padding = [Axis(1)] * (MIN_RANK - 1 - len(others) - len(column))
        return sweep, [
            view.remap([*padding, *others, Axis(view.shape[axis], axis), *column]) for view in views
        ]

    def _specs(
        self,
        sweep: Sweep,
        sources: Sequence[View],
        target: View,
        result: DType,
        product: Semiring | None = None,
    ) -> tuple[Sweep, Algebra, SourceSpec, ArraySpec, DType, int]:
        def spec(view: View) -> ArraySpec:
            return view.spec() if sweep.lanes > 1 else ArraySpec(view.dtype, step=None)

        first, last = spec(sources[0]), spec(sources[-1])
        source: SourceSpec = PairSpec(first, last) if len(sources) > 1 else first
        if product:
            source = ProductSpec(first, last, product.multiply, product.operands, product.swapped)
        return sweep, self.algebra, source, spec(target), result, len(target.shape)

    def _launch(
        self,
        spec: ScanSpec | ReductionSpec,
        lines: Lines,
        groups: int,
        sources: Sequence[View],
        target: View,
        more: tuple[Any, ...],
    ) -> None:
        source = tuple(view.arguments() for view in sources)
        tree_bytes = spec.sweep.items * self.algebra.element.itemsize
        exchanges = isinstance(spec, ScanSpec) or not self.algebra.commutes
        local = Local(tree_bytes * spec.sweep.count * exchanges), Local(tree_bytes)
        common = (
            source if len(source) > 1 else source[0],
            target.arguments(),
            lines,
            self.identity,
        )
        self.launches.append(Launch(spec, groups, spec.sweep.items, (*common, *local, *more)))
