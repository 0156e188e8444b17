"""Cascades of passes as an operation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.boundaries import WRAP
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Halo, Windowed
from syclten._core.views import Shape, Source, memory_order, with_entry
from syclten._ops.window.axes import advanced
from syclten._ops.window.cascades import Cascades, plan_cascades


@dataclass(frozen=True)
class Filtering(Windowed):
    """The inputs are the source, and then any arrays of the bodies' own."""

    cascades: Cascades
    shape: Shape | None = None
    """Of the result, if it is not the source's."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        source = inputs[0]
        return (Result(self.shape or source.shape, self.cascades.dtype, memory_order(source)),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_cascades(hardware, inputs, outputs[0], self.cascades)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        """The cascades may differ in reach and boundary, but none filters an axis twice."""
        reaches = defaultdict(list)
        for one in (one for cascade in self.cascades.each for one in cascade):
            for axis, slide in enumerate(one.sliding.slides):
                if slide.dimension is not None:
                    after = one.sliding.taps_along(axis) - 1 + slide.origin
                    reaches[axis].append((-slide.origin, after, slide.boundary))
        halos = {}
        for axis, found in reaches.items():
            befores, afters, boundaries = map(set, zip(*found, strict=True))
            halos[axis] = Halo(
                max(befores), max(afters), 1, WRAP in boundaries, boundaries > {WRAP}
            )
        return halos

    def of_block(self, block: Source, first: Shape, shape: Shape) -> tuple["Filtering", Shape]:
        """A first pass can skip the halo. Where a later one reads it, it is computed too."""
        axes, slowest = range(len(shape)), memory_order(block)[:1]
        exact = [self._is_filtered_first(axis, axis in slowest) for axis in axes]
        skipped = [first[axis] * exact[axis] for axis in axes]
        computed = tuple(shape[axis] if exact[axis] else block.shape[axis] for axis in axes)
        cascades = self.cascades
        if any(skipped):
            each = []
            for one, *later in cascades.each:
                sliding = one.sliding._replace(slides=advanced(one.sliding.slides, skipped))
                each.append((one._replace(sliding=sliding), *later))
            cascades = cascades._replace(each=tuple(each))
        return Filtering(cascades, computed), tuple(first[axis] - skipped[axis] for axis in axes)

    def takes_slabs(self, order: Shape) -> bool:
        return Filtering(self.cascades.in_order(order))._is_filtered_first(order[0], True)

    def of_slab(self, source: Source, rows: range) -> "Filtering":
        """What computes just these rows along the source's slowest axis, if it `takes_slabs`."""
        order = memory_order(source)
        first = with_entry((0,) * len(order), order[0], rows.start)
        shape = with_entry(source.shape, order[0], len(rows))
        return Filtering(self.cascades.in_order(order)).of_block(source, first, shape)[0]

    def _is_filtered_first(self, axis: int, is_slowest: bool) -> bool:
        """Passes that commute are reordered, and a first stays first if its axis is slowest."""
        return all(
            cascade
            and cascade[0].sliding.taps_along(axis) > 1
            and (is_slowest or len(cascade) == 1)
            for cascade in self.cascades.each
        )
