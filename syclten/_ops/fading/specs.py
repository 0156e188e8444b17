"""What the recursive kernel is specialised on, and the records that it takes."""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.access import ArraySpec, SourceSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Scalar


class Section(NamedTuple):
    """Of second order, with a leading 1 in its denominator."""

    b0: Scalar
    b1: Scalar
    b2: Scalar
    a1: Scalar
    a2: Scalar


class Extension(NamedTuple):
    """What a line is taken to hold: its own elements, a pad at each end, and then the boundary."""

    length: int
    pad: int
    fills_pad: int
    """Whether with `fill`, or else with the nearest element."""
    fill: Scalar
    boundary: int


class Pieces(NamedTuple):
    """Lines run along the last axis but one, and lanes across them."""

    shape: Index
    piece: Index
    grid: Index
    warm_up: int
    """The elements before a piece after which the filter has forgotten how it began."""


class Schedule(NamedTuple):
    lanes: int
    strip: int
    """The most packets, side by side, that a work-item carries along their lines."""
    items: int


@dataclass(frozen=True)
class RecursionSpec:
    source: SourceSpec
    target: ArraySpec
    state: DType
    sections: int
    both_ways: bool
    """Whether the same filter's response from the other end is added."""
    schedule: Schedule
    factory: str = "fading.kernels.sweep.sweep"
    resident: int = 6
