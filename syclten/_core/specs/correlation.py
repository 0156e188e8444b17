"""The specs of the correlation kernels.

All of them compute, with one entry for each axis in every index,

    target[i] = sum over t of source[origin + i*stride + t*dilation] * weights[t + i*follows]
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local
from syclten._core.specs.access import ArraySpec


class Window(NamedTuple):
    outputs: Index
    taps: Index
    origin: Index
    stride: Index
    dilation: Index
    follows: Index
    """1 on a batch axis along which the weights change, otherwise 0."""
    leaves_out: int
    """Whether terms past the edge are left out, rather than taken from the border."""


class Passes(NamedTuple):
    """How a filter is dealt into pieces that each act as a small filter of stride 1.

    Taps `period` apart read the same lattice of the source, which has the window's stride.
    Each pass takes up to `taps` taps of one lattice.
    """

    period: Index
    phases: Index
    """The number of lattices: `period`, or fewer for a short filter."""
    chunks: Index
    """The number of passes over each lattice."""
    taps: Index
    spacing: Index
    """The distance between a pass's taps in its lattice."""


class Columns(NamedTuple):
    """A pass's taps in local memory, as columns whose taps lie one row of the tile apart."""

    height: int
    """The most taps in a column."""
    pitch: int
    """The distance between columns in `weights`."""
    period: int
    """On a folded line, how many taps make up one row."""
    weights: Local
    table: Local
    """Two int32 for each column: where in the tile it starts, and a bit for each of its taps.
    One spare entry follows."""


@dataclass(frozen=True)
class Tiling:
    """How a work-group covers a tile of outputs. Triples are (z, y, x), the last three axes."""

    tile: tuple[int, int, int]
    items: tuple[int, int, int]
    lanes: int
    rows: int
    """A register block is `rows` packets, one below the other."""
    run: int
    """The most taps of a column that share one sweep over a register block."""
    halo: int
    """Columns of local memory beyond the tile, which bound a pass's reach along x."""
    folded: bool = False
    """Whether the tile's rows are consecutive pieces of one line along x."""
    resident: int = 1
    prefetch: bool = False
    streamed: bool = False
    """Whether a folded line is read from the source as it is needed, and not staged."""

    @property
    def group_size(self) -> int:
        return self.items[0] * self.items[1] * self.items[2]

    @property
    def weights_at_once(self) -> int:
        """A GPU's local memory serves four weights as fast as one; a CPU splats from memory."""
        return 4 if self.lanes == 1 else 1

    @property
    def stagers(self) -> tuple[int, int, int]:
        """How the work-items spread out to stage a tile."""
        return (1, 1, self.group_size) if self.folded else self.items

    @property
    def outputs(self) -> tuple[int, int, int]:
        """The box of outputs that a tile covers."""
        z, y, x = self.tile
        return (1, 1, y * x) if self.folded else (z, y, x)

    @property
    def pitch(self) -> int:
        """The length of a row of the source in local memory."""
        return (self.rows + 1) * self.lanes if self.streamed else self.outputs[2] + self.halo

    @property
    def row_distance(self) -> int:
        """How far apart in local memory the rows of a register block lie."""
        return self.tile[2] if self.folded else self.pitch


@dataclass(frozen=True)
class Operands:
    source: ArraySpec
    weights: ArraySpec
    target: ArraySpec
    result: DType
    rank: int
    conjugate_source: bool
    conjugate_weights: bool


@dataclass(frozen=True)
class DirectSpec:
    factory: ClassVar[str] = "direct_correlation.direct"
    resident: ClassVar[int] = 2

    operands: Operands
    items: int


@dataclass(frozen=True)
class OnePassSpec:
    factory: ClassVar[str] = "tiled_correlation.one_pass"

    operands: Operands
    tiling: Tiling
    unit_step: bool
    """Whether the stride along x is 1, so that whole packets can be staged."""

    @property
    def resident(self) -> int:
        return self.tiling.resident


@dataclass(frozen=True)
class ManyPassSpec(OnePassSpec):
    factory: ClassVar[str] = "tiled_correlation.many_passes"

    @property
    def resident(self) -> int:
        return max(1, self.tiling.resident // 2)  # the totals take registers too


@dataclass(frozen=True)
class StreamedSpec(OnePassSpec):
    factory: ClassVar[str] = "streamed_correlation.streamed"
