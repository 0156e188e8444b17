"""The spec of the kernel that folds patches."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.access import SourceSpec, TargetSpec
from syclten._core.launches import Index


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
    factory: ClassVar[str] = "patches.kernels.fold.fold"
    resident: ClassVar[int] = 3

    source: SourceSpec
    target: TargetSpec
    rank: int
    items: int
    turns: int
    """Elements that each work-item computes."""
