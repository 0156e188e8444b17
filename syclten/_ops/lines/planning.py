"""Plans the launches that scan or reduce one axis.

A line too long for one team is cut into pieces. Its reduction then reduces the pieces' totals. Its
scan reduces the pieces, scans their totals, and scans each piece from there: two reads, one write.
On a GPU, the last two steps are mostly one launch, and a line past the cache takes one pass.
A scan that multiplies floats checks its seams, and one more launch repairs any that failed.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from syclten._core.access import SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Bits, Index, Launch, Local, Pointer, Scalar
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant, zipped
from syclten._core.views import Axis, Shape, Source, View, broadcast, ceil_div, memory_order, merged
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines import tuning
from syclten._ops.lines.short_scan import short_scan_launch, suits_short_scan
from syclten._ops.lines.specs import (
    FLAGS,
    Algebra,
    ChainedScanSpec,
    Ledger,
    Lines,
    ReductionSpec,
    RepairSpec,
    ScanSpec,
    Seams,
    Sweep,
)

MIN_RANK = 3  # lower ranks are padded, so that they share their kernels
WORD = np.dtype(np.int64)


class LinePlanner(PlanBuilder):
    """Gathers the launches of one plan. Sources are the values, or tags and then values."""

    def __init__(self, hardware: Hardware, algebra: Algebra, identity: Bits) -> None:
        super().__init__()
        self.hardware, self.algebra, self.identity = hardware, algebra, identity

    def scan(
        self,
        sources: Sequence[Source],
        target: Source,
        axis: int,
        result: DType,
        exclusive: bool,
        seeds: Source | None = None,
        of_totals: bool = False,
    ) -> None:
        """The totals of pieces are neither cut again nor checked: the pieces' seams are."""
        checks = self.algebra.guesses and not of_totals
        views = [*sources, target, seeds or target]
        sweep, (*sources, target, starts) = self._arrange(views, axis, len(sources), scans=True)
        seeds = seeds and starts
        source = self._elements(sources)
        if seeds is None and suits_short_scan(self.algebra, sweep, source, target):
            scan = self.algebra, self.identity, result, exclusive
            self.launches.append(short_scan_launch(source, target, *scan))
            return
        if chained := tuning.chained(self.hardware, self.algebra, source):
            self._scan_in_one_pass(*chained, source, target, result, exclusive, seeds, checks)
            return
        lines, groups = tuning.share_out(self.hardware, sweep, target.shape, True, not of_totals)
        gathers, is_cut = False, lines.grid[sweep.axis] > 1
        if is_cut:
            totals = self._totals(sweep, lines, groups, source)
            line = len(totals.shape) + sweep.axis
            gathers = seeds is None and not checks and tuning.gathers_totals(self.algebra, lines)
            if not gathers:
                self.scan([totals], totals, line, totals.dtype, True, seeds, of_totals=True)
            seeds = totals
        seed_spec = seeds.spec(in_packets=False) if seeds else None
        spec = ScanSpec(*self._specs(sweep, source, target, result), seed_spec, gathers, checks)
        seams = self._seams(sweep, lines) if checks else None
        more = (seeds.arguments() if seeds else 0, int(exclusive), seams or 0)
        self._launch(spec, lines, groups, source, target, more)
        if seams and (is_cut or sweep.items > 1):
            self._repair(sweep, lines, source, target, result, exclusive, seeds, seams)

    def reduce(
        self,
        sources: Sequence[Source],
        target: Source,
        axis: int,
        result: DType,
        element_of: Callable[..., Source] | None = None,
        may_cut: bool = True,
    ) -> None:
        """`target` has length 1 along `axis`. `element_of` may make one source of several."""
        sweep, (*sources, target) = self._arrange(
            [*sources, target], axis, len(sources), scans=False
        )
        source = element_of(*sources) if element_of else self._elements(sources)
        may_cut = may_cut and not tuning.is_brief(self.hardware, self.algebra, source)
        lines, groups = tuning.share_out(self.hardware, sweep, source.shape, False, may_cut)
        if lines.grid[sweep.axis] > 1:
            totals = self._totals(sweep, lines, groups, source)
            self.reduce([totals], target, len(totals.shape) + sweep.axis, result, may_cut=False)
            return
        spec = ReductionSpec(*self._specs(sweep, source, target, result))
        self._launch(spec, lines, groups, source, target)

    def _scan_in_one_pass(
        self,
        sweep: Sweep,
        lines: Lines,
        source: Source,
        target: Source,
        result: DType,
        exclusive: bool,
        seeds: Source | None,
        checks: bool,
    ) -> None:
        pieces, nodes, level = math.prod(lines.grid), 0, lines.grid[-2]
        while level > 1:
            nodes, level = nodes + level, ceil_div(level, sweep.items)
        words = pieces // lines.grid[-2] * nodes * self.algebra.words
        memory = self.scratch((words + 1 + pieces,), (0,), WORD)
        zeros = Constant(WORD, Scalar(0, 0), memory.shape)
        self.include(plan_copy(self.hardware, zeros, memory))

        totals, abandoned = Pointer(memory.slot, 0), Pointer(memory.slot, words * WORD.itemsize)
        seed_spec = seeds.spec(in_packets=False) if seeds else None
        spec = ChainedScanSpec(*self._specs(sweep, source, target, result), seed_spec, checks)
        seams = self._seams(sweep, lines) if checks else None
        starts = self._for_pieces(sweep, lines, self.algebra.element)
        kept = (seams, starts.arguments()) if seams else (0, 0)
        for repairs, (groups, patience) in enumerate([(pieces, tuning.GPU_PATIENCE), (1, 1)]):
            ledger = Ledger(totals, nodes, abandoned, patience, repairs, Local(4), tuning.GPU_LEAD)
            more = (seeds.arguments() if seeds else 0, int(exclusive), *kept, ledger)
            self._launch(spec, lines._replace(turns=pieces // groups), groups, source, target, more)
        if seams:
            self._repair(sweep, lines, source, target, result, exclusive, starts, seams)

    def _seams(self, sweep: Sweep, lines: Lines) -> Seams:
        """An array that the kernels will not fill has one entry."""
        doubts = self._for_pieces(sweep, lines, FLAGS.dtype, sweep.items > 1)
        ends = self._for_pieces(sweep, lines, self.algebra.ends.dtype, lines.grid[sweep.axis] > 1)
        return Seams(doubts.arguments(), ends.arguments())

    def _repair(
        self,
        sweep: Sweep,
        lines: Lines,
        source: Source,
        target: Source,
        result: DType,
        exclusive: bool,
        starts: Source | None,
        seams: Seams,
    ) -> None:
        own, cells = tuning.repair_sweep(self.hardware, self.algebra, sweep), _cells(sweep, lines)
        seed_spec = starts.spec(in_packets=False) if starts else None
        spec = RepairSpec(*self._specs(own, source, target, result), seed_spec)
        views = source.arguments(), target.arguments(), lines._replace(grid=Index(cells))
        more = self.identity, starts.arguments() if starts else 0, int(exclusive), seams
        groups = ceil_div(math.prod(cells), own.items)
        self.launches.append(Launch(spec, groups, own.items, (*views, *more)))

    def _elements(self, sources: Sequence[Source]) -> Source:
        return sources[0] if len(sources) == 1 else zipped(sources, self.algebra.element)

    def _totals(self, sweep: Sweep, lines: Lines, groups: int, source: Source) -> View:
        totals = self._for_pieces(sweep, lines, self.algebra.element)
        spec = ReductionSpec(*self._specs(sweep, source, totals, totals.dtype))
        self._launch(spec, lines, groups, source, totals)
        return totals

    def _for_pieces(self, sweep: Sweep, lines: Lines, dtype: DType, filled: bool = True) -> View:
        cells = _cells(sweep, lines)
        shape = cells if filled else (1,) * len(cells)
        return broadcast(self.scratch(shape, tuple(range(len(shape))), dtype), cells)

    def _arrange(
        self, views: Sequence[Source], axis: int, source_count: int, scans: bool
    ) -> tuple[Sweep, list[Source]]:
        """The sweep, and the views with their axes as it wants them."""
        leader = views[source_count - 1]
        order, length = memory_order(leader), leader.shape[axis]
        slower = merged(order[: order.index(axis)], views)
        faster = merged(order[order.index(axis) + 1 :], views)
        width = faster[-1].extent if faster else 1
        sweep = tuning.sweep_for(
            self.hardware, self.algebra, views[:source_count], length, width, scans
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
        self, sweep: Sweep, source: Source, target: Source, result: DType
    ) -> tuple[Sweep, Algebra, SourceSpec, TargetSpec, DType, int]:
        specs = source.spec(sweep.lanes > 1), target.spec(sweep.lanes > 1)
        return sweep, self.algebra, *specs, result, len(target.shape)

    def _launch(
        self,
        spec: ScanSpec | ChainedScanSpec | ReductionSpec,
        lines: Lines,
        groups: int,
        source: Source,
        target: Source,
        more: tuple[Any, ...] = (),
    ) -> None:
        tree_bytes = spec.sweep.items * self.algebra.element.itemsize
        exchanges = not isinstance(spec, ReductionSpec) or not self.algebra.commutes
        local = Local(tree_bytes * spec.sweep.count * exchanges), Local(tree_bytes)
        common = source.arguments(), target.arguments(), lines, self.identity
        self.launches.append(Launch(spec, groups, spec.sweep.items, (*common, *local, *more)))


def _cells(sweep: Sweep, lines: Lines) -> Shape:
    """The shape with one entry for each piece of each line."""
    shape = list(lines.shape)
    shape[sweep.axis] = lines.grid[sweep.axis]
    return tuple(shape)
