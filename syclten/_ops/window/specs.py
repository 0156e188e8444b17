"""What the window kernels are specialised on, and the records that they take.

With one entry for each axis in every index, all of them give `target[i]` what a body makes of

    source[origin + i*stride + tap*dilation]    for each tap of the window.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from syclten._core.access import ArraySpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local

# These two take a block body.
ONE_BY_ONE = "window.kernels.direct_window.one_by_one"
ONE_ROUND = "window.kernels.tiled_window.one_round"
# These take an accumulator.
IN_TEAMS = "window.kernels.direct_window.in_teams"
BY_COLUMNS = "window.kernels.tiled_window.by_columns"
IN_ROUNDS = "window.kernels.tiled_window.in_rounds"
STREAMED = "window.kernels.streamed_window.streamed"
# These take a line body.
LINE_ONE_BY_ONE = "window.kernels.direct_window.line_one_by_one"
LINE_IN_TILE = "window.kernels.tiled_window.line_in_tile"
LINE_IN_PIECES = "window.kernels.line_in_pieces.line_in_pieces"
JOINED_IN_TILE = "window.kernels.joined_in_tile.joined_in_tile"
JOINED_DOWN_FIRST = "window.kernels.joined_in_tile.joined_down_first"
JOINED_BY_ROWS = "window.kernels.joined_by_rows.joined_by_rows"
JOINED_BY_PLANES = "window.kernels.joined_by_planes.joined_by_planes"

Triple = tuple[int, int, int]
"""Along z, y and x, the last three axes."""

BodyMemory = tuple[Local, ...]
"""The local memory that a body asked for."""


@dataclass(frozen=True)
class Tiling:
    """How a work-group covers a tile of outputs."""

    tile: Triple
    items: Triple
    lanes: int
    rows: int
    """A register block is `rows` packets, one below the other."""
    run: int
    """The most taps of a column that share one sweep over a register block."""
    halo: int
    """Columns of local memory beyond the tile, which bound a round's reach along x."""
    one_line: bool = False
    """Whether the tile's rows are consecutive pieces of one line along x."""
    resident: int = 1
    prefetch: bool = False
    streamed: bool = False
    """Whether that line is read from the source as it is needed, and not staged."""

    @property
    def group_size(self) -> int:
        return self.items[0] * self.items[1] * self.items[2]

    @property
    def entries_at_once(self) -> int:
        """A GPU's local memory serves four entries as fast as one; a CPU splats from memory."""
        return min(4, self.run) if self.lanes == 1 else 1

    @property
    def stagers(self) -> Triple:
        """How the work-items spread out to stage a tile."""
        return (1, 1, self.group_size) if self.one_line else self.items

    @property
    def outputs(self) -> Triple:
        """The box of outputs that a tile covers."""
        z, y, x = self.tile
        return (1, 1, y * x) if self.one_line else (z, y, x)

    @property
    def pitch(self) -> int:
        """The length of a row of the source in local memory."""
        return (self.rows + 1) * self.lanes if self.streamed else self.outputs[2] + self.halo

    @property
    def row_distance(self) -> int:
        """How far apart in local memory the rows of a register block lie."""
        return self.tile[2] if self.one_line else self.pitch


@dataclass(frozen=True)
class Operands:
    source: ArraySpec
    target: ArraySpec
    rank: int
    conjugated: bool
    """Whether the source is conjugated as it is read."""
    working: DType
    """The dtype in which a body sees the source."""
    result: DType


class BodySpec(Protocol):
    """A frozen dataclass of all that a body is specialised on."""

    @property
    def factory(self) -> str:
        """Builds its device functions. It must be a field, so that the kernel's key covers it."""


class TotalSpec(BodySpec, Protocol):
    """That of a `Box`."""

    @property
    def total(self) -> DType: ...


@dataclass(frozen=True)
class AccumulatedLine:
    """An accumulator as a line body."""

    accumulator: BodySpec
    factory: str = "window.kernels.sliding.accumulated_line"


@dataclass(frozen=True)
class WindowSpec:
    factory: str
    """One of the kernels above."""
    body: BodySpec
    """If the kernel joins passes, that of the one along x."""
    operands: Operands
    tiling: Tiling
    stride: int = 0
    dilation: int = 0
    """Both along x, if the kernel is specialised on them. Otherwise 0."""
    outer_bodies: tuple[BodySpec, ...] = ()
    """Those of the other joined passes, the one along y last."""

    @property
    def resident(self) -> int:
        return self.tiling.resident


class Window(NamedTuple):
    """Which elements of the source each output sees."""

    outputs: Index
    taps: Index
    origin: Index
    stride: Index
    dilation: Index
    varies: Index
    """1 on a batch axis along which the taps' entries change, otherwise 0."""
    leaves_out: int
    """Whether taps past the edge are left out, rather than taken from the border."""


class Rounds(NamedTuple):
    """How a window is dealt into pieces that each act as a small window of stride 1.

    Taps `period` apart read the same lattice of the source, which has the window's stride.
    Each round stages the tile anew, and takes up to `taps` taps of one lattice.
    """

    period: Index
    lattices: Index
    """Their number: `period`, or fewer for a short window."""
    per_lattice: Index
    """The number of rounds over each."""
    taps: Index
    spacing: Index
    """The distance between a round's taps in its lattice."""


class Columns(NamedTuple):
    """A round's taps in local memory, as columns whose taps lie one row of the tile apart."""

    height: int
    """The most taps in a column."""
    pitch: int
    """The distance between columns among the body's entries."""
    period: int
    """In a tile of one line, how many taps make up one row."""
    memory: BodyMemory
    table: Local
    """Two int32 for each column: where in the tile it starts, and a bit for each of its taps.
    One spare pair follows."""


class RowBuffer(NamedTuple):
    """A register block's rows, between a pass along y and one along x."""

    height: int
    """The rows of a work-group, which pass through the buffer a block at a time."""
    margin: int
    """Columns on either side of the tile's own."""
    values: Local
    rows: Local
    """An int64 for each row that the tile reads: where in the source it is."""


class PlaneRing(NamedTuple):
    """The same rows of successive planes, after the passes along y and x and before that on z."""

    depth: int
    """The planes of a work-group's outputs."""
    width: int
    """Their columns: a whole number of packets."""
    length: int
    """The planes that `values` holds."""
    pitch: int
    """The distance between them."""
    values: Local
