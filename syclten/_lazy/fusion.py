"""Plans a whole expression.

Views, padding and element-wise steps only build up a source, which the next operation loads from.
An operation waits as a view of a temporary that it has yet to fill. If all that happens to it can
be done as it stores, it writes there instead, and the temporary is never made.
"""

from collections.abc import Sequence
from typing import NamedTuple

from syclten._call.call import Planner
from syclten._core.dtypes import DType, narrowed
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Word
from syclten._core.padding import Margin, padded
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant, Mapped, converted, mapped, stored
from syclten._core.views import Shape, Source, View, broadcast_axes
from syclten._lazy import costs
from syclten._lazy.inversion import inverted
from syclten._lazy.nodes import Action, Elementwise, Operation, Pad, Remap, Reshape
from syclten._lazy.operations import Aligned, aligned
from syclten._lazy.split_axes import SplitSource, common_groups, reshaped, split
from syclten._ops.copy.planning import plan_copy


class Instruction(NamedTuple):
    """A node that names its operands by position, an input by its slot, a number by its word."""

    action: Action | int | Word
    operands: tuple[int, ...]
    shape: Shape
    dtype: DType
    order: Shape


Program = tuple[Instruction, ...]


def plan_program(
    hardware: Hardware, inputs: Sequence[Source], target: Source, program: Program
) -> Plan:
    assert isinstance(target, View)
    return _Fuser(hardware, inputs, program).write_result(target)


class _Waiting(NamedTuple):
    planner: Planner
    operation: Aligned
    temporary: View


