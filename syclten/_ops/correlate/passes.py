"""Plans chains of correlations, each pass of which reads the result of the one before.

The last two or three passes of a chain share a launch where they can. A large array is crossed
slab by slab, which keeps the temporaries small.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.planning import PlanBuilder
from syclten._core.views import Axis, Shape, Source, View, memory_order, own_axes
from syclten._ops.copy.planning import plan_copy
from syclten._ops.correlate.combinations import Combination, combined, divided, sink_for
from syclten._ops.correlate.planning import SMALL_TERMS, Correlation, plan_correlation
from syclten._ops.correlate.separable import plan_separable
from syclten._ops.correlate.slabs import slab_edges
from syclten._ops.correlate.stacked import plan_stacked

Finish = Callable[[Source], Source]
JointPlanner = Callable[[Hardware, Sequence[Source], Source, Correlation], Plan | None]

# A fastest axis up to this long is taken for the channels of pixels.
MOST_CHANNELS = 15


class Pass(NamedTuple):
    """A correlation whose result has its input's shape."""

    correlation: Correlation
    weights: tuple[Axis, ...]
    """The filter, as a view of the last input from the index `start`."""
    start: Shape
    divisor: float = 1

    def taps_along(self, axis: int) -> int:
        dimension = self.correlation.slides[axis].dimension
        return 1 if dimension is None else self.weights[dimension].extent


Chain = tuple[Pass, ...]


class Passes(NamedTuple):
    chains: tuple[Chain, ...]
    """Each starts from the input. An empty one is a copy, and in a longer one all are 1-D."""
    combination: Combination
    handed_on: DType
    """The dtype between passes."""
    dtype: DType
    commute: bool
    """Whether the passes' order and the casts between them matter only through rounding."""


def plan_passes(
    hardware: Hardware, inputs: Sequence[Source], target: Source, passes: Passes
) -> Plan:
    order = memory_order(inputs[0])
    if passes.commute:
        chains = (tuple(sorted(chain, key=_slowest_first(order))) for chain in passes.chains)
        passes = passes._replace(chains=tuple(chains))

    def plan(slabs: Sequence[tuple[Shape, Shape]]) -> Plan:
        builder = PlanBuilder()
        for start, shape in slabs:
            _Slab(hardware, builder, passes, inputs[0], inputs[-1], start, shape).fill(target)
        return builder.plan()

    whole = plan([((0,) * len(order), target.shape)])
    hands_on = len(whole.launches) > 1 and sum(map(len, passes.chains)) > 1
    slabs = hands_on and _slabs(hardware, passes, target.shape, order)
    return plan(slabs) if slabs else whole


def _slowest_first(order: Shape) -> Callable[[Pass], list[bool]]:
    return lambda one: [one.taps_along(axis) == 1 for axis in order]


def _slabs(
    hardware: Hardware, passes: Passes, shape: Shape, order: Shape
) -> list[tuple[Shape, Shape]]:
    """Their starts and shapes, if any. Only a first pass can look past a slab's edge."""
    chains, origin = [chain for chain in passes.chains if chain], (0,) * len(shape)
    nbytes = math.prod(shape) * passes.handed_on.itemsize
    for axis in order[:-1]:
        if all(later.taps_along(axis) == 1 for chain in chains for later in chain[1:]):
            halo = max((chain[0].taps_along(axis) - 1 for chain in chains), default=0)
            edges = slab_edges(hardware, shape[axis], nbytes, halo)
            if len(edges) > 2:
                return [
                    (_with(origin, axis, start), _with(shape, axis, stop - start))
                    for start, stop in itertools.pairwise(edges)
                ]
    return []


def _with(index: Shape, axis: int, value: int) -> Shape:
    return (*index[:axis], value, *index[axis + 1 :])


