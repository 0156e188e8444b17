"""What the tallying kernels are specialised on, and the records that they take.

Each label that is asked for has a slot, and a row of int64 in a table. Only integers are added up
across work-items, so the order in which they come changes no bit.
"""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.access import ArrayArguments, SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer

# The bodies: what a run of one label adds to its row.
SUM = "tally.kernels.sums.summing"
PEAK = "tally.kernels.sums.peaking"
EXTREMES = "tally.kernels.bodies.extremes"
FIRST = "tally.kernels.bodies.first_match"
BOUNDS = "tally.kernels.bodies.bounds"
BINS = "tally.kernels.bodies.bins"
DIGITS = "tally.kernels.bodies.digits"
PLACES = "tally.kernels.bodies.places"

# The row of a sum. Its limbs are one fixed-point number, with room for their carries.
COUNT, RISES, FALLS, LARGEST, LIMBS = range(5)
LIMB_BITS = 30
ANCHORED_BITS = 120  # that are kept below a label's largest term, if the limbs cannot span all


@dataclass(frozen=True)
class BodySpec:
    factory: str
    real: DType
    is_given: bool = False
    """For a sum: whether it is of squared distances from a value that is given for each slot."""


@dataclass(frozen=True)
class TallySpec:
    body: BodySpec
    values: SourceSpec
    labels: SourceSpec
    rank: int
    items: int
    factory: str = "tally.kernels.runs.tally"
    resident: int = 4


@dataclass(frozen=True)
class SumsSpec:
    real: DType
    target: TargetSpec
    items: int
    factory: str = "tally.kernels.sums.conclusion"
    resident: int = 4


class Slots(NamedTuple):
    count: int  # type: ignore[assignment]
    is_range: int
    low: int
    """The label of the first, if they are a range."""
    keys: ArrayArguments
    """Otherwise their labels, in ascending order."""


class Table(NamedTuple):
    rows: Pointer
    width: int
    copies: int
    """Of the whole table, among which the work-items are spread."""
    given: Pointer
    """A value for each slot, or the edges of bins."""
    shift: int
    """The lowest bit of a digit, or the exponent of a sum's lowest."""
    is_anchored: int
    start: Index
    """Of this array within the whole."""
    steps: Index
    """What a position in the whole counts along each axis."""