class _Fuser(PlanBuilder):
    def __init__(self, hardware: Hardware, inputs: Sequence[Source], program: Program) -> None:
        super().__init__()
        self.hardware, self.inputs, self.program = hardware, inputs, program
        self.values: dict[int, SplitSource] = {}
        """Of the instructions that are still needed."""
        self.waiting: dict[object, _Waiting] = {}
        """By the slot of its temporary."""

    def write_result(self, target: View) -> Plan:
        last_use = {
            i: number
            for number, instruction in enumerate(self.program)
            for i in instruction.operands
        }
        readers = _readers(self.program)
        for number, instruction in enumerate(self.program):
            self.values[number] = self._evaluate(instruction)
            for i in set(instruction.operands):
                if last_use[i] == number:
                    del self.values[i]
            if costs.is_worth_storing(self.values[number].source, readers[number]):
                self._materialise(number)
        self._write(self.values.popitem()[1], target)
        return self.plan()

    def _evaluate(self, instruction: Instruction) -> SplitSource:
        """Stores operands, the heaviest first, until the instruction can be fused with them."""
        if isinstance(instruction.action, Operation | Elementwise | Pad):
            for i in instruction.operands:
                if self._is_better_materialised(self.values[i].source, instruction):
                    self._materialise(i)
        while True:
            value = self._fused(instruction, [self.values[i] for i in instruction.operands])
            pending = [i for i in instruction.operands if not _is_materialised(self.values[i])]
            if value and (costs.weight(value.source) <= costs.HEAVIEST or not pending):
                return value
            if isinstance(instruction.action, Reshape):  # which always succeeds in C order
                self._materialise(instruction.operands[0], in_c_order=True)
                continue
            unjoined = [i for i in pending if not value and not self.values[i].is_plain]
            self._materialise(
                max(unjoined or pending, key=lambda i: costs.weight(self.values[i].source))
            )

    def _is_better_materialised(self, source: Source, reader: Instruction) -> bool:
        if isinstance(reader.action, Elementwise):
            return costs.is_worth_storing_to_broadcast(source, reader.shape)
        # Only by storing a slice of a waiting result is the rest of it never computed.
        return any(
            view.size < self.waiting[view.slot].temporary.size
            for view in self._fusible(source, but=source)
        )

    def _fused(self, instruction: Instruction, operands: list[SplitSource]) -> SplitSource | None:
        dtype = narrowed(instruction.dtype, self.hardware.has_float64)
        match instruction.action:
            case int(slot):
                return SplitSource.of(self.inputs[slot])
            case Word(position):
                return SplitSource.of(
                    Constant(instruction.dtype, (Word(position), Word(position + 1)))
                )
            case Remap(axes, start):
                return operands[0].remap(axes, start)
            case Reshape():
                return reshaped(operands[0].source, instruction.shape)
            case Pad() as pad:
                return _padded(operands[0], pad)
            case Elementwise(function, takes):
                spread = [
                    x.remap(broadcast_axes(x.shape, instruction.shape)) or x for x in operands
                ]
                if (groups := common_groups(spread)) is None:
                    return None
                sources = map(converted, (value.refined(groups) for value in spread), takes)
                return SplitSource(mapped(function, dtype, *sources), groups)
            case Operation(planner, settings):
                if (operation := aligned(settings, operands, instruction.shape)) is None:
                    return None
                for operand in operands:
                    self._fill_temporaries(operand.source.views)
                temporary = self.scratch(instruction.shape, instruction.order, dtype)
                if temporary.size:
                    self.waiting[temporary.slot] = _Waiting(planner, operation, temporary)
                return SplitSource.of(temporary)
        raise AssertionError(f"{instruction.action} cannot be planned")

    def _materialise(self, number: int, in_c_order: bool = False) -> None:
        value, order = self.values.pop(number), self.program[number].order
        order = tuple(sorted(order)) if in_c_order else order
        temporary = self.scratch(value.shape, order, value.source.dtype)
        self._write(value, temporary)
        self.values[number] = SplitSource.of(temporary)

    def _write(self, value: SplitSource, array: View) -> None:
        if not array.size:
            return
        source, array = value.source, split(array, value.groups)
        for view in sorted(self._fusible(source), key=lambda view: -view.size):
            planner, operation, temporary = self.waiting[view.slot]
            target = stored(array, source, view) if isinstance(source, Mapped) else array
            parts, turned = inverted(view, temporary, target) or ((), None)
            if turned and (narrow := operation.narrowed(parts, temporary.shape)):
                del self.waiting[view.slot]
                self._fill_temporaries(source.views)
                self.include(planner(self.hardware, *narrow.arguments(turned)))
                return
        self._fill_temporaries(source.views)
        self.include(plan_copy(self.hardware, [source], array, None))

    def _fusible(self, source: Source, but: Source | None = None) -> list[View]:
        """The views of waiting results that `source` alone reads, once and element by element."""
        if not self.waiting or costs.weight(source) > costs.HEAVIEST_AT_STORE:
            return []
        readers = [
            source,
            *(value.source for value in self.values.values() if value.source is not but),
        ]
        slots = [view.slot for reader in readers for view in reader.views]
        return [
            view
            for view in (source.inputs if isinstance(source, Mapped) else [source])
            if isinstance(view, View) and view.slot in self.waiting and slots.count(view.slot) == 1
        ]

    def _fill_temporaries(self, views: Sequence[View]) -> None:
        for view in views:
            if waiting := self.waiting.pop(view.slot, None):
                planner, operation, temporary = waiting
                self.include(planner(self.hardware, *operation.arguments(temporary)))


def _is_materialised(value: SplitSource) -> bool:
    return value.is_plain and isinstance(value.source, View | Constant)


def _padded(value: SplitSource, pad: Pad) -> SplitSource | None:
    margins, groups = [], []
    for group, margin in zip(value.groups, pad.margins, strict=True):
        added = margin.before + margin.after
        if added and len(group) > 1:
            return None
        margins += [margin, *[Margin(0, 0)] * (len(group) - 1)]
        groups.append((group[0] + added, *group[1:]))
    return SplitSource(padded(value.source, margins, pad.boundary), tuple(groups))


def _readers(program: Program) -> list[int]:
    """How often each value would be computed, if its readers were. One formula does it once."""
    formulas: list[set[tuple[int, int]]] = [set() for _ in program]
    formulas[-1].add((len(program), 0))
    for number, instruction in reversed(list(enumerate(program))):
        for position, i in enumerate(instruction.operands):
            within = isinstance(instruction.action, Elementwise)
            formulas[i].update(
                list(formulas[number])[: costs.MANY] if within else [(number, position)]
            )
    return [len(some) for some in formulas]
