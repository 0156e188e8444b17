"""Plans the sweep of a filter without feedback."""

from syclten._core.dtypes import DType
from syclten._core.padding import Margin, padded
from syclten._core.sources import converted, mapped
from syclten._core.views import (
    Source,
    View,
    broadcast,
    reversed_along,
    sliced,
)
from syclten._ops.correlate.planning import plan_line_convolution
from syclten._ops.recursive.sweeps import Sweeper
from syclten._ops.strands.planning import during


class TransversalSweeper(Sweeper):
    """Without feedback a sweep is a convolution, and the states are what overhangs its end."""

    works_in_place = False

    def sweep(
        self, source: Source, target: Source, dtype: DType, first: View | None, backwards: bool
    ) -> View:
        (*lines, length), order, wide = source.shape, self.design.order, self.table.dtype
        taps, time = sliced(self.table, 0, 0, order + 1), len(lines)
        lead = min(order, length) if first or self.design.is_steady else 0
        if length > lead:
            # Flipping the taps, and not the data, keeps its packets whole.
            some = reversed_along(taps, 0) if backwards else taps
            rest = during(target, 0 if backwards else lead, length - lead)
            start = order if backwards else lead
            self.include(
                plan_line_convolution(self.hardware, source, some, rest, time, start, dtype)
            )
        if backwards:
            source, target = reversed_along(source, time), reversed_along(target, time)
        last = self.states(tuple(lines))
        given: Source | None = first
        if first is None and self.design.is_steady:
            scale = broadcast(during(source, 0, 1), last.shape)
            given = mapped(
                "multiply", wide, self.design.first_states(self.table, tuple(lines)), scale
            )
        if lead and given:
            sums = self._convolved(during(source, 0, lead), taps, 0, lead)
            head = converted(mapped("add", wide, sums, during(given, 0, lead)), dtype)
            self.copy(head, during(target, 0, lead))
        kept = min(order, length)
        overhang = (
            self._convolved(during(source, length - kept, kept), taps, kept, order)
            if order
            else last
        )
        if given and order > length:
            margins = [*[Margin(0, 0)] * time, Margin(0, length)]
            overhang = mapped(
                "add", wide, overhang, padded(during(given, length, order - length), margins)
            )
        self.copy(overhang, last)
        return last

    def _convolved(self, source: Source, taps: Source, start: int, count: int) -> Source:
        """From a dense copy, so that one kernel serves both ends and both directions."""
        order, wide, time = tuple(range(len(source.shape))), self.table.dtype, len(source.shape) - 1
        dense = self.scratch(source.shape, order, wide)
        sums = self.scratch((*source.shape[:-1], count), order, wide)
        self.copy(source, dense)
        self.include(plan_line_convolution(self.hardware, dense, taps, sums, time, start, wide))
        return sums
