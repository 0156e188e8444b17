"""Plans the sweep of a filter with feedback: along whole lines, or pieces that carry states."""

import math

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.launches import Launch, Pointer
from syclten._core.views import (
    Source,
    View,
    ceil_div,
    own_axes,
    sliced,
)
from syclten._ops.recursive import tuning
from syclten._ops.recursive.specs import (
    CARRY,
    HELD,
    POWERS,
    CarrySpec,
    Course,
    Runs,
    Stages,
    SweepSpec,
    Transition,
)
from syclten._ops.recursive.sweeps import Sweeper
from syclten._ops.strands.planning import Bundling, during, in_pieces
from syclten._ops.strands.tuning import lone_staging, staging
from syclten._ops.tuning import group_size


class RecursiveSweeper(Sweeper):
    works_in_place = True

    def sweep(
        self, source: Source, target: Source, dtype: DType, first: View | None, backwards: bool
    ) -> View:
        """Few lines are cut into pieces, each swept from rest and then from its true states."""
        (*lines, length), design = source.shape, self.design
        width = staging(self.hardware, self.table.dtype).width
        piece = tuning.piece_length(self.hardware, width, math.prod(lines), length, design.states)
        if not (piece and design.splits):
            return self._launch(source, target, dtype, first, backwards)
        count = (length - 1) // piece
        lead = length - count * piece
        old, new = (during(x, length - lead if backwards else 0, lead) for x in (source, target))
        first = self._launch(old, new, dtype, first, backwards)
        start, step = ((count - 1) * piece, -piece) if backwards else (lead, piece)
        source, target = (in_pieces(x, start, count, step, piece) for x in (source, target))
        at_rest = design.rest(self.table, (*lines, count))
        totals = self._launch(source, target, dtype, at_rest, backwards, is_trial=True)
        firsts = self._carried(totals, first, piece.bit_length() - 1)
        lasts = self._launch(source, target, dtype, firsts, backwards)
        *kept, _, states = own_axes(lasts)
        return lasts.remap([*kept, states], [*[0] * len(lines), count - 1])

    def _launch(
        self,
        source: Source,
        target: Source,
        dtype: DType,
        first: Source | None,
        backwards: bool,
        is_trial: bool = False,
    ) -> View:
        """A trial stores nothing but its last states."""
        design, state, lines, length = (
            self.design,
            self.table.dtype,
            source.shape[:-1],
            source.shape[-1],
        )
        given, last = first or design.first_states(self.table, lines), self.states(lines)
        choose = lone_staging if tuning.is_lone(math.prod(lines), length) else staging
        bundling = Bundling.of(choose(self.hardware, state), [source, target, given, last])
        room = max(design.states, HELD) + 1 if design.form == "polynomial" else design.states
        between = self.scratch((bundling.groups * room * bundling.staging.width,), (0,), state)
        stages = Stages(_pointer(self.table), design.stages, design.order, _pointer(between), room)
        course = Course(
            length,
            int(backwards),
            int(not is_trial),
            bundling.arranged(given, time_first=True).arguments(),
            int(design.is_steady and first is None),
            bundling.arranged(last, time_first=True).arguments(),
        )
        source, target = bundling.arranged(source), bundling.arranged(target)
        spec = SweepSpec(design.form, source.spec(), target.spec(), state, dtype, bundling.staging)
        memory = bundling.tile(state, bundling.staging.length), bundling.rows(state)
        arguments = (
            source.arguments(),
            target.arguments(),
            bundling.bundles,
            stages,
            course,
            *memory,
        )
        self.launches.append(Launch(spec, bundling.groups, bundling.staging.items, arguments))
        return last

    def _carried(self, totals: View, first: View, doublings: int) -> View:
        """The states before each piece of `2**doublings` samples."""
        real, per_level = np.finfo(totals.dtype).dtype, tuning.run_doublings(self.hardware)
        parts, items = totals.dtype.itemsize // real.itemsize, group_size(self.hardware, 64)
        side, block = parts * self.design.states, parts * self.design.order
        levels = max(1, ceil_div((totals.shape[-2] - 1).bit_length(), per_level))
        count = doublings + (levels - 1) * per_level + 1
        squares = self.scratch((count, 2 * side * side), (0, 1), real)
        matrix = Transition(_pointer(self.design.transition(self.table)), side, block)
        arguments = matrix, _pointer(squares), count
        self.launches.append(Launch(CarrySpec(POWERS, real, items), 1, items, arguments))

        def carried(totals: View, doublings: int) -> View:
            (*lines, pieces, _), length = totals.shape, 2**per_level
            runs = Runs(math.prod(lines), pieces, length, ceil_div(pieces, length))
            starts, lasts = self.states((*lines, pieces)), self.states((*lines, runs.per_line))
            power = matrix._replace(entries=_pointer(sliced(squares, 0, doublings, 1)))

            def launch(firsts: View, from_rest: int) -> None:
                arrays = map(_pointer, (totals, starts, firsts, lasts))
                spec, groups = (
                    CarrySpec(CARRY, real, items),
                    ceil_div(runs.lines * runs.per_line, items),
                )
                self.launches.append(Launch(spec, groups, items, (power, runs, *arrays, from_rest)))

            if runs.per_line > 1:
                launch(first, 1)
            launch(carried(lasts, doublings + per_level) if runs.per_line > 1 else first, 0)
            return starts

        return carried(totals, doublings)


def _pointer(view: Source) -> Pointer:
    assert isinstance(view, View)
    return view.arguments().data
