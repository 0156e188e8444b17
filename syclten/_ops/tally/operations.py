"""Tallies as operations. The inputs are the values, the labels, the slots' keys, and any given."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from syclten._core.dtypes import DType, narrowed, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan, Scalar
from syclten._core.operations import Result
from syclten._core.patterns import Elementwise, Tallying
from syclten._core.sources import Constant, Positions, converted, mapped, unravelled, with_number
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    View,
    broadcast,
    ceil_div,
    dense_strides,
    joint_shape,
    memory_order,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra
from syclten._ops.tally import specs, tuning
from syclten._ops.tally.keys import INT64, keys_of
from syclten._ops.tally.specs import BodySpec, Slots, SumsSpec, Table, TallySpec
from syclten._ops.tuning import group_size

BOOL, DOUBLE = np.dtype(bool), np.dtype(np.float64)
MOST = 2**63 - 1


class Groups(NamedTuple):
    """Which labels have slots."""

    kind: Literal["all", "positive", "range", "keys"]
    """The first two put all their elements in one."""
    count: int = 1  # type: ignore[assignment]
    low: int = 0


@dataclass(frozen=True)
class _Tally(Tallying):
    groups: Groups
    whole: Shape
    start: Shape

    def of_block(self, start: Shape) -> "_Tally":
        return replace(self, start=start)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner = _Planner(hardware, self, inputs)
        self._add_launches(planner, *outputs)
        return planner.plan()

    @abstractmethod
    def _add_launches(self, planner: "_Planner", *outputs: Any) -> None: ...

    def _table(self, *shape: int) -> Result:
        return Result.in_c_order((self.groups.count, *shape), INT64)


class _Planner(LinePlanner):
    def __init__(self, hardware: Hardware, tally: _Tally, inputs: Sequence[Source]) -> None:
        super().__init__(hardware, Algebra("add", INT64), Scalar(0, 0))
        shape, (kind, count, low) = joint_shape(inputs[:2]), tally.groups
        self.values, labels = (broadcast(x, shape) for x in inputs[:2])
        if kind == "all":
            labels = Constant(BOOL, Scalar(1, 0), shape)
        elif kind == "positive":
            labels = with_number("greater", labels, 0, BOOL)
        elif kind == "keys":
            labels = converted(labels, inputs[2].dtype)
        is_one = kind in ("all", "positive")
        self.slots = Slots(count, int(kind != "keys"), 1 if is_one else low, inputs[2].arguments())
        self.labels, self.given, self.tally = labels, inputs[-1], tally
        self.order, self.real = memory_order(self.values), narrowed(DOUBLE, hardware.has_float64)
        self.share, self.steps = (
            tuning.share(hardware),
            dense_strides(tally.whole, tuple(range(len(shape)))),
        )

    def fill(self, table: Source, number: int) -> None:
        self.include(
            plan_copy(self.hardware, Constant(INT64, Scalar(number, 0), table.shape), table)
        )

    def cross(
        self, body: str, values: Source, rows: Source, is_given: bool = False, **options: Any
    ) -> Table:
        """`options` replace those of the `Table`."""
        axes = [Axis(values.shape[axis], axis) for axis in self.order]
        axes = [*[Axis(1)] * (3 - len(axes)), *axes]
        values, labels = values.remap(axes), self.labels.remap(axes)
        start, steps = (
            Index(absent if x.source is None else along[x.source] for x in axes)
            for along, absent in [(self.tally.start, 0), (self.steps, -1)]
        )
        memory, given = (x.views[0].arguments().data for x in (rows, self.given))
        width = rows.shape[-1] if len(rows.shape) > 1 else 1
        table = Table(memory, width, 1, given, 0, 0, start, steps)._replace(**options)
        items, views = group_size(self.hardware), (values.spec(False), labels.spec(False))
        spec = TallySpec(BodySpec(body, self.real, is_given), *views, len(axes), items)
        arguments = (
            values.arguments(),
            labels.arguments(),
            self.slots,
            table,
            Index(values.shape),
            self.share,
        )
        if values.size:
            self.launches.append(
                Launch(spec, ceil_div(values.size, items * self.share), items, arguments)
            )
        return table

    def count(self, body: str, values: Source, target: Source, copies: int, **options: Any) -> View:
        """Into copies of the table, which are then added up."""
        tables = self.scratch((copies, *target.shape), (0, 1, 2), INT64)
        self.fill(tables, 0)
        self.cross(body, values, tables, copies=copies, **options)
        self.reduce([tables], broadcast(target, (1, *target.shape)), 0, INT64)
        return tables


@dataclass(frozen=True)
class Sums(_Tally):
    """The counts, and the sums: of squared distances, if a centre is given for each slot."""

    merge: ClassVar[str] = "add"

    real: DType
    is_centred: bool = False
    moment: int | None = None
    """Along which each value is multiplied by its index."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self._table(), self._table()._replace(dtype=self.real)

    def _add_launches(self, planner: _Planner, *outputs: Any) -> None:
        (counts, sums), terms, count = outputs, planner.values, self.groups.count
        is_given = self.is_centred
        low, high = _exponents(self.real if is_given else terms.dtype)
        if self.moment is not None:
            unit = tuple(int(axis == self.moment) for axis in range(len(terms.shape)))
            indices = Positions.of(terms.shape, unit, self.start[self.moment])
            terms = mapped(
                "multiply", self.real, *(converted(x, self.real) for x in (terms, indices))
            )
            high += self.whole[self.moment].bit_length()
        # A run's sum is larger than its terms, and fills three limbs from its lowest bit.
        spare = planner.share.bit_length() - int(np.finfo(self.real).nmant)
        spanning, anchored = (
            max(0, n + spare) // specs.LIMB_BITS + 3 for n in (high - low, specs.ANCHORED_BITS + 1)
        )
        is_anchored = spanning > anchored and 8 * count * spanning > max(
            tuning.SPANNING_BYTES, terms.size
        )
        rows = planner.scratch(
            (count, specs.LIMBS + (anchored if is_anchored else spanning)), (0, 1), INT64
        )
        planner.fill(rows, 0)
        for body in [specs.PEAK] * is_anchored + [specs.SUM]:
            table = planner.cross(
                body, terms, rows, is_given, shift=low, is_anchored=int(is_anchored)
            )
        planner.include(plan_copy(planner.hardware, rows.remap([Axis(count, 0)]), counts, False))
        items, share = group_size(planner.hardware), ceil_div(planner.share, 64)
        arguments = (
            table._replace(start=Index([0]), steps=Index([0])),
            sums.arguments(),
            count,
            share,
        )
        spec = SumsSpec(self.real, sums.spec(False), items)
        planner.launches.append(Launch(spec, ceil_div(count, items * share), items, arguments))


