"""What the labelling kernels are specialised on, and the records that they take.

A row lies along the last axis, and a run is a stretch of it that is true and connected. Runs are
numbered from 1 in the order of the rows. Number 0 stands for all that a flood has reached.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer

PACK = "label.kernels.rows.pack"
PAINT = "label.kernels.rows.paint"
FOREST = "label.kernels.forest.forest"

WORD = 32
# The passes over the forest, in their order. A flood needs only the first three.
PLANT, UNITE, FLATTEN, NUMBER_ROOTS, NUMBER_OTHERS = range(5)


@dataclass(frozen=True)
class LabelSpec:
    factory: str
    array: Any
    """The spec of what is packed, or painted."""
    number: DType
    """Of a run."""
    rank: int
    lanes: int
    items: int
    turns: int
    floods: bool = False
    """Whether it paints where the flood is, and not the labels."""
    resident: int = 4


class Rows(NamedTuple):
    """Each array has an entry for each word of each row."""

    shape: Index
    """In words."""
    length: int
    """Of a row, in elements."""
    bits: Pointer
    starts: Pointer
    """A bit at the first element of each run."""
    earlier: Pointer
    """The number of runs that start before the word."""


class Links(NamedTuple):
    structure: ArrayArguments
    """Of bool, with a side of 3 and the axes of the rows."""
    joins_row: int
    """Whether neighbours along a row are connected."""


class Flood(NamedTuple):
    seeds: Pointer
    """Words, as in `Rows`."""
    has_seeds: int
    faces: Index
    """1 along the axes at whose ends all elements are seeds."""
    everywhere: int
