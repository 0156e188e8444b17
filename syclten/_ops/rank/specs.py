"""What the rank kernels are specialised on, and the records that they take."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local, Pointer
from syclten._ops.rank.networks import Tap
from syclten._ops.window.specs import Operands

CHUNK = 8  # places in a tile's order that are searched at once
BINS = 16  # of a byte's coarse histogram, and of each fine one


@dataclass(frozen=True)
class NetworkSpec:
    taps: tuple[Tap, ...]
    rank: int
    factory: str = "rank.kernels.network.network"


@dataclass(frozen=True)
class OrdinalSpec:
    operands: Operands
    lanes: int
    items: int
    digit_bits: int
    is_local: bool
    """Whether its `Workspace` is local memory. Otherwise each group has a share of global."""
    factory: str = "rank.kernels.ordinals.by_ordinals"
    resident: int = 2

    @property
    def place(self) -> DType:
        """Counts a tile's cells."""
        return np.dtype("i2" if self.is_local else "i4")


class Slider(NamedTuple):
    """How a window moves through a tile. Only the ends of its lines change at each step."""

    rank: int
    taps: int
    axis: int
    run: int
    """The outputs that follow from one count of a whole window."""
    table: ArrayArguments
    """Of int32, with a row for each line along the axis: its length, and its first tap."""
    lines: int
    columns: Index
    """As in `boxes.specs.Segments`."""


class Workspace(NamedTuple):
    keys: Local | Pointer
    places: Local | Pointer
    """Twice the room: the cells in order, and each cell's ordinal."""
    members: Local | Pointer
    """A byte for each distance from a window's corner: whether a tap lies there."""
    ends: Local | Pointer
    """Two int32 for each line: the distances to its first cell, and past its last."""
    room: int
    """For a tile's cells, and for what is read past them."""
    groups: int
    counters: Local
    """A place for each digit and work-item."""
    totals: Local
    """An int64 for each work-item."""


@dataclass(frozen=True)
class HistogramSpec:
    operands: Operands
    factory: str = "rank.kernels.histograms.by_histograms"
    resident: int = 1


class Histograms(NamedTuple):
    """Cumulative ones, each a packet of `BINS` uint16."""

    columns: Local
    """For each coarse bin a fine one for each column, and then the columns' coarse ones."""
    windows: Local
    """A fine one for each coarse bin."""
    reached: Local
    """For each of those, an int32: the output whose window it counts."""
    row: Local
