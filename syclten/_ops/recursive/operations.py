"""Recursive filters as operations: one way with states, and there and back with pads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Planned, Result
from syclten._core.patterns import Recurrent, Sweep
from syclten._core.sources import converted, mapped
from syclten._core.views import (
    Axis,
    Source,
    View,
    broadcast,
    memory_order,
    own_axes,
    reversed_along,
    with_entry,
)
from syclten._ops.recursive.design import Design
from syclten._ops.recursive.pieces import RecursiveSweeper
from syclten._ops.recursive.sweeps import Sweeper
from syclten._ops.recursive.transversal import TransversalSweeper
from syclten._ops.strands.planning import during, time_last, transposed


class _Lines:
    """Plans on the input's lines, and moves states between users' layout and the sweeper's."""

    def __init__(
        self, hardware: Hardware, inputs: Sequence[Source], design: Design, axis: int
    ) -> None:
        kind = TransversalSweeper if design.form == "transversal" else RecursiveSweeper
        self.sweeper: Sweeper = kind(hardware, design, inputs[1])
        self.design, self.order = design, time_last(inputs[0], axis)
        self.source, self.first = transposed(inputs[0], self.order), None
        if len(inputs) > 2:
            self.first = self.sweeper.states(self.source.shape[:-1])
            given = broadcast(inputs[2], states_shape(design, inputs[0], axis))
            self.sweeper.copy(self._as_ours(given), self._by_stage(self.first))

    def deliver(self, states: View, target: Source) -> None:
        self.sweeper.copy(self._by_stage(states), self._as_ours(target))

    def _as_ours(self, states: Source) -> Source:
        lead = len(states.shape) - len(self.order)
        *lines, own = (Axis(states.shape[axis + lead], axis + lead) for axis in self.order)
        return states.remap([*lines, Axis(self.design.stages, 0 if lead else None), own])

    def _by_stage(self, states: View) -> View:
        (*lines, all_states), (_, stages, order, *_) = own_axes(states), self.design
        by_stage = Axis(stages, all_states.source, order), Axis(order, all_states.source)
        return states.remap([*lines, *by_stage])


def states_shape(design: Design, source: Source, axis: int) -> tuple[int, ...]:
    """As SciPy's `zi`."""
    shape = with_entry(source.shape, axis, design.order)
    return (design.stages, *shape) if design.form == "sections" else shape


@dataclass(frozen=True)
class Recursion(Recurrent):
    design: Design
    dtype: DType
    wide: DType
    """Of the table."""
    last_states: DType | None
    """Of those, if they are wanted."""
    backwards: bool = False

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        source = inputs[0]
        filtered = Result(source.shape, self.dtype, memory_order(source))
        if self.last_states is None:
            return (filtered,)
        shape = states_shape(self.design, source, self.axis)
        return filtered, Result.in_c_order(shape, self.last_states)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        lines = _Lines(hardware, inputs, self.design, self.axis)
        target, states = transposed(outputs[0], lines.order), lines.first
        if target.size:
            states = lines.sweeper.sweep(lines.source, target, self.dtype, states, self.backwards)
        if states and self.last_states is not None:
            lines.deliver(states, outputs[1])
        return lines.sweeper.plan()

    def sweeps(self) -> tuple[Sweep, ...]:
        return (Sweep(replace(self, last_states=self.wide), self.backwards),)


@dataclass(frozen=True)
class ZeroPhase(Recurrent):
    """Forwards and then backwards, each from a steady state. Only the pads are stored apart."""

    design: Design
    dtype: DType
    wide: DType
    pad: int
    padtype: str | None

    @property
    def name(self) -> str:
        return "recursion both ways"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(inputs[0].shape, self.dtype, memory_order(inputs[0])),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        lines = _Lines(hardware, inputs, self.design, self.axis)
        sweeper, source = lines.sweeper, lines.source
        between = target = transposed(outputs[0], lines.order)
        if not (sweeper.works_in_place and isinstance(target, View) and target.dtype == self.dtype):
            between = sweeper.scratch(source.shape, memory_order(source), self.dtype)
        first = self.past_pad(sweeper, source, None) if self.pad else None
        last = sweeper.sweep(source, between, self.dtype, first, False)
        first = self.past_pad(sweeper, source, last) if self.pad else None
        sweeper.sweep(between, target, self.dtype, first, True)
        return sweeper.plan()

    def past_pad(self, sweeper: Sweeper, source: Source, last: View | None) -> View:
        """The states after the first pad; or, from the `last` ones, through the second and back."""
        time, wide = len(source.shape) - 1, self.wide
        inwards = reversed_along(source, time) if last else source
        mirrored = during(inwards, 1, self.pad)
        end = broadcast(during(inwards, 0, 1), mirrored.shape)
        pad = end if self.padtype == "constant" else mirrored
        if self.padtype == "odd":
            # Floats round as SciPy's pad does. Integers would wrap.
            own = source.dtype if source.dtype.kind in "fc" else wide
            twice = mapped("add", own, *[converted(end, own)] * 2)
            pad = mapped("subtract", own, twice, converted(mirrored, own))
        staged, swept = (sweeper.scratch(pad.shape, memory_order(source), wide) for _ in range(2))
        sweeper.copy(pad, staged)
        if last:
            sweeper.sweep(staged, swept, wide, last, False)
            staged, swept = swept, staged
        return sweeper.sweep(staged, swept, wide, None, True)

    def sweeps(self) -> tuple[Sweep, ...]:
        there = Recursion(self.design, self.dtype, self.wide, self.wide, axis=self.axis)
        opening, back = _Padding(self) if self.pad else None, replace(there, backwards=True)
        return (
            Sweep(there, False, opening, slice(self.pad + 1)),
            Sweep(back, True, opening, slice(-self.pad - 1, None)),
        )


@dataclass(frozen=True)
class _Padding(Planned):
    whole: ZeroPhase

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = states_shape(self.whole.design, inputs[0], self.whole.axis)
        return (Result.in_c_order(shape, self.whole.wide),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        lines = _Lines(hardware, inputs, self.whole.design, self.whole.axis)
        lines.deliver(self.whole.past_pad(lines.sweeper, lines.source, lines.first), outputs[0])
        return lines.sweeper.plan()
