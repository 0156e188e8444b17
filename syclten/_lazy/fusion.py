"""Plans a whole expression.

Views, padding and element-wise steps only build up a source, which the next operation loads from.
An operation waits as a view of a temporary that it has yet to fill. If all that happens to it can
be done as it stores, it writes there instead, and the temporary is never made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.dtypes import DType, narrowed
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Word
from syclten._core.operations import HostValues, Planned, Result
from syclten._core.padding import Margin, padded
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant, Mapped, converted, mapped, stored, unzipped
from syclten._core.views import Shape, Source, View, broadcast_axes
from syclten._lazy import costs
from syclten._lazy.alignment import Aligned, aligned
from syclten._lazy.inversion import inverted
from syclten._lazy.nodes import Action, Applied, Function, Pad, Remap, Reshape, Several
from syclten._lazy.split_axes import SplitSource, common_splits, reshaped, split
from syclten._ops.copy.planning import plan_copy


class Instruction(NamedTuple):
    """A node that names its operands by position, an input by its slot, a number by its word."""

    action: Action | int | Word
    operands: tuple[int, ...]
    shape: Shape
    dtype: DType
    order: Shape


Program = tuple[Instruction, ...]


@dataclass(frozen=True)
class Fused(Planned):
    """A whole expression as one operation."""

    program: Program
    has_float64: bool

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        found = {}
        for number, positions in _ends(self.program):
            end = self.program[number]
            parts = [self.program[i] for i in end.operands] if len(positions) > 1 else [end]
            for position, (*_, shape, dtype, order) in zip(positions, parts, strict=True):
                found[position] = Result(shape, narrowed(dtype, self.has_float64), order)
        return tuple(found[position] for position in sorted(found))

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return _Fuser(hardware, inputs, self.program).write_results(outputs)

    def knowing(self, values: HostValues) -> "Fused":
        """Each operation learns from those of its operands that are inputs."""

        def informed(instruction: Instruction) -> Instruction:
            action = instruction.action
            if type(action) is not Applied:
                return instruction
            slots = [self.program[i].action for i in instruction.operands]
            known = action.operation.knowing(
                lambda i: values(slot) if type(slot := slots[i]) is int else None
            )
            if known is action.operation:
                return instruction
            return instruction._replace(action=action._replace(operation=known))

        return Fused(tuple(map(informed, self.program)), self.has_float64)


class _Waiting(NamedTuple):
    operation: Aligned
    temporaries: tuple[View, ...]
    """One for each of its results."""


class _Fuser(PlanBuilder):
    def __init__(self, hardware: Hardware, inputs: Sequence[Source], program: Program) -> None:
        super().__init__()
        self.hardware, self.inputs, self.program = hardware, inputs, program
        self.values: dict[int, SplitSource] = {}
        """Of the instructions that are still needed."""
        self.waiting: dict[object, _Waiting] = {}
        """By the slot of each of its temporaries."""
        self.siblings: dict[tuple[Applied, tuple[int, ...]], View] = {}
        """The results that came with another, until their own instructions come."""

    def write_results(self, targets: Sequence[Source]) -> Plan:
        last_use = {
            i: number
            for number, instruction in enumerate(self.program)
            for i in instruction.operands
        }
        readers = _readers(self.program)
        for number, instruction in enumerate(self.program):
            if isinstance(instruction.action, Several):
                break
            self.values[number] = self._evaluate(instruction)
            for i in set(instruction.operands):
                if last_use[i] == number:
                    del self.values[i]
            if costs.is_worth_storing(self.values[number].source, readers[number]):
                self._materialise(number)
        for number, positions in _ends(self.program):
            own = [targets[position] for position in positions]
            self._write(self.values.pop(number), unzipped(own, self.program[number].dtype))
        return self.plan()

    def _evaluate(self, instruction: Instruction) -> SplitSource:
        """Stores operands, the heaviest first, until the instruction can be fused with them."""
        if isinstance(instruction.action, Applied | Function | Pad):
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
        if isinstance(reader.action, Function):
            return costs.is_worth_storing_to_broadcast(source, reader.shape)
        # Only by storing a slice of a waiting result is the rest of it never computed.
        return any(
            view.size < self.waiting[view.slot].temporaries[0].size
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
            case Function(function, takes):
                spread = [
                    x.remap(broadcast_axes(x.shape, instruction.shape)) or x for x in operands
                ]
                if (splits := common_splits(spread)) is None:
                    return None
                sources = map(converted, (value.refined(splits) for value in spread), takes)
                return SplitSource(mapped(function, dtype, *sources), splits)
            case Applied() as applied:
                temporary = self.siblings.pop((applied, instruction.operands), None)
                temporary = temporary or self._begin(applied, instruction.operands, operands)
                return SplitSource.of(temporary) if temporary else None
        raise AssertionError(f"{instruction.action} cannot be planned")

    def _begin(
        self, applied: Applied, numbers: tuple[int, ...], operands: list[SplitSource]
    ) -> View | None:
        """The temporary that an operation is to fill, unless it cannot take these operands."""
        if (operation := aligned(applied.operation, operands)) is None:
            return None
        for operand in operands:
            self._fill_temporaries(operand.source.views)
        temporaries = tuple(
            self.scratch(shape, order, dtype) for shape, dtype, order in applied.siblings
        )
        for i, temporary in enumerate(temporaries):
            if temporary.size:
                self.waiting[temporary.slot] = _Waiting(operation, temporaries)
            if i != applied.result:
                self.siblings[applied._replace(result=i), numbers] = temporary
        return temporaries[applied.result]

    def _materialise(self, number: int, in_c_order: bool = False) -> None:
        value, order = self.values.pop(number), self.program[number].order
        order = tuple(sorted(order)) if in_c_order else order
        temporary = self.scratch(value.shape, order, value.source.dtype)
        self._write(value, temporary)
        self.values[number] = SplitSource.of(temporary)

    def _write(self, value: SplitSource, array: Source) -> None:
        if not array.size:
            return
        source, array = value.source, split(array, value.splits)
        for view in sorted(self._fusible(source), key=lambda view: -view.size):
            operation, (temporary,) = self.waiting[view.slot]
            target = stored(array, source, view) if isinstance(source, Mapped) else array
            parts, turned = inverted(view, temporary, target) or ((), None)
            if turned and (narrow := operation.narrowed(parts, temporary.shape)):
                del self.waiting[view.slot]
                self._fill_temporaries(source.views)
                self.include(narrow.plan(self.hardware, [turned]))
                return
        self._fill_temporaries(source.views)
        self.include(plan_copy(self.hardware, source, array))

    def _fusible(self, source: Source, but: Source | None = None) -> list[View]:
        """Views of sole waiting results that only `source` reads, once and element by element."""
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
            if isinstance(view, View)
            and view.slot in self.waiting
            and slots.count(view.slot) == 1
            and len(self.waiting[view.slot].temporaries) == 1
        ]

    def _fill_temporaries(self, views: Sequence[View]) -> None:
        for view in views:
            if waiting := self.waiting.get(view.slot):
                for temporary in waiting.temporaries:
                    del self.waiting[temporary.slot]
                self.include(waiting.operation.plan(self.hardware, waiting.temporaries))


def _ends(program: Program) -> list[tuple[int, Shape]]:
    """The instructions whose values are stored, each with the positions of its results."""
    last = program[-1]
    if isinstance(last.action, Several):
        return list(zip(last.operands, last.action.positions, strict=True))
    return [(len(program) - 1, (0,))]


def _is_materialised(value: SplitSource) -> bool:
    return value.is_plain and isinstance(value.source, View | Constant)


def _padded(value: SplitSource, pad: Pad) -> SplitSource | None:
    margins, splits = [], []
    for group, margin in zip(value.splits, pad.margins, strict=True):
        added = margin.before + margin.after
        if added and len(group) > 1:
            return None
        margins += [margin, *[Margin(0, 0)] * (len(group) - 1)]
        splits.append((group[0] + added, *group[1:]))
    return SplitSource(padded(value.source, margins, pad.boundary), tuple(splits))


def _readers(program: Program) -> list[int]:
    """How often each value would be computed, if its readers were. One formula does it once."""
    formulas: list[set[tuple[int, int]]] = [set() for _ in program]
    formulas[-1].add((len(program), 0))
    for number, instruction in reversed(list(enumerate(program))):
        for position, i in enumerate(instruction.operands):
            within = isinstance(instruction.action, Function)
            formulas[i].update(
                list(formulas[number])[: costs.MANY] if within else [(number, position)]
            )
    return [len(some) for some in formulas]
