"""What the kernels of a layer are specialised on, and the records that they take."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.access import SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local, Radix
from syclten._core.views import Shape

TEAM = 32  # work-items of a GPU that take neighbouring positions, and the same weights


class Slides(NamedTuple):
    """Along each axis of space, output `i` has its tap `k` at `i*stride + k*dilation - before`."""

    outputs: Shape
    stride: Shape
    dilation: Shape
    before: Shape


class Geometry(NamedTuple):
    """The same along z, y and x, as a kernel takes it."""

    lengths: Index
    taps: Index
    outputs: Index
    stride: Index
    dilation: Index
    before: Index


@dataclass(frozen=True)
class Blocking:
    """A register block: some positions by some output channels, with packets along either."""

    positions: int
    filters: int
    """Both count packets."""
    lanes: int
    along_x: bool
    items: int = 1
    resident: int = 1

    @property
    def gap(self) -> int:
        """Between the slots of a block."""
        return TEAM if self.items > 1 else 1

    @property
    def position_lanes(self) -> int:
        return self.lanes if self.along_x else 1

    @property
    def channels(self) -> int:
        return self.filters * (1 if self.along_x else self.lanes)


@dataclass(frozen=True)
class TiledSpec:
    """The source's axes are (batch, group, channel, z, y, x), and so are the target's.

    But where packets run along its channels, the target has those last.
    """

    factory: ClassVar[str] = "layer.kernels.tiled.tiled"

    blocking: Blocking
    source: SourceSpec
    target: TargetSpec
    result: DType

    @property
    def resident(self) -> int:
        return self.blocking.resident


class Tiles(NamedTuple):
    """A group computes some rows and columns of one plane, for some blocks of output channels."""

    grid: Index
    """Groups for the batch, the layer's groups, z, y, x and the output channels."""
    height: int
    width: int
    blocks: int
    slots: Radix
    """The packets of positions, by rows. Unless they run along x, rows are as long as a tile's."""
    cells: Radix
    """One staged plane, by the stride's phases along y and x, rows and columns."""
    plane: int
    """The distance between planes, of which each channel has one for each tap along z."""
    chunk: int
    """The input channels that are staged at a time."""
    inputs: int
    outputs: int
    """The channels of one of the layer's groups."""


class Workspace(NamedTuple):
    tile: Local
    distances: Local
    """An int32 for each term of a chunk: where in the tile it lies."""
    slots: Local
    """On a CPU, two int32 for each: its row and its column."""
    totals: Local
    """A CPU's register blocks, between chunks."""


@dataclass(frozen=True)
class DepthwiseSpec:
    """The axes are (batch, z, y, x, channel), and packets run along the last."""

    factory: ClassVar[str] = "layer.kernels.depthwise.depthwise"
    resident: ClassVar[int] = 2

    source: SourceSpec
    target: TargetSpec
    result: DType
    lanes: int
    positions: int
    items: int
    along_x: tuple[int, int, int]
    """The taps, the stride and the dilation."""
    channels_last: bool
    """Whether neighbouring work-items take neighbouring channels, or else positions."""

    @property
    def span(self) -> int:
        """The cells of a row that a register block reads."""
        taps, stride, dilation = self.along_x
        return (self.positions - 1) * stride + (taps - 1) * dilation + 1
