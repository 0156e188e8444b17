"""The specs of the element-by-element kernels."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.access import ArraySpec, SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local, Radix


class Blocks(NamedTuple):
    """A work-group's block is a set of slots, each moved many times along the spec's axis `run`."""

    shape: Index
    grid: Index
    block: Index
    slots: Index
    """Counted in packets along the last axis."""
    step: int


class PatchRow(NamedTuple):
    """A block is a row of patches along the spec's axis `run`, and one stretch of the target."""

    grid: Radix
    length: int
    """Patches in a block."""
    row: int
    """Patches along `run`."""
    step: int
    """Patches in a turn."""
    cells: Radix
    """For an element of the block: its patch, its line in that, and its place in the line."""
    teams: Radix
    """For a work-item: the line that it stages, and its place among those that share it."""
    teams_by_axis: Radix
    """The same, with the line spelled out on each axis of a patch."""
    alignment: int
    """A power of two, of which every turn starts at a multiple, in elements."""
    tile: Local
    pitch: int
    """The distance between the lines of the source in `tile`."""


@dataclass(frozen=True)
class Moves:
    items: int
    lanes: int
    batch: int
    """Loads in flight before the first store, which no compiler would dare move them past."""
    resident: int = 1


@dataclass(frozen=True)
class CopySpec:
    factory: ClassVar[str] = "copy.kernels.copy.copy"

    moves: Moves
    source: SourceSpec
    target: ArraySpec
    dtype: DType
    rank: int
    run: int

    @property
    def resident(self) -> int:
        return self.moves.resident


@dataclass(frozen=True)
class StagedCopySpec(CopySpec):
    factory: ClassVar[str] = "copy.kernels.staged_copy.staged_copy"


class PatchRuns(NamedTuple):
    """Patches follow each other along the fourth axis from the end, and span the last three."""

    shape: Index
    grid: Index
    length: int
    """The patches of a work-group."""
    tail: int
    """How many of the last of them a whole packet would overrun."""


@dataclass(frozen=True)
class ShortRowSpec:
    factory: ClassVar[str] = "copy.kernels.short_rows.copy_rows"
    resident: ClassVar[int] = 1

    source: SourceSpec
    target: TargetSpec
    dtype: DType
    lanes: int
    rank: int
