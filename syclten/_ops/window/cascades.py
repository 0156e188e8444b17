"""Plans cascades: passes of windows, each of which reads the result of the one before.

Two or three passes share a launch where that is cheaper. A large array is crossed slab by slab,
which keeps the temporaries small.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.planning import PlanBuilder
from syclten._core.views import Axis, Shape, Source, View, memory_order, own_axes, with_entry
from syclten._ops.copy.planning import plan_copy
from syclten._ops.window import costs, tuning
from syclten._ops.window.axes import Arrangement, Sliding, arrangements
from syclten._ops.window.bodies import Body, Box, Method
from syclten._ops.window.boxes.planning import box_candidates
from syclten._ops.window.choice import NOTHING, Candidate, cheapest
from syclten._ops.window.combinations import Combination, combined, sink_for
from syclten._ops.window.joins import joined_candidates
from syclten._ops.window.planning import candidates

Finish = Callable[[Source], Source]

# A fastest axis up to this long is taken for the channels of pixels.
MOST_CHANNELS = 15


class Pass(NamedTuple):
    """A window whose result has its input's shape."""

    sliding: Sliding
    body: Body | None
    """None if only its box or its method can run it."""
    box: Box | None = None
    """The same result, if all the taps of a 1-D window count alike."""
    method: Method | None = None
    """The same result, by kernels of its own."""
    is_rounded: bool = False
    """Whether the cast to the dtype between passes would change none of its results."""

    @property
    def subtracts(self) -> bool:
        return bool(self.body and self.body.subtracts)


Cascade = tuple[Pass, ...]


class Cascades(NamedTuple):
    each: tuple[Cascade, ...]
    """Each starts from the input. An empty one is a copy, and in a longer one all are 1-D."""
    combination: Combination
    handed_on: DType
    """The dtype between passes."""
    dtype: DType
    commute: bool
    """Whether the passes' order and the casts between them matter only through rounding."""

    def in_order(self, order: Shape) -> "Cascades":
        """Passes that commute run from the slowest axis in memory to the fastest."""
        each = (
            _slowest_first(cascade, order) if self.commute else cascade for cascade in self.each
        )
        return self._replace(each=tuple(each))


def plan_cascades(
    hardware: Hardware, inputs: Sequence[Source], target: Source, cascades: Cascades
) -> Plan:
    """The inputs after the first are the bodies' own."""
    order = memory_order(inputs[0])
    cascades = cascades.in_order(order)

    def plan(slabs: Sequence[tuple[Shape, Shape]]) -> Plan:
        parts = (_Slab(hardware, cascades, inputs, *slab).fill(target) for slab in slabs)
        return Plan(functools.reduce(Candidate.then, parts).launches)

    whole = plan([((0,) * len(order), target.shape)])
    hands_on = len(whole.launches) > 1 and sum(map(len, cascades.each)) > 1
    slabs = hands_on and _slabs(hardware, cascades, target.shape, order)
    return plan(slabs) if slabs else whole


def _slowest_first(cascade: Cascade, order: Shape) -> Cascade:
    """A first pass that subtracts stays first, where no rounding has spoilt its differences."""

    def speed(one: Pass) -> list[bool]:
        return [one.sliding.taps_along(axis) == 1 for axis in order]

    kept = int(any(one.subtracts for one in cascade[:1]))
    return (*cascade[:kept], *sorted(cascade[kept:], key=speed))


def _slabs(
    hardware: Hardware, cascades: Cascades, shape: Shape, order: Shape
) -> list[tuple[Shape, Shape]]:
    """Their starts and shapes, if any. Only a first pass can look past a slab's edge."""
    firsts = [one.sliding for cascade in cascades.each for one in cascade[:1]]
    laters = [one.sliding for cascade in cascades.each for one in cascade[1:]]
    origin, nbytes = (0,) * len(shape), math.prod(shape) * cascades.handed_on.itemsize
    for axis in order[:-1]:
        if all(later.taps_along(axis) == 1 for later in laters):
            halo = max(first.taps_along(axis) for first in firsts) - 1
            edges = tuning.slab_edges(hardware, shape[axis], nbytes, halo)
            if len(edges) > 2:
                return [
                    (with_entry(origin, axis, start), with_entry(shape, axis, stop - start))
                    for start, stop in itertools.pairwise(edges)
                ]
    return []


