"""The spec of the kernel that folds patches."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.launches import Index
from syclten._core.specs.access import SourceSpec, TargetSpec


class Cover(NamedTuple):
    """Element `t` of the patch at `g` in the grid lies at `g*stride + t*dilation - before`."""

    shape: Index
    grid: Index
    patch: Index
    stride: Index
    dilation: Index
    before: Index


@dataclass(frozen=True)
class FoldSpec:
    factory: ClassVar[str] = "fold.fold"
    resident: ClassVar[int] = 3

    source: SourceSpec
    target: TargetSpec
    rank: int
    items: int
    turns: int
    """Elements that each work-item computes."""