def _exponents(dtype: DType) -> tuple[int, int]:
    """Those of a value's lowest possible bit, and of a bound on it."""
    if dtype.kind != "f":
        return 0, 8 * dtype.itemsize
    limits = np.finfo(working(dtype))
    return int(limits.minexp - limits.nmant), int(limits.maxexp)


@dataclass(frozen=True)
class Extremes(_Tally):
    """For each slot the least key, and the complement of the greatest."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self._table(2),)

    def _add_launches(self, planner: _Planner, *outputs: Any) -> None:
        planner.fill(outputs[0], MOST)
        planner.cross(specs.EXTREMES, keys_of(planner.values), outputs[0])


@dataclass(frozen=True)
class Firsts(_Tally):
    """The first position in C order of each slot's given key."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self._table(),)

    def _add_launches(self, planner: _Planner, *outputs: Any) -> None:
        planner.fill(outputs[0], MOST)
        planner.cross(specs.FIRST, keys_of(planner.values), outputs[0])


@dataclass(frozen=True)
class Bounds(_Tally):
    """For each slot and axis, the first index and the complement of the last."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self._table(2 * len(self.whole)),)

    def _add_launches(self, planner: _Planner, *outputs: Any) -> None:
        planner.fill(outputs[0], MOST)
        planner.steps = tuple(range(len(self.whole)))
        planner.cross(specs.BOUNDS, planner.labels, outputs[0])


@dataclass(frozen=True)
class Histograms(_Tally):
    """Counts in each bin, and then of all the rest."""

    merge: ClassVar[str] = "add"

    bins: int
    shift: int | None = None
    """If not None, bins are digits of the keys above each slot's given one; else edges are."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self._table(self.bins + 1),)

    def _add_launches(self, planner: _Planner, *outputs: Any) -> None:
        copies = tuning.copies(planner.hardware, 8 * outputs[0].size)
        if self.shift is None:
            planner.count(specs.BINS, planner.values, outputs[0], copies)
        else:
            planner.count(
                specs.DIGITS, keys_of(planner.values), outputs[0], copies, shift=self.shift
            )


@dataclass(frozen=True)
class Sorting(_Tally):
    """The counts, and all positions by their slots and then in C order. It has no blocks."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self._table(1), Result.in_c_order((inputs[0].size,), INT64)

    def _add_launches(self, planner: _Planner, *outputs: Any) -> None:
        (counts, positions), size, count = outputs, planner.values.size, self.groups.count
        planner.order = tuple(range(len(self.whole)))
        planner.share = max(8 * planner.share, 4 * count)  # which bounds the tables
        workers, nothing = ceil_div(size, planner.share), Constant(INT64, Scalar(0, 0), self.whole)
        cursors = planner.given = planner.scratch((count * workers,), (0,), INT64)
        tables = planner.count(specs.DIGITS, nothing, counts, workers)
        by_slot = cursors.remap([Axis(workers, 0), Axis(count, 0, workers), Axis(1)])
        planner.include(plan_copy(planner.hardware, tables, by_slot, in_packets=False))
        planner.scan([cursors], cursors, 0, INT64, exclusive=True)
        planner.cross(specs.PLACES, nothing, positions, copies=workers)


@dataclass(frozen=True)
class Unravelling(Elementwise):
    """Positions in C order -> their indices along each axis."""

    shape: Shape

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(inputs[0].shape, INT64),) * len(self.shape)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        copies = map(
            plan_copy, [hardware] * len(outputs), unravelled(inputs[0], self.shape), outputs
        )
        return Plan(tuple(launch for plan in copies for launch in plan.launches))
