"""The specs of the correlation kernels.

All of them compute, with one entry for each axis in every index,

    target[i] = sum over t of source[origin + i*stride + t*dilation] * weights[t + i*follows]

unless a `Rule` puts other operators in place of the sum and the product.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from syclten._core.access import ArraySpec
from syclten._core.dtypes import DType, working
from syclten._core.launches import Index, Local

Rule = Literal["product", "real weights", "sparse", "minimum", "maximum"]
"""How a tap joins the total.

product           A multiply-add.
real weights      The same, with the real part of the weight on each part of a complex value.
sparse            The same, unless the weight, or that part of it, is no more than NEGLIGIBLE.
minimum, maximum  The value itself, unless the weight is zero.
"""

NEGLIGIBLE = 2.0**-52


class Summation(NamedTuple):
    """An order of operations to keep to the last bit. By default, the C order of the filter."""

    pairing: int = 0
    """If 1 or -1, the centre comes first. Then, from the outside in, each value before it plus or
    minus its mirror image takes the former's weight."""
    last_first: int = 0
    """Whether the last tap comes before all the others."""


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


class Terms(NamedTuple):
    """The taps in local memory as a plain list, for a `Summation`."""

    summation: Summation
    places: Index
    """How far one tap along each axis moves in the list."""
    weights: Local
    table: Local
    """An int32 for each tap: its distance in the tile from the first."""


class Factors(NamedTuple):
    """A separable filter's weights in local memory: those along y, and those along x."""

    down: Local
    across: Local


class Band(NamedTuple):
    """A register block's rows between the two passes of a separable filter."""

    height: int
    """The rows of a work-group, which takes them band by band."""
    margin: int
    """Columns on either side of the tile's own."""
    values: Local
    rows: Local
    """An int64 for each row that the tile reads: where in the source it is."""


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
        return min(4, self.run) if self.lanes == 1 else 1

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
    rule: Rule = "product"
    precision: DType | None = None

    @property
    def working(self) -> DType:
        """The dtype of the arithmetic: `precision`, or else what suits the result."""
        return working(self.result) if self.precision is None else self.precision


@dataclass(frozen=True)
class DirectSpec:
    factory: ClassVar[str] = "correlate.kernels.direct_correlation.direct"
    resident: ClassVar[int] = 2

    operands: Operands
    items: int


@dataclass(frozen=True)
class OrderedDirectSpec(DirectSpec):
    factory: ClassVar[str] = "correlate.kernels.ordered_correlation.direct"


@dataclass(frozen=True)
class OnePassSpec:
    factory: ClassVar[str] = "correlate.kernels.tiled_correlation.one_pass"

    operands: Operands
    tiling: Tiling
    unit_step: bool
    """Whether the stride along x is 1, so that whole packets can be staged."""

    @property
    def resident(self) -> int:
        return self.tiling.resident


@dataclass(frozen=True)
class ManyPassSpec(OnePassSpec):
    factory: ClassVar[str] = "correlate.kernels.tiled_correlation.many_passes"

    @property
    def resident(self) -> int:
        return (self.tiling.resident + 1) // 2  # the totals take registers too


@dataclass(frozen=True)
class OrderedSpec(OnePassSpec):
    factory: ClassVar[str] = "correlate.kernels.tiled_correlation.ordered"


@dataclass(frozen=True)
class StreamedSpec(OnePassSpec):
    factory: ClassVar[str] = "correlate.kernels.streamed_correlation.streamed"


@dataclass(frozen=True)
class SeparableSpec:
    factory: ClassVar[str]

    operands: Operands
    tiling: Tiling

    @property
    def resident(self) -> int:
        return self.tiling.resident


@dataclass(frozen=True)
class BandedSeparableSpec(SeparableSpec):
    factory: ClassVar[str] = "correlate.kernels.banded_separable.banded"

    shift: int
    """The dilation along x, if taps shift a packet's lanes; 0 if each loads it again."""


@dataclass(frozen=True)
class TiledSeparableSpec(SeparableSpec):
    factory: ClassVar[str] = "correlate.kernels.tiled_separable.tiled"

    dilation: int
    """Along x. It divides the tile's width."""


class Stack(NamedTuple):
    """The same band of successive planes, filtered along y and x but not yet along z."""

    depth: int
    """The planes of a work-group's outputs."""
    width: int
    """Their columns: a whole number of packets."""
    slots: int
    """The bands that `values` holds, as a ring."""
    pitch: int
    """The distance between them."""
    weights: Local
    values: Local


@dataclass(frozen=True)
class StackedSeparableSpec(BandedSeparableSpec):
    factory: ClassVar[str] = "correlate.kernels.stacked_separable.stacked"