class _Slab:
    """Plans the part of the result that has `shape` and begins at `start`."""

    def __init__(
        self,
        hardware: Hardware,
        cascades: Cascades,
        inputs: Sequence[Source],
        start: Shape,
        shape: Shape,
    ) -> None:
        self.hardware, self.cascades, self.start, self.shape = hardware, cascades, start, shape
        self.source, *self.arrays = inputs

    def fill(self, target: Source) -> Candidate:
        *earlier, last = self.cascades.each
        parts = [self._stages(cascade)[-1] for cascade in earlier]

        def finish(result: Source) -> Source:
            values, cascades = [*(value for value, _ in parts), result], self.cascades
            return combined(values, cascades.combination, cascades.dtype, self.hardware)

        if last:
            ending = cheapest(self._ways(last, self._stages(last[:-1]), self._cut(target), finish))
        else:
            ending = self._copy(finish(self._cut(self.source)), self._cut(target))
        return functools.reduce(Candidate.then, [*(work for _, work in parts), ending])

    def _stages(self, cascade: Cascade) -> list[tuple[Source, Candidate]]:
        """The result after no pass, after one and so on, each with the cheapest way to it."""
        stages: list[tuple[Source, Candidate]] = [(self._cut(self.source), NOTHING)]
        for count in range(1, len(cascade) + 1):
            result = self._scratch(self.cascades.handed_on)
            work = cheapest(self._ways(cascade[:count], stages, result, lambda result: result))
            handing_on = Candidate(costs.handing_on(self.hardware, result), ())
            stages.append((result, work.then(handing_on)))
        return stages

    def _ways(
        self,
        cascade: Cascade,
        stages: Sequence[tuple[Source, Candidate]],
        target: Source,
        finish: Finish,
    ) -> Iterator[Candidate]:
        """To fill `target` with `finish` of the result, with one to three passes in a launch."""
        for count in (3, 2, 1):
            passes, done = cascade[-count:], len(cascade) - count
            if done < 0 or not self._can_join(passes):
                continue
            source, before = stages[done]
            sliding = functools.reduce(_joined, (one.sliding for one in passes))
            if not done:
                source, sliding = self._opening(sliding)
            sink, after = self._ending(sliding.result, target, finish)
            if count == 1:
                source, copying = self._planar(source, sliding)
                before = before.then(copying)
            found = self._launches(passes, arrangements(source, sink, sliding))
            yield from (before.then(candidate).then(after) for candidate in found)

    def _launches(self, passes: Cascade, arranged: Sequence[Arrangement]) -> Iterator[Candidate]:
        bodies, boxes = [x.body for x in passes if x.body], [x.box for x in passes if x.box]
        if len(bodies) == len(passes) == 1:
            yield from candidates(self.hardware, bodies[0], self.arrays, arranged)
        elif len(bodies) == len(passes):
            yield from joined_candidates(self.hardware, bodies, self.arrays, arranged)
        if method := passes[0].method:
            yield from method.candidates(self.hardware, self.arrays[-1], arranged)
        if len(boxes) == len(passes):
            yield from box_candidates(self.hardware, boxes, arranged, has_rival=bool(bodies))

    def _can_join(self, passes: Cascade) -> bool:
        """Whether they can share a launch. Of three, the first runs last."""
        if len(passes) < 3:
            return all(itertools.starmap(self._can_follow, itertools.pairwise(passes)))
        pairs = itertools.permutations(passes, 2)
        can_wait = self.cascades.commute and not passes[0].subtracts
        return can_wait and all(itertools.starmap(self._can_follow, pairs))

    def _can_follow(self, earlier: Pass, later: Pass) -> bool:
        """Whether two passes can do without a cast between them."""
        working = earlier.sliding.working
        needs_no_cast = earlier.is_rounded or working == self.cascades.handed_on
        return (
            all(body.accumulates or body.is_line for body in (earlier.body, later.body) if body)
            and working == later.sliding.working
            and (self.cascades.commute or needs_no_cast)
        )

    def _opening(self, first: Sliding) -> tuple[Source, Sliding]:
        """The input, whole along the window's axes, and the first pass moved to this slab."""
        slides, axes, start = list(first.slides), own_axes(self.source), list(self.start)
        for axis, slide in enumerate(slides):
            if first.taps_along(axis) > 1:
                slides[axis], start[axis] = slide._replace(origin=slide.origin + start[axis]), 0
            else:
                axes[axis] = Axis(self.shape[axis], axis)
        return self.source.remap(axes, start), first._replace(slides=tuple(slides))

    def _ending(self, dtype: DType, target: Source, finish: Finish) -> tuple[Source, Candidate]:
        """Where a launch writes its result of `dtype`, and what is left to do after it."""
        result = self._scratch(dtype)
        value = finish(result)
        if sink := sink_for(value, result, target):
            return sink, NOTHING
        return result, self._copy(value, target)

    def _planar(self, source: Source, sliding: Sliding) -> tuple[Source, Candidate]:
        """If the pass runs along the channels of pixels, a copy with a plane for each.

        In the source nearly every tap would lie past an edge, and no packet would be full.
        """
        *slower, fastest = memory_order(source) or (0,)
        if source.shape != self.shape or source.size <= tuning.SMALL_TERMS:
            return source, NOTHING
        if sliding.taps_along(fastest) == 1 or self.shape[fastest] > MOST_CHANNELS:
            return source, NOTHING
        planar = PlanBuilder().scratch(self.shape, (fastest, *slower), source.dtype)
        return planar, self._copy(source, planar)

    def _cut(self, whole: Source) -> Source:
        return whole.remap([Axis(n, axis) for axis, n in enumerate(self.shape)], self.start)

    def _scratch(self, dtype: DType) -> View:
        return PlanBuilder().scratch(self.shape, memory_order(self.source), dtype)

    def _copy(self, source: Source, target: Source) -> Candidate:
        launches = plan_copy(self.hardware, source, target).launches
        return Candidate(costs.handing_on(self.hardware, target), launches)


def _joined(first: Sliding, second: Sliding) -> Sliding:
    """A 1-D pass as one more dimension of the pass before, whose fill it shares."""
    slides = tuple(
        one if other.dimension is None else other._replace(dimension=len(first.shape))
        for one, other in zip(first.slides, second.slides, strict=True)
    )
    return second._replace(shape=first.shape + second.shape, slides=slides)