class _Slab(NamedTuple):
    """Plans the part of the result that has `shape` and begins at `start`."""

    hardware: Hardware
    builder: PlanBuilder
    passes: Passes
    source: Source
    weights: Source
    start: Shape
    shape: Shape

    def fill(self, target: Source) -> None:
        *earlier, last = self.passes.chains
        parts = [self._result(chain) for chain in earlier]

        def finish(result: Source) -> Source:
            return combined(
                [*parts, result], self.passes.combination, self.passes.dtype, self.hardware
            )

        if last:
            self._run(last, self._cut(target), finish)
        else:
            self._copy(finish(self._cut(self.source)), self._cut(target))

    def _result(self, chain: Chain) -> Source:
        if not chain:
            return self._cut(self.source)
        result = self._scratch(self.passes.handed_on)
        self._run(chain, result)
        return result

    def _run(self, chain: Chain, target: Source, finish: Finish = lambda result: result) -> None:
        """Fill `target` with `finish` of the chain's result."""
        for count, planner in [(3, plan_stacked), (2, plan_separable)]:
            if self._can_join(chain, count) and self._run_joined(
                chain, count, planner, target, finish
            ):
                return
        earlier, last = chain[:-1], chain[-1]
        source, correlation = (
            (self._result(earlier), last.correlation) if earlier else self._opening(last)
        )
        inputs = self._planar(source, last), self._weights(last)
        sink, rest = self._ending(last, target, finish)
        self.builder.include(plan_correlation(self.hardware, inputs, sink, correlation))
        self.builder.include(rest)

    def _run_joined(
        self, chain: Chain, count: int, planner: JointPlanner, target: Source, finish: Finish
    ) -> bool:
        """The same with one launch for the last `count` passes, if there is a kernel for that."""
        earlier, joined = chain[:-count], functools.reduce(_joined, chain[-count:])
        handed_on = self._scratch(self.passes.handed_on)
        source, correlation = (handed_on, joined.correlation) if earlier else self._opening(joined)
        inputs = source, *map(self._weights, chain[-count:])
        sink, rest = self._ending(joined, target, finish)
        plan = planner(self.hardware, inputs, sink, correlation)
        if plan is None:
            return False
        if earlier:
            self._run(earlier, handed_on)
        self.builder.include(plan)
        self.builder.include(rest)
        return True

    def _can_join(self, chain: Chain, count: int) -> bool:
        """Whether the last `count` passes can share a launch. Three run in another order."""
        joined = chain[-count:]
        if len(chain) < count or (count > 2 and not self.passes.commute):
            return False
        pairs = itertools.permutations(joined, 2) if count > 2 else [joined]
        return all(itertools.starmap(self._can_follow, pairs))

    def _can_follow(self, earlier: Pass, later: Pass) -> bool:
        """Whether two passes can do without a cast or a division between them."""
        first, second = earlier.correlation, later.correlation
        return (
            first.summation is None
            and first.precision == second.precision
            and (self.passes.commute or first.precision == self.passes.handed_on)
            and (earlier.divisor == 1 or first.fill == Scalar(0, 0))
        )

    def _opening(self, first: Pass) -> tuple[Source, Correlation]:
        """The input, whole along the filtered axes, and the first pass moved to this slab."""
        slides = list(first.correlation.slides)
        axes, start = own_axes(self.source), list(self.start)
        for axis, slide in enumerate(slides):
            if first.taps_along(axis) > 1:
                slides[axis], start[axis] = slide._replace(origin=slide.origin + start[axis]), 0
            else:
                axes[axis] = Axis(self.shape[axis], axis)
        return self.source.remap(axes, start), first.correlation._replace(slides=tuple(slides))

    def _ending(self, last: Pass, target: Source, finish: Finish) -> tuple[Source, Plan]:
        """Where the last pass writes, and what is left to do after it."""
        result = self._scratch(last.correlation.dtype)
        value = finish(divided(result, last.divisor, self.passes.handed_on, self.hardware))
        if sink := sink_for(value, result, target):
            return sink, Plan(())
        return result, plan_copy(self.hardware, value, target)

    def _planar(self, source: Source, one: Pass) -> Source:
        """If the pass runs along the channels of pixels, a copy with a plane for each.

        In the source nearly every tap would lie past an edge, and no packet would be full.
        """
        *slower, fastest = memory_order(source) or (0,)
        if source.shape != self.shape or source.size <= SMALL_TERMS:
            return source
        if one.taps_along(fastest) == 1 or self.shape[fastest] > MOST_CHANNELS:
            return source
        planar = self.builder.scratch(self.shape, (fastest, *slower), source.dtype)
        self._copy(source, planar)
        return planar

    def _weights(self, one: Pass) -> Source:
        return self.weights.remap(one.weights, one.start)

    def _cut(self, whole: Source) -> Source:
        return whole.remap([Axis(n, axis) for axis, n in enumerate(self.shape)], self.start)

    def _scratch(self, dtype: DType) -> View:
        return self.builder.scratch(self.shape, memory_order(self.source), dtype)

    def _copy(self, source: Source, target: Source) -> None:
        self.builder.include(plan_copy(self.hardware, source, target))


def _joined(first: Pass, second: Pass) -> Pass:
    """A 1-D pass as one more dimension of the pass before."""
    slides = tuple(
        one if other.dimension is None else other._replace(dimension=len(first.weights))
        for one, other in zip(first.correlation.slides, second.correlation.slides, strict=True)
    )
    # The passes of a chain share their fill and their rule.
    correlation = second.correlation._replace(slides=slides)
    return Pass(correlation, first.weights + second.weights, (), first.divisor * second.divisor)
