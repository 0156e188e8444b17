"""The spec of the kernel that copies patches whose rows each fit a packet."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index
from syclten._core.specs.access import SourceSpec, TargetSpec


class Runs(NamedTuple):
    """Patches follow each other along the fourth axis from the end, and span the last three."""

    shape: Index
    grid: Index
    length: int
    """The patches of a work-group."""
    tail: int
    """How many of the last of them a whole packet would overrun."""


@dataclass(frozen=True)
class ShortRowSpec:
    factory: ClassVar[str] = "short_rows.copy_rows"
    resident: ClassVar[int] = 1

    source: SourceSpec
    target: TargetSpec
    dtype: DType
    lanes: int
    rank: int
