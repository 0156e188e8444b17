"""The spec of the kernel that scans lines which each fit a packet."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index
from syclten._core.specs.access import SourceSpec, TargetSpec
from syclten._core.specs.scan import Algebra


class Rows(NamedTuple):
    """Lines run along the last axis, and follow each other along the one before."""

    shape: Index
    grid: Index
    height: int
    """The lines of a work-group."""


@dataclass(frozen=True)
class ShortScanSpec:
    factory: ClassVar[str] = "short_scan.short_scan"
    resident: ClassVar[int] = 1

    algebra: Algebra
    source: SourceSpec
    target: TargetSpec
    result: DType
    lanes: int
    """Fewer than two lines' worth."""
    rank: int
