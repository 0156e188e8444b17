"""What the box kernels are specialised on, and the records that they take.

Up to as many neighbouring outputs as there are taps make a block. All their windows hold the last
output's first tap, and so each is a suffix of the first window and a prefix of what follows it
(van Herk; Gil and Werman). Nothing is subtracted, so a NaN reaches only the windows that hold it.
"""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.access import ArrayArguments, ArraySpec, SourceSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local
from syclten._ops.window.specs import Operands, TotalSpec

DOWN = "window.boxes.kernels.down.boxes_down"
ALONG = "window.boxes.kernels.along.boxes_along"
JOINED = "window.boxes.kernels.joined.boxes_joined"
UNION = "window.boxes.kernels.union.union_of_lines"  # whose spec is a `WindowSpec`

GROWN_AT_ONCE = 4  # rows of a union's tile


class Schedule(NamedTuple):
    lanes: int
    items: int
    block: int
    """The most outputs in one. Where a group has many work-items, each block has just so many."""
    resident: int = 1
    prefetch: bool = False


@dataclass(frozen=True)
class BoxSpec:
    factory: str
    """One of the kernels above."""
    body: TotalSpec
    operands: Operands
    schedule: Schedule
    has_gap: bool = False

    @property
    def resident(self) -> int:
        return self.schedule.resident


class Gap(NamedTuple):
    """Taps that a kernel skips, after those of its `Window`. Every block has their total ready."""

    length: int
    totals: ArrayArguments


class Lines(NamedTuple):
    """How the rows of a tile are cut into lines along x, one for each lane or work-item."""

    pieces: int
    """Of a row."""
    length: int
    """Of a piece, in elements."""
    pitch: int
    """Between the rows in local memory."""
    transposed: Local
    """The lines, on a CPU, with a packet for each of their elements."""
    tail: int = 0
    """Where in a row the values after a gap begin."""


class Segments(NamedTuple):
    """The lines of a union."""

    table: ArrayArguments
    """Of int32. A row for each part has its number of lines, and its first tap. Then come each
    part's lines, from the shortest up: the length, and the first tap within the part."""
    parts: int
    lengths: int
    """The most that differ within a part."""
    columns: Index
    """That of the tap along each axis, or 0 if the footprint has no such dimension."""


class Run(NamedTuple):
    """Total number `k` is of `count` elements, `step` apart, from `first + k * hop`."""

    first: int
    count: int  # type: ignore[assignment]
    hop: int
    step: int = 1
    """Other than 1 only among totals."""
    times: int = 1
    """How often each of them counts."""


class Share(NamedTuple):
    shape: Index
    """Of the totals."""
    grid: Index
    """The same, in packets along x."""
    turns: int
    """Packets for each work-item."""


@dataclass(frozen=True)
class RunSpec:
    body: TotalSpec
    source: SourceSpec
    values: DType
    """In which the body sees the source, unless that holds totals."""
    reads_totals: bool
    rank: int
    axis: int
    lanes: int
    items: int
    factory: str = "window.boxes.kernels.runs.run_totals"
    resident: int = 2

    @property
    def across(self) -> int:
        """The runs that a packet takes side by side."""
        return 1 if self.axis == -1 else self.lanes


def segment_lanes(dtype: DType, lanes: int) -> int:
    """A CPU transposes so many elements of each row at a time."""
    return min(lanes, 16 // (dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize))


def totals_spec(body: TotalSpec) -> ArraySpec:
    return ArraySpec(body.total, step=1)
