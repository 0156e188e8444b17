"""Resampling as an operation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Result
from syclten._core.patterns import Gathering
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant
from syclten._core.views import Shape, Source, View, memory_order, real_parts, sliced, with_entry
from syclten._ops.copy.planning import plan_copy
from syclten._ops.resample.grids import Stretch, Warp
from syclten._ops.resample.planning import Place, Spline, interpolation_launch
from syclten._ops.resample.real_parts import as_array, real_targets
from syclten._ops.resample.specs import LOST
from syclten._ops.resample.splines import SplineFilter


@dataclass(frozen=True)
class Resampling(Gathering):
    """The inputs are the source; without a `grid`, the coordinates; and any of the prefilter's."""

    grid: Warp | tuple[Stretch, ...] | None
    """Stretches run one axis at a time. There is at least one."""
    spline: Spline
    fill: complex
    shape: Shape
    dtype: DType
    place: Place
    prefilter: SplineFilter | None = None

    @property
    def warps(self) -> list[Warp]:
        return [self.grid] if isinstance(self.grid, Warp) else list(map(Warp.of, self.grid or ()))

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        if self.grid and len(self.shape) == len(inputs[0].shape):
            return (Result(self.shape, self.dtype, memory_order(inputs[0])),)
        return (Result.in_c_order(self.shape, self.dtype),)

    def block_shape(self, source_block: Shape) -> Shape:
        """No larger than the source's, and smaller where it would read more."""
        rank, side = len(self.shape), round(math.prod(source_block) ** (1 / len(self.shape)))
        sides = list(source_block) if len(source_block) == rank else [side] * rank
        for warp in self.warps:
            for term, column in zip(warp.terms, zip(*warp.matrix, strict=True), strict=True):
                step = max(map(abs, column))
                sides[term] = math.ceil(sides[term] / step) if 1 < step < math.inf else sides[term]
        return tuple(sides)

    def box(self, outputs: tuple[range, ...]) -> tuple[range, ...]:
        order, edges, lengths, pad, _ = self.spline
        if not self.grid or 0 in lengths:
            return tuple(map(range, lengths))
        reached = {
            axis: edges.reached(low + pad, high + pad, lengths[axis], order)
            for warp in self.warps
            for axis, (low, high) in zip(warp.axes, warp.bounds(outputs), strict=True)
        }
        return tuple(reached.get(axis) or outputs[axis] for axis in range(len(lengths)))

    def of_block(self, outputs: tuple[range, ...], box: tuple[range, ...]) -> "Resampling":
        place = Place(*(tuple(part.start for part in parts) for parts in (box, outputs)))
        return replace(self, shape=tuple(map(len, outputs)), place=place)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner, source, (target,) = PlanBuilder(), inputs[0], outputs
        coordinates = inputs[1 : 1 + (self.grid is None)]
        if not source.size:
            fill = Constant(self.dtype, self._fill(self.fill, self.dtype), target.shape)
            return plan_copy(hardware, fill, target)
        if self.prefilter:
            ((shape, dtype, order),) = self.prefilter.results(inputs)
            source = planner.scratch(shape, order, dtype)
            planner.include(self.prefilter.plan(hardware, inputs, [source]))
        source = as_array(hardware, planner, source)
        if source.dtype.kind != "c":
            self._plan_real(hardware, planner, source, target, self.fill.real, coordinates)
            return planner.plan()
        with real_targets(hardware, planner, target, self.dtype) as targets:
            for part in zip(
                real_parts(source), targets, (self.fill.real, self.fill.imag), strict=True
            ):
                self._plan_real(hardware, planner, *part, coordinates)
        return planner.plan()

    def _plan_real(
        self,
        hardware: Hardware,
        planner: PlanBuilder,
        source: View,
        target: Source,
        fill: float,
        coordinates: Sequence[Source],
    ) -> None:
        spline, place, order = self.spline, self.place, memory_order(source)
        result = np.finfo(self.dtype).dtype if self.dtype.kind == "c" else self.dtype
        passes: list[Warp | Source] = [*self.warps, *coordinates]
        if self.grid and not isinstance(self.grid, Warp):
            for stretch in self.grid if spline.edges.kind == LOST else ():
                target, place = self._fill_beyond(
                    hardware, planner, stretch, target, place, fill, result
                )
            if not target.size:
                return
            passes = list(map(Warp.of, _cheapest_order(self.grid, source, target)))
        for turn, positions in enumerate(passes, 1):
            sink, dtype = target, result
            if turn < len(passes) and isinstance(positions, Warp):
                shape = with_entry(source.shape, positions.axes[0], target.shape[positions.axes[0]])
                sink, dtype = planner.scratch(shape, order, spline.working), spline.working
            rest = positions, spline, self._fill(fill, spline.working), place
            planner.launches.append(interpolation_launch(hardware, source, sink, dtype, *rest))
            source = sink if isinstance(sink, View) else source

    def _fill_beyond(
        self,
        hardware: Hardware,
        planner: PlanBuilder,
        stretch: Stretch,
        target: Source,
        place: Place,
        fill: float,
        result: DType,
    ) -> tuple[Source, Place]:
        """Returns what is left. A later pass would round the fill, were it to interpolate that."""
        axis, start = stretch.axis, place.target[stretch.axis]
        outputs = range(start, start + target.shape[axis])
        within = stretch.within(outputs, self.spline.lengths[axis]) or outputs[:0]
        for first, stop in [(start, within.start), (within.stop, outputs.stop)]:
            if (rim := sliced(target, axis, first - start, stop - first)).size:
                filling = Constant(result, self._fill(fill, result), rim.shape)
                planner.include(plan_copy(hardware, filling, rim, in_packets=False))
        moved = place._replace(target=with_entry(place.target, axis, within.start))
        return sliced(target, axis, within.start - start, len(within)), moved

    @staticmethod
    def _fill(fill: complex, dtype: DType) -> Scalar:
        """As the kernel would round it."""
        if dtype.kind == "b":
            return Scalar.of(abs(fill) >= 1, dtype)
        if dtype.kind in "iu":
            limits, real = np.iinfo(dtype), fill.real if fill == fill else -math.inf
            nearest = real if isinstance(real, int) else real + math.copysign(0.5, real)
            return Scalar.of(int(min(max(nearest, limits.min), limits.max)), dtype)
        with np.errstate(over="ignore"):
            return Scalar.of(fill if dtype.kind == "c" else fill.real, dtype)


def _cheapest_order(stretches: Sequence[Stretch], source: Source, target: Source) -> list[Stretch]:
    """Axes that shrink come first. The fastest, whose taps are gathered, meets the least data."""

    def growth(stretch: Stretch) -> float:
        is_gathered = stretch.axis == memory_order(source)[-1]
        return 1 if is_gathered else target.shape[stretch.axis] / source.shape[stretch.axis]

    return sorted(stretches, key=growth)
