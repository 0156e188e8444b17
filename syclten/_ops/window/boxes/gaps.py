"""Takes the middle out of a wide window, and plans the launches that total it for every block."""

import math

from syclten._core.boundaries import CONSTANT, EDGE, REFLECT, WRAP
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch
from syclten._core.planning import PlanBuilder
from syclten._core.views import Source, View, broadcast, ceil_div, with_entry
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Box
from syclten._ops.window.boxes import tuning
from syclten._ops.window.boxes.specs import Gap, Run, RunSpec, Schedule, Share


def with_gap(
    hardware: Hardware, box: Box, arranged: Arrangement, axis: int, schedule: Schedule
) -> tuple[list[Launch], Arrangement, Gap]:
    """The window that remains has one block's taps or more, and fewer than two blocks'."""
    block, window = schedule.block, arranged.window
    planner = _TotalsPlanner(hardware, box, arranged, axis, schedule)
    origin, taps, repeats = _folded(arranged, axis, least=2 * block)
    totals = None
    for run in repeats:
        totals = planner.totals(arranged.source, run, 1, totals)
    kept, blocks = block + taps % block, ceil_div(window.outputs[axis], block)
    totals = planner.totals(arranged.source, Run(origin + kept, taps - kept, block), blocks, totals)
    window = window._replace(
        taps=Index(with_entry(window.taps, axis, kept)),
        origin=Index(with_entry(window.origin, axis, origin)),
    )
    return planner.launches, arranged._replace(window=window), Gap(taps - kept, totals.arguments())


def _folded(arranged: Arrangement, axis: int, least: int) -> tuple[int, int, list[Run]]:
    """The origin and taps of a window without what repeats past the edges, and runs of that."""
    window, border = arranged.window, arranged.border
    origin, taps, outputs = window.origin[axis], window.taps[axis], window.outputs[axis]
    length, boundary = border.shape[axis], border.boundaries[axis]
    if boundary in (CONSTANT, EDGE):
        before = max(0, min(-origin - outputs, taps - least))
        after = max(0, min(origin + taps - length, taps - before - least))
        runs = [Run(-1, 1, 0, times=before), Run(length, 1, 0, times=after)]
    else:
        period = max(1, length if boundary == WRAP else 2 * length - 2 * (boundary == REFLECT))
        before, runs = 0, [Run(0, period, 0, times=(taps - least) // period)]
    runs = [run for run in runs if run.times]
    return origin + before, taps - sum(run.count * run.times for run in runs), runs


class _TotalsPlanner(PlanBuilder):
    def __init__(
        self, hardware: Hardware, box: Box, arranged: Arrangement, axis: int, schedule: Schedule
    ) -> None:
        super().__init__()
        self.hardware, self.box, self.arranged = hardware, box, arranged
        self.axis, self.schedule = axis, schedule

    def totals(self, source: Source, run: Run, count: int, earlier: View | None) -> View:
        """Those of `count` runs, each merged with `earlier`. A long run is cut into parts."""
        if run.hop > run.step:
            part = run.hop // run.step  # so that neighbours share them
        else:
            part = tuning.SHORT_RUN if run.hop else self.schedule.block * tuning.SHORT_RUN
        whole, rest = divmod(run.count, part)
        if whole < 2 or run.count <= tuning.LONGEST_RUN:
            return self._launch(source, run, count, earlier)
        if rest:
            last = run._replace(first=run.first + whole * part * run.step, count=rest)
            earlier = self._launch(source, last, count, earlier)
        grain = math.gcd(run.hop, part * run.step)
        outer = Run(0, whole, run.hop // grain, part * run.step // grain, run.times)
        needed = (count - 1) * outer.hop + (whole - 1) * outer.step + 1
        parts = self._launch(source, Run(run.first, part, grain, run.step), needed, None)
        return self.totals(parts, outer, count, earlier)

    def _launch(self, source: Source, run: Run, count: int, earlier: View | None) -> View:
        arranged, axis, items = self.arranged, self.axis, self.schedule.items
        shape = with_entry(arranged.target.shape, axis, count)
        reads_totals = source is not arranged.source
        target = self.scratch(shape, tuple(range(len(shape))), self.box.spec.total)
        lanes = 1 if reads_totals else self.schedule.lanes
        reading = source.spec(lanes > 1), arranged.operands.working, reads_totals
        spec = RunSpec(self.box.spec, *reading, len(shape), axis, lanes, items)
        grid = Index((*shape[:-1], ceil_div(shape[-1], spec.across)))
        share = Share(Index(shape), grid, tuning.run_turns(self.hardware, run.count))
        border = arranged.border
        merged = broadcast(earlier or target, shape).arguments(), int(earlier is not None)
        arguments = source.arguments(), border, self.box.arguments, target.arguments(), run, share
        groups = ceil_div(math.prod(grid), items * share.turns)
        self.launches.append(Launch(spec, groups, items, (*arguments, *merged)))
        return target
