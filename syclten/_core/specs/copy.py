"""The spec of the element-by-element kernel."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index
from syclten._core.specs.access import ArraySpec, SourceSpec


class Blocks(NamedTuple):
    """A work-group's block is a set of slots, each moved many times along the axis `run`."""

    shape: Index
    grid: Index
    block: Index
    slots: Index
    """Counted in packets along the last axis."""
    step: Index
    run: int


@dataclass(frozen=True)
class CopySpec:
    factory: ClassVar[str] = "copy.copy"
    resident: ClassVar[int] = 4

    source: SourceSpec
    target: ArraySpec
    dtype: DType
    rank: int
    items: int
    lanes: int
    runs_last: bool
    """Whether `run` is the last axis."""
