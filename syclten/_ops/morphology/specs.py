"""What the kernels of morphology are specialised on, and the records that they take."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from syclten._core.access import ArraySpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index

PACK, UNPACK = "morphology.kernels.bits.pack", "morphology.kernels.bits.unpack"
ABSENT = -(2**63)  # among the heights of integers

Pick = Literal["minimum", "maximum", "fmin", "bitwise_and"]
"""A ufunc that may meet a value twice."""


@dataclass(frozen=True)
class ExtremeSpec:
    pick: Pick
    footprint: ArraySpec | None
    factory: str = "morphology.kernels.extreme.extreme"


@dataclass(frozen=True)
class ExtremeBoxSpec:
    pick: Pick
    total: DType
    factory: str = "morphology.kernels.extreme.extreme_of_box"


@dataclass(frozen=True)
class RaisedSpec:
    pick: Pick
    heights: ArraySpec
    factory: str = "morphology.kernels.extreme.raised_extreme"


@dataclass(frozen=True)
class BitsSpec:
    factory: str
    """`PACK` or `UNPACK`."""
    array: Any
    """The spec of the binary array, which is read or written."""
    word: DType
    rank: int
    lanes: int
    items: int
    turns: int
    """Packets along a row, for each work-item."""
    resident: int = 4


class Cutting(NamedTuple):
    """Bit `b` of the word at `i` along the axis is element `i + b * height - before`."""

    shape: Index
    """Of the words."""
    axis: int
    length: int
    height: int
    before: int


class Recoding(NamedTuple):
    """Each is 0, or -1 for all the bits."""

    flipped: int
    forced: int = 0
    """Whether every element counts as true, before any flip."""
    outside: int = 0
    """What lies past the ends of the axis."""
