"""What the interpolating kernel is specialised on, and the records that it takes."""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.access import ArraySpec, SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Scalar
from syclten._core.views import Shape

# What becomes of a coordinate past an end.
KEPT, LOST, CLAMPED, WRAPPED, MIRRORED = range(5)


class Folding(NamedTuple):
    """How a coordinate is led back towards its axis."""

    kind: int
    period: int
    gap: int
    """1 if an end's element is repeated in a mirror, or differs from the other end's in a wrap."""


class Bounce(NamedTuple):
    """A tap `i` before the axis goes to `slope * i + low`; one past it, to `slope * i + high`."""

    slope: int
    low: int
    high: int
    times: int
    """That are sure to bring it in."""


class Line(NamedTuple):
    """An axis of the source along which values are interpolated."""

    length: int
    pad: int
    """Of the length, at each end. Coordinates do not count it."""
    folding: Folding
    bounce: Bounce
    first: int
    held: int
    """The source holds only so many elements, from the `first`."""
    stride: int


class Row(NamedTuple):
    """One coordinate: `offset + sum(factor * (index + start + lead))`, over the spec's terms."""

    offset: Scalar
    factors: tuple[Scalar, ...]


class Affine(NamedTuple):
    rows: tuple[Row, ...]
    start: Index
    lead: Scalar
    ahead: int
    """How far on in memory the next tile reads."""


class Schedule(NamedTuple):
    lanes: int
    items: tuple[int, int]
    """Along y and x."""
    shares_along_x: bool
    """Whether all the outputs of a row have the same taps. Otherwise those along z may."""
    block: int
    """Outputs whose loads are in flight together."""


@dataclass(frozen=True)
class InterpolationSpec:
    source: ArraySpec
    """Its first axis counts memory's elements, and its second is x."""
    target: TargetSpec
    coordinates: SourceSpec | None
    """None if they are `Affine`."""
    terms: Shape
    """The axes that an affine coordinate follows, in the order of its sum."""
    lines: int
    order: int
    fills_taps: bool
    """Whether taps past the ends are the fill."""
    coordinate: DType
    offset: DType
    working: DType
    result: DType
    schedule: Schedule
    shares_along_z: bool
    has_inner_tiles: bool
    """Whether a tile that is clear of the edges takes a quicker way."""
    in_runs: bool
    """Whether that way loads the last line's taps at once."""
    factory: str = "resample.kernels.interpolation.interpolation"

    @property
    def resident(self) -> int:
        return 4 if self.lines * (self.order + 1) <= 4 else 2

    @property
    def spread(self) -> int:
        """The lanes of a coordinate."""
        return 1 if self.schedule.shares_along_x else self.schedule.lanes
