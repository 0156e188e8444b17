"""A reduction as an operation, whole and block by block."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from syclten._core.dtypes import DType, members_of
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import (
    Alignment,
    Operation,
    Result,
    Splits,
    finer_axes,
)
from syclten._core.patterns import (
    Block,
    Reducing,
    broadcasting,
)
from syclten._core.sources import (
    Constant,
    Mapped,
    converted,
    mapped,
    stored,
    unzipped,
)
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    View,
    broadcast,
    joint_shape,
    memory_order,
    merged,
    own_axes,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.totals import as_totals, totals_result, totals_shape
from syclten._ops.reduce.statistics import Statistic

FEW_ARRAYS = 8  # that one load can read
WORTH_A_KERNEL = 2**16  # elements: each length of a short axis compiles its own
FOLD, WORTH_FOLDING = 32, 2**20  # pixels side by side; elements


@dataclass(frozen=True)
class Reduction(Reducing):
    """The inputs broadcast together, and the statistic says what they are."""

    statistic: Statistic
    axes: Shape
    """In ascending order."""
    keepdims: bool
    reads_totals: bool = False
    writes_totals: bool = False

    @property
    def commutes(self) -> bool:
        return self.statistic.algebra.commutes

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        element = self.statistic.algebra.element
        whole = totals_shape(inputs[0], element) if self.reads_totals else joint_shape(inputs)
        kept = [i for i in range(len(whole)) if self.keepdims or i not in self.axes]
        shape = tuple([1 if i in self.axes else whole[i] for i in kept])
        if self.writes_totals:
            return (totals_result(shape, element),)
        order = (
            range(len(whole)) if self.reads_totals else memory_order(broadcast(inputs[0], whole))
        )
        placed = tuple([kept.index(i) for i in order if i in kept])
        return tuple([Result(shape, dtype, placed) for dtype in members_of(self.statistic.dtype)])

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        statistic, element = self.statistic, self.statistic.algebra.element
        if self.reads_totals:
            source = as_totals(inputs[0], element)
        else:
            source = statistic.elements(
                [broadcast(x, joint_shape(inputs)) for x in inputs], self.axes
            )
        if self.writes_totals:
            target, written = as_totals(outputs[0], element), element
        else:
            target, written = _concluding(statistic, unzipped(outputs, statistic.dtype))
        planner = LinePlanner(hardware, statistic.algebra, statistic.identity)
        _plan_sweeps(planner, source, target, self.axes, written)
        return planner.plan()

    def alignment(self, shapes: Sequence[Shape]) -> Alignment:
        inputs, every, _ = broadcasting(shapes)
        kept = tuple(None if axis in self.axes else axis for axis in every)
        return Alignment(inputs, kept if self.keepdims else tuple(i for i in kept if i is not None))

    def on_joint_axes(self, splits: Splits) -> "Reduction":
        finer = finer_axes(splits)
        return replace(self, axes=tuple(i for axis in self.axes for i in finer[axis]))

    def of_block(self, block: Block, axes: Shape) -> Operation:
        return Reduction(self.statistic.within(block, self.axes), axes, False, writes_totals=True)

    def merge(self, axes: Shape) -> Operation:
        return Reduction(self.statistic, axes, True, reads_totals=True, writes_totals=True)

    def conclusion(self) -> Operation | None:
        total = _stand_in(self.statistic, ())
        is_result = self.statistic.conclusion(total) == total and not total.dtype.names
        return (
            None
            if is_result and total.dtype == self.statistic.dtype
            else replace(self, reads_totals=True)
        )


def _stand_in(statistic: Statistic, shape: Shape) -> View:
    """For the total in a formula. No array has its slot."""
    return View(-1, statistic.algebra.element, shape, (0,) * len(shape))


def _concluding(statistic: Statistic, target: Source) -> tuple[Source, DType]:
    """What turns totals into results as it stores them, and the dtype that it takes them in."""
    total = _stand_in(statistic, target.shape)
    value = statistic.conclusion(total)
    if value == total:
        return target, statistic.dtype
    formula = converted(value, statistic.dtype)
    assert isinstance(formula, Mapped)
    return stored(target, formula, total), total.dtype


def _plan_sweeps(
    planner: LinePlanner, source: Source, target: Source, axes: Shape, written: DType
) -> None:
    """Axes that memory joins are reduced as one; others take a sweep each, on ever less data."""
    algebra = planner.algebra
    kept = [Axis(n, i) for i, n in enumerate(source.shape) if i not in axes]
    if len(target.shape) == len(source.shape):
        target = target.remap(kept)
    order = [axis for axis in memory_order(source) if axis in axes] if algebra.commutes else axes
    count = math.prod(source.shape[axis] for axis in axes)
    runs = (merged(order, [source]) if count else []) or [Axis(count)]
    if algebra.commutes:
        runs.sort(key=lambda run: run.extent)

    source = source.remap([*kept, *runs])
    is_short = 0 < runs[0].extent * len(source.views) <= FEW_ARRAYS
    if (
        is_short
        and isinstance(algebra.operator, str)
        and (runs[1:] or source.size > WORTH_A_KERNEL)
    ):
        source = _combined_along(source, len(kept), planner)
    if len(source.shape) == len(kept):
        planner.include(plan_copy(planner.hardware, converted(source, written), target))
        return
    if len(kept) == 1 and len(source.shape) == 2:
        source = _folded(source, planner)
    for last in range(len(source.shape) - 1, len(kept), -1):
        rest = own_axes(source)[:last]
        partial = planner.scratch((*source.shape[:last], 1), memory_order(source), algebra.element)
        planner.reduce([source], partial, last, partial.dtype)
        source = partial.remap(rest)
    planner.reduce([source], target.remap([*own_axes(target), Axis(1)]), len(kept), written)


def _folded(source: Source, planner: LinePlanner) -> Source:
    """A few channels would leave lanes idle, so many pixels are taken side by side at first."""
    (channels, length), algebra = source.shape, planner.algebra
    is_narrow = 1 < channels < FOLD and source.can_merge(1, 0) and source.size > WORTH_FOLDING
    if not (is_narrow and algebra.commutes):
        return source
    rows, rest = divmod(length, FOLD)
    partial = planner.scratch((channels, FOLD + bool(rest)), (1, 0), algebra.element)
    wide = Axis(FOLD * channels, 0)
    folded = source.remap([wide, Axis(rows, 1, FOLD)])
    planner.reduce([folded], partial.remap([wide, Axis(1)]), 1, partial.dtype)
    if rest:
        tail = source.remap([Axis(channels, 0), Axis(rest, 1)], (0, rows * FOLD))
        last = partial.remap([Axis(channels, 0), Axis(1)], (0, FOLD))
        planner.reduce([tail], last, 1, partial.dtype)
    return partial


def _combined_along(source: Source, axis: int, planner: LinePlanner) -> Source:
    """Under a ufunc, a short axis, as of pixels or of a pooling window, is reduced by the loads."""
    algebra = planner.algebra
    assert isinstance(algebra.operator, str)
    rest = [other for other in own_axes(source) if other.source != axis]
    slices = (source.remap(rest, [0] * axis + [i]) for i in range(source.shape[axis]))
    combine = functools.partial(mapped, algebra.operator, algebra.dtype)
    parts: list[Source] = [converted(part, algebra.dtype) for part in slices]
    identity = Constant(algebra.dtype, planner.identity, parts[0].shape)
    return functools.reduce(combine, [identity, *parts])
