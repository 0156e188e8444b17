"""Two filters as one operation: an opening, a top-hat, a gradient.

A formula of their results is applied as the second stores its own. A large array is crossed slab by
slab, so that the first one's result stays in the cache.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Halo, Windowed
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Mapped, stored
from syclten._core.views import Source, View, broadcast, memory_order, sliced
from syclten._ops.window.operation import Filtering
from syclten._ops.window.tuning import slab_edges

INPUT, FIRST, SECOND = -1, -2, -3
# Slabs of a quarter the usual size were the fastest. Each computes the second's halo again.
SLAB_SHARE, LEAST_SLAB_HALOS = 4, 8


def stand_in(slot: int, dtype: DType) -> View:
    """For the input or a result, in a `Composite`'s formula."""
    return View(slot, dtype, (), ())


@dataclass(frozen=True)
class Composite(Windowed):
    """The inputs are the source, the first filter's tables, and the second's."""

    first: Windowed
    second: Windowed
    first_tables: int
    is_chained: bool
    """Whether the second reads the first one's result, and not the source."""
    formula: Mapped | None
    """Of `stand_in`s and constants. Without one, the result is the second's."""

    @property
    def name(self) -> str:
        return "morphology"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        (result,) = self.second.results(inputs)
        return (result._replace(dtype=self.formula.dtype) if self.formula else result,)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        first, second = self.first.halos(inputs), self.second.halos(inputs)
        join, halos = sum if self.is_chained else max, {}
        for axis in first.keys() | second.keys():
            a, b = first.get(axis, Halo(0, 0)), second.get(axis, Halo(0, 0))
            before, after = join([a.before, b.before]), join([a.after, b.after])
            halos[axis] = Halo(before, after, wraps=a.wraps or b.wraps)
        return halos

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (source, *tables), (target,), planner = inputs, outputs, PlanBuilder()
        order, count = memory_order(source), self.first_tables
        (earlier,), (later,) = self.first.results(inputs), self.second.results(inputs)
        for rows, needed in self._slabs(hardware, inputs):
            axis = order[0] if rows else 0
            middle = planner.scratch(_part(source, axis, needed).shape, order, earlier.dtype)
            first = _for_rows(self.first, source, needed)
            planner.include(first.plan(hardware, [source, *tables[:count]], [middle]))

            within = rows and needed and range(rows.start - needed.start, rows.stop - needed.start)
            read, its_rows = (middle, within) if self.is_chained else (source, rows)
            sink = _part(target, axis, rows)
            if self.formula:
                result = planner.scratch(sink.shape, order, later.dtype)
                parts = _part(source, axis, rows), _part(middle, axis, within), result
                sink = stored(sink, _applied(self.formula, parts), result)
            second = _for_rows(self.second, read, its_rows)
            planner.include(second.plan(hardware, [read, *tables[count:]], [sink]))
        return planner.plan()

    def _slabs(
        self, hardware: Hardware, inputs: Sequence[Source]
    ) -> Sequence[tuple[range | None, range | None]]:
        """The rows of each along the slowest axis, and those of the first result that it needs."""
        source, order = inputs[0], memory_order(inputs[0])
        filters = self.first, self.second
        if not order or not all(isinstance(x, Filtering) and x.takes_slabs(order) for x in filters):
            return [(None, None)]
        halo, length = self.second.halos(inputs)[order[0]], source.shape[order[0]]
        depth = max(halo.before, halo.after) if self.is_chained else 0
        nbytes = SLAB_SHARE * source.size * source.dtype.itemsize
        edges = slab_edges(hardware, length, nbytes, LEAST_SLAB_HALOS * (halo.before + halo.after))
        if len(edges) == 2 or (halo.wraps and self.is_chained):
            return [(None, None)]
        return [
            (range(start, stop), range(max(0, start - depth), min(length, stop + depth)))
            for start, stop in itertools.pairwise(edges)
        ]


def _part(array: Source, axis: int, rows: range | None) -> Source:
    return sliced(array, axis, rows.start, len(rows)) if rows else array


def _for_rows(filter: Windowed, source: Source, rows: range | None) -> Windowed:
    return filter.of_slab(source, rows) if rows and isinstance(filter, Filtering) else filter


def _applied(formula: Mapped, arrays: Sequence[Source]) -> Mapped:
    """`arrays` are the input and the two results."""
    shape = arrays[0].shape
    inputs = (
        arrays[~x.slot] if isinstance(x, View) and isinstance(x.slot, int) else broadcast(x, shape)
        for x in formula.inputs
    )
    return Mapped(formula.formula, tuple(inputs))
