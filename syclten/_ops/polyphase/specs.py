"""What the polyphase kernels are specialised on, and the records that they take."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.access import SourceSpec, TargetSpec
from syclten._core.boundaries import BOUNDARIES, WRAP
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer, Scalar
from syclten._ops.strands.specs import Staging

SMOOTH, LINE, ANTISYMMETRIC, ANTIREFLECT = range(WRAP + 1, WRAP + 5)
MODES = {
    **BOUNDARIES,
    **{"smooth": SMOOTH, "line": LINE, "antisymmetric": ANTISYMMETRIC, "antireflect": ANTIREFLECT},
}


class Bank(NamedTuple):
    """Output `m` lies at `m * down + offset` on the finer grid, and has column `m + turn`."""

    columns: Pointer
    """A row for each of an output's taps, the latest sample's first. Columns wrap around."""
    period: int
    turn: int
    up: int
    down: int
    offset: int
    depth: int
    """The taps of an output in the first `deep` phases. The others have one less."""
    deep: int


class Ends(NamedTuple):
    length: int
    mode: int
    fill: Scalar
    is_silent: int
    """Whether only zeros lie beyond them."""


@dataclass(frozen=True)
class DirectSpec:
    factory: ClassVar[str] = "polyphase.kernels.direct.one_by_one"

    source: SourceSpec
    target: TargetSpec
    dtype: DType
    items: int
    turns: int
    axis: int
    resident: int


class Outputs(NamedTuple):
    """Those before `gap` along the axis, and those from `gap + skipped` on."""

    shape: Index
    gap: int
    skipped: int


@dataclass(frozen=True)
class TiledSpec:
    factory: ClassVar[str] = "polyphase.kernels.tiled.in_strands"
    resident: ClassVar[int] = 1

    source: SourceSpec
    target: TargetSpec
    dtype: DType
    staging: Staging


class Spans(NamedTuple):
    """A group takes a span of its strands' outputs, a tile at a time."""

    outputs: int
    per_bundle: int
    length: int
    tile_outputs: int
    tile_samples: int
