"""The specs of the scan and reduction kernels.

Both work along lines. A line is cut into pieces, and a team of work-items sweeps a piece one tile
at a time.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from syclten._core.access import ArrayArguments, ArraySpec, SourceSpec, TargetSpec
from syclten._core.dtypes import DType, members_of, record_dtype
from syclten._core.launches import Index, Local, Pointer
from syclten._core.operators import Operator

FLAGS = ArraySpec(np.dtype(bool), step=None)


class Summary(NamedTuple):
    """An operator on records that commutes, which a family writes in the kernel language.

    It sums up a whole tile of raw values at once, which is far cheaper than one by one.
    """

    factory: str
    """(algebra) -> `SummaryKernels`, by its dotted name within `syclten._ops`."""
    values: DType
    """Of the raw values, in the width that should fill a packet."""
    keeps_lanes: bool = False
    """Whether each lane has an element of its own, even where lanes run along the line."""


@dataclass(frozen=True)
class Algebra:
    """What elements are, and how they combine."""

    operator: Operator | Summary
    dtype: DType
    """Of a value: a number, or a record of them."""
    kind: Literal["plain", "segmented", "affine"] = "plain"
    reverse: bool = False
    """Whether the arrays have been flipped, so that an earlier element is the right operand."""
    guesses: bool = False
    """Whether it multiplies floats for a scan, which checks what comes of regrouping them."""

    @property
    def exact(self) -> "Algebra":
        return replace(self, guesses=False)

    @property
    def real(self) -> DType:
        """Of a float value's magnitude."""
        return np.finfo(self.dtype).dtype

    @property
    def ends(self) -> ArraySpec:
        """See `Seams`."""
        return ArraySpec(record_dtype(self.element, self.real), step=None)

    @property
    def element(self) -> DType:
        if self.kind == "plain":
            return self.dtype
        return record_dtype(self.dtype if self.kind == "affine" else np.dtype("u1"), self.dtype)

    @property
    def widest(self) -> DType:
        """The number that decides how many lanes a packet has."""
        if isinstance(self.operator, Summary):
            return self.operator.values
        return max(members_of(self.dtype), key=lambda member: member.itemsize)

    @property
    def words(self) -> int:
        """The words that an element takes on its way between work-groups: see `Ledger`."""
        numbers = (number for part in members_of(self.element) for number in members_of(part))
        return sum(max(1, number.itemsize // 4) for number in numbers)

    @property
    def commutes(self) -> bool:
        return self.kind == "plain" and isinstance(self.operator, str | Summary)

    def is_tagged(self, result: DType) -> bool:
        """Whether results of this dtype keep their tags, as the totals of pieces do."""
        return self.kind != "plain" and result == self.element


def is_totals(algebra: Algebra, source: SourceSpec) -> bool:
    """Whether a source holds elements from a pass before, and not the user's raw values."""
    return isinstance(source, ArraySpec) and source.dtype == algebra.element


@dataclass(frozen=True)
class Sweep:
    items: int
    count: int
    """Packets that a work-item holds of each tile."""
    lanes: int = 1
    along: bool = False
    """Whether lanes run along the line, which is then the last axis. Otherwise the line is the
    last axis but one, and each lane has a line of its own."""
    strip: int = 1
    """The most packets, side by side, that a work-item carries down their lines."""
    resident: int = 1
    prefetch: bool = False

    @property
    def axis(self) -> int:
        return -1 if self.along else -2

    @property
    def depth(self) -> int:
        """How far along the line a packet reaches."""
        return self.lanes if self.along else 1


class Lines(NamedTuple):
    shape: Index
    piece: Index
    """The shape of what one team sweeps."""
    grid: Index
    """The number of pieces along each axis."""
    parts: int
    """Work-items that share a line: a power of two."""
    columns: int
    """Lines, side by side, in a team: a power of two."""
    turns: int
    """Pieces that a team takes one after the other."""


class Ledger(NamedTuple):
    """What the groups of a one-pass scan share. The global memory is 64-bit words, all zero."""

    totals: Pointer
    """For each line, the nodes of a tree, level by level from the tiles up."""
    nodes: int
    """In each line."""
    abandoned: Pointer
    """Whether any tile was, and then whether each one was."""
    patience: int
    """How often a group looks for a total before it abandons its tile."""
    repairs: int
    """Whether this is the second launch, whose one group takes the abandoned tiles."""
    gave_up: Local
    lead: int
    """How many tiles ahead a group prefetches."""


class Seams(NamedTuple):
    """What a checked scan leaves for its repair: one entry for each piece of each line."""

    doubts: ArrayArguments
    """Whether a guess failed between two work-items of its team."""
    ends: ArrayArguments
    """Its last state, and the scale of that state's rounding errors. Only if lines are cut."""


@dataclass(frozen=True)
class LineSpec:
    sweep: Sweep
    algebra: Algebra
    source: SourceSpec
    target: TargetSpec
    result: DType
    rank: int

    @property
    def resident(self) -> int:
        return self.sweep.resident


@dataclass(frozen=True)
class ScanSpec(LineSpec):
    factory: ClassVar[str] = "lines.kernels.scan.scan"

    seeds: SourceSpec | None
    gathers: bool
    """Whether `seeds` are the pieces' bare totals, of which each team combines those before it."""
    checks: bool


@dataclass(frozen=True)
class ChainedScanSpec(LineSpec):
    factory: ClassVar[str] = "lines.kernels.chained_scan.chained_scan"

    seeds: SourceSpec | None
    checks: bool


@dataclass(frozen=True)
class RepairSpec(LineSpec):
    """Its sweep has one lane, and its work-items each have a line to themselves."""

    factory: ClassVar[str] = "lines.kernels.repair.repair"

    seeds: SourceSpec | None
    """The states that the pieces began from."""


@dataclass(frozen=True)
class ReductionSpec(LineSpec):
    factory: ClassVar[str] = "lines.kernels.reduction.reduction"


class Rows(NamedTuple):
    """Lines run along the last axis, and follow each other along the one before."""

    shape: Index
    grid: Index
    height: int
    """The lines of a work-group."""


@dataclass(frozen=True)
class ShortScanSpec:
    factory: ClassVar[str] = "lines.kernels.short_scan.short_scan"
    resident: ClassVar[int] = 1

    algebra: Algebra
    source: SourceSpec
    target: TargetSpec
    result: DType
    lanes: int
    """Fewer than two lines' worth."""
    rank: int
