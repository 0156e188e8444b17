"""What the distance kernel is specialised on, and the records that it takes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from syclten._core.access import SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Local, Pointer

Metric = Literal["euclidean", "taxicab", "chessboard"]
"""The first keeps squared distances in floats, and the others distances in integers."""

FAR = 2**30  # an integer's infinity
SPAN = 64  # elements of a line whose least cost is kept, so that a search can skip them
NEAR = 32  # steps that are tried one by one, before a search whose cost does not follow them


@dataclass(frozen=True)
class NearestSpec:
    metric: Metric
    cost: DType
    source: SourceSpec
    target: TargetSpec
    carried: tuple[SourceSpec, TargetSpec] | None
    """The way from each element to its nearest, as a difference of positions in C order."""
    along_x: bool
    rank: int
    lanes: int
    items: int
    is_local: bool
    """Whether its `Lines` are in local memory. Otherwise each group has a share of global."""
    factory: str = "distance.kernels.lines.nearest_along_lines"
    resident: int = 2


class Lines(NamedTuple):
    """Whole ones, in a tile over the last two axes, which is laid out as they are."""

    tile: Index
    tiles: Index
    pitch: int
    room: int
    groups: int
    costs: Local | Pointer
    nearest: Local | Pointer
    """Int32: where along its line each element's best lies."""
    spare: Local | Pointer
    """For a search's own use, and then for the tile's carried int64."""
    is_far: Local
    """An int32: whether any element of the tile needs more than `NEAR` steps."""
