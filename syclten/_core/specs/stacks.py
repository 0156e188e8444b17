"""The spec of the kernel that filters a volume along all three axes."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.launches import Local
from syclten._core.specs.correlation import BandedSeparableSpec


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
    factory: ClassVar[str] = "stacked_separable.stacked"
