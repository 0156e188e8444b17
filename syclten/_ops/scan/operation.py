"""A scan as an operation, whole and block by block."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from syclten._core.dtypes import DType, members_of
from syclten._core.hardware import Hardware
from syclten._core.launches import Bits, Plan, Scalar
from syclten._core.operations import Operation, Planned, Result, Splits, finer_axes
from syclten._core.patterns import Scanning
from syclten._core.sources import Constant, unzipped, zipped
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    View,
    broadcast,
    dense_strides,
    joint_shape,
    memory_order,
    merged,
    own_axes,
    reversed_along,
    sliced,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra
from syclten._ops.lines.totals import as_totals, totals_result, totals_shape


@dataclass(frozen=True)
class Scan(Scanning):
    """The inputs are any tags, then an array for each member of the values, then any seed."""

    may_overwrite: ClassVar[bool] = True

    algebra: Algebra
    identity: Bits
    dtype: DType
    exclusive: bool = False

    @property
    def seeded(self) -> bool:
        return self.algebra.kind == "affine"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        sources = inputs[:-1] if self.seeded else inputs
        shape = list(joint_shape(sources))
        if self.axis is None:
            shape, order = [math.prod(shape)], tuple(range(1))
        else:
            leader = max(reversed(sources), key=lambda source: source.size)
            order = memory_order(broadcast(leader, tuple(shape)))
        shape[self.axis or 0] += self.include_initial
        return tuple([Result(tuple(shape), dtype, order) for dtype in members_of(self.dtype)])

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner, axis = LinePlanner(hardware, self.algebra, self.identity), self.axis or 0
        sources, target, seeds = list(inputs), unzipped(outputs, self.dtype), None
        if self.include_initial:
            first = sliced(target, axis, 0, 1)
            nothing = Constant(self.algebra.dtype, self.identity, first.shape)
            planner.reduce([nothing], first, axis, self.dtype)
            target = sliced(target, axis, 1, target.shape[axis] - 1)
            if not target.size:
                return planner.plan()
        if self.axis is None:
            sources = [_flattened(planner, sources[0], target, self)]
        if self.seeded:
            seeds = self.seeds(sources.pop(), target.shape)
        sources = self.sources(sources, target.shape)
        planner.scan(sources, self.in_order(target), axis, self.dtype, self.exclusive, seeds)
        return planner.plan()

    def on_joint_axes(self, splits: Splits) -> "Scan":
        return replace(self, axis=finer_axes(splits)[self.axis or 0][0])

    def total(self) -> Operation:
        return _Total(self)

    def opening(self) -> Operation:
        return _Opening(self)

    def merge(self) -> Operation:
        return _Merge(self)

    def continuation(self) -> Operation:
        return _Continuation(self)

    def sources(self, inputs: Sequence[Source], shape: Shape) -> list[Source]:
        """Any tags, and then the values, as the scan meets them."""
        views = [self.in_order(broadcast(view, shape)) for view in inputs]
        tags = int(self.algebra.kind != "plain")
        return [*views[:tags], zipped(views[tags:], self.algebra.dtype)]

    def seeds(self, initial: Source, shape: Shape) -> Source:
        """With the axis that they lack."""
        axis = self.axis or 0
        initial = broadcast(initial, shape[:axis] + shape[axis + 1 :])
        axes = own_axes(initial)
        return initial.remap([*axes[:axis], Axis(1), *axes[axis:]])

    def in_order(self, view: Source) -> Source:
        return reversed_along(view, self.axis or 0) if self.reverse else view


class CheckedScan(Scan):
    """Of float products. A repair reads the inputs again, and totals alone would be guesses."""

    may_overwrite: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return "scan"

    def passage(self) -> Operation:
        return _Passage(self)


def scan_of(algebra: Algebra, identity: Bits, dtype: DType, **options: Any) -> Scan:
    multiplies = algebra.operator == "multiply" or algebra.kind == "affine"
    if multiplies and dtype.kind in "fc":
        return CheckedScan(replace(algebra, guesses=True), identity, dtype, **options)
    return Scan(algebra, identity, dtype, **options)


@dataclass(frozen=True)
class _OnBlocks(Planned):
    """By default the result is a total like the first input."""

    scan: Scan

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        element = self.scan.algebra.element
        return (totals_result(totals_shape(inputs[0], element), element),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner = LinePlanner(hardware, self.scan.algebra, self.scan.identity)
        self._add_launches(planner, self.scan.axis or 0, inputs, outputs)
        return planner.plan()

    @abstractmethod
    def _add_launches(
        self, planner: LinePlanner, axis: int, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> None: ...

    def _totals(self, array: Source) -> Source:
        return as_totals(array, self.scan.algebra.element)


class _Total(_OnBlocks):
    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = list(joint_shape(inputs))
        shape[self.scan.axis or 0] = 1
        return (totals_result(tuple(shape), self.scan.algebra.element),)

    def _add_launches(
        self, planner: LinePlanner, axis: int, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> None:
        total = self._totals(outputs[0])
        planner.reduce(self.scan.sources(inputs, joint_shape(inputs)), total, axis, total.dtype)


class _Opening(_OnBlocks):
    """The identity; or for a recurrence, the step that multiplies by 1 and adds `initial`."""

    def _add_launches(
        self, planner: LinePlanner, axis: int, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> None:
        algebra, total = self.scan.algebra, self._totals(outputs[0])
        sources: list[Source] = [Constant(algebra.dtype, self.scan.identity, total.shape)]
        if algebra.kind == "segmented":
            sources.insert(0, Constant(np.dtype(bool), Scalar(0, 0), total.shape))
        elif algebra.kind == "affine":
            one = Constant(algebra.dtype, Scalar.of(1, algebra.dtype), total.shape)
            sources = [one, self.scan.seeds(inputs[1], total.shape)]
        planner.reduce(sources, total, axis, total.dtype)


class _Merge(_OnBlocks):
    def _add_launches(
        self, planner: LinePlanner, axis: int, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> None:
        earlier, later, both = map(self._totals, (*inputs, *outputs))
        planner.scan([later], both, axis, both.dtype, False, seeds=earlier)


class _Passage(_OnBlocks):
    def _add_launches(
        self, planner: LinePlanner, axis: int, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> None:
        scan, before, after = self.scan, self._totals(inputs[0]), self._totals(outputs[0])
        algebra, states = scan.algebra, scan.in_order(inputs[1])
        if scan.exclusive or algebra.kind == "segmented" or states.dtype != algebra.dtype:
            # The results do not show the last state in full.
            sources = scan.sources(inputs[2:], states.shape)
            states = planner.scratch(states.shape, memory_order(sources[-1]), after.dtype)
            planner.scan(sources, states, axis, after.dtype, False, seeds=before)
        last = sliced(states, axis, states.shape[axis] - 1, 1)
        if algebra.kind == "affine" and last.dtype != after.dtype:
            one = Constant(algebra.dtype, Scalar.of(1, algebra.dtype), last.shape)
            last = zipped([one, last], after.dtype)
        planner.include(plan_copy(planner.hardware, last, after))


class _Continuation(_OnBlocks):
    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        blocks = inputs[1:]
        return self.scan.results([*blocks, inputs[0]] if self.scan.seeded else blocks)

    def _add_launches(
        self, planner: LinePlanner, axis: int, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> None:
        scan, carry = self.scan, self._totals(inputs[0])
        target = scan.in_order(unzipped(outputs, scan.dtype))
        sources = scan.sources(inputs[1:], target.shape)
        planner.scan(sources, target, axis, scan.dtype, scan.exclusive, seeds=carry)


def _flattened(planner: LinePlanner, source: Source, target: Source, scan: Scan) -> Source:
    """The source as one line in C order. If no view is that, it is first copied to the target."""
    c_order: Shape = tuple(range(len(source.shape)))
    runs = merged(c_order, [source])
    if len(runs) <= 1:
        return source.remap(runs or [Axis(1)])
    if target.dtype != scan.dtype or not isinstance(target, View) or not scan.may_overwrite:
        target = planner.scratch((math.prod(source.shape),), (0,), scan.dtype)
    steps = dense_strides(source.shape, c_order)
    shaped = target.remap([Axis(n, 0, step) for n, step in zip(source.shape, steps, strict=True)])
    planner.include(plan_copy(planner.hardware, source, shaped))
    return target
