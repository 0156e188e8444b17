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
from syclten._lazy.split_axes import Factored, common_groups, reshaped, split
from syclten._ops.copy.planning import plan_copy


class Line(NamedTuple):
    """A node that names its operands by their lines, an input by its slot, a number by its word."""

    action: Action | int | Word
    operands: tuple[int, ...]
    shape: Shape
    dtype: DType
    order: Shape


Program = tuple[Line, ...]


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
        self.values: dict[int, Factored] = {}
        """Of the lines that are still needed."""
        self.waiting: dict[object, _Waiting] = {}
        """By the slot of its temporary."""

    def write_result(self, target: View) -> Plan:
        last_use = {i: number for number, line in enumerate(self.program) for i in line.operands}
        readers = _readers(self.program)
        for number, line in enumerate(self.program):
            self.values[number] = self._evaluate(line)
            for i in set(line.operands):
                if last_use[i] == number:
                    del self.values[i]
            if costs.is_worth_storing(self.values[number].source, readers[number]):
                self._materialise(number)
        self._write(self.values.popitem()[1], target)
        return self.plan()

    def _evaluate(self, line: Line) -> Factored:
        """Stores operands, the heaviest first, until the line can be fused with them."""
        if isinstance(line.action, Operation | Elementwise | Pad):
            for i in line.operands:
                if self._is_better_materialised(self.values[i].source, line):
                    self._materialise(i)
        while True:
            value = self._fused(line, [self.values[i] for i in line.operands])
            pending = [i for i in line.operands if not _is_materialised(self.values[i])]
            if value and (costs.weight(value.source) <= costs.HEAVIEST or not pending):
                return value
            if isinstance(line.action, Reshape):  # which always succeeds in C order
                self._materialise(line.operands[0], in_c_order=True)
                continue
            factored = [i for i in pending if not value and not self.values[i].is_plain]
            self._materialise(
                max(factored or pending, key=lambda i: costs.weight(self.values[i].source))
            )

    def _is_better_materialised(self, source: Source, reader: Line) -> bool:
        if isinstance(reader.action, Elementwise):
            return costs.is_worth_storing_to_broadcast(source, reader.shape)
        # Only by storing a slice of a waiting result is the rest of it never computed.
        return any(
            view.size < self.waiting[view.slot].temporary.size
            for view in self._fusible(source, but=source)
        )

    def _fused(self, line: Line, operands: list[Factored]) -> Factored | None:
        dtype = narrowed(line.dtype, self.hardware.has_float64)
        match line.action:
            case int(slot):
                return Factored.of(self.inputs[slot])
            case Word(position):
                return Factored.of(Constant(line.dtype, (Word(position), Word(position + 1))))
            case Remap(axes, start):
                return operands[0].remap(axes, start)
            case Reshape():
                return reshaped(operands[0].source, line.shape)
            case Pad() as pad:
                return _padded(operands[0], pad)
            case Elementwise(function, takes):
                spread = [x.remap(broadcast_axes(x.shape, line.shape)) or x for x in operands]
                if (groups := common_groups(spread)) is None:
                    return None
                sources = map(converted, (value.refined(groups) for value in spread), takes)
                return Factored(mapped(function, dtype, *sources), groups)
            case Operation(planner, settings):
                if (operation := aligned(settings, operands, line.shape)) is None:
                    return None
                for operand in operands:
                    self._fill_temporaries(operand.source.views)
                temporary = self.scratch(line.shape, line.order, dtype)
                if temporary.size:
                    self.waiting[temporary.slot] = _Waiting(planner, operation, temporary)
                return Factored.of(temporary)
        raise AssertionError(f"{line.action} cannot be planned")

    def _materialise(self, number: int, in_c_order: bool = False) -> None:
        value, order = self.values.pop(number), self.program[number].order
        order = tuple(sorted(order)) if in_c_order else order
        temporary = self.scratch(value.shape, order, value.source.dtype)
        self._write(value, temporary)
        self.values[number] = Factored.of(temporary)

    def _write(self, value: Factored, array: View) -> None:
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


def _is_materialised(value: Factored) -> bool:
    return value.is_plain and isinstance(value.source, View | Constant)


def _padded(value: Factored, pad: Pad) -> Factored | None:
    margins, groups = [], []
    for group, margin in zip(value.groups, pad.margins, strict=True):
        added = margin.before + margin.after
        if added and len(group) > 1:
            return None
        margins += [margin, *[Margin(0, 0)] * (len(group) - 1)]
        groups.append((group[0] + added, *group[1:]))
    return Factored(padded(value.source, margins, pad.boundary), tuple(groups))


def _readers(program: Program) -> list[int]:
    """How often each line would be computed, if its readers were. One formula does it once."""
    formulas: list[set[tuple[int, int]]] = [set() for _ in program]
    formulas[-1].add((len(program), 0))
    for number, line in reversed(list(enumerate(program))):
        for position, i in enumerate(line.operands):
            within = isinstance(line.action, Elementwise)
            formulas[i].update(
                list(formulas[number])[: costs.MANY] if within else [(number, position)]
            )
    return [len(some) for some in formulas]
