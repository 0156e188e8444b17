"""How kernels reach their operands: the specs of readers and writers."""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer, Scalar


@dataclass(frozen=True)
class ArraySpec:
    dtype: DType
    step: int | None
    """The stride of the last axis if it is 1, -1 or 0, which let packets move whole."""

    @property
    def contiguous(self) -> bool:
        return self.step == 1


@dataclass(frozen=True)
class PairSpec:
    """Reads records from two arrays. Its arguments are a tuple of theirs."""

    tag: ArraySpec
    value: ArraySpec


class ArrayArguments(NamedTuple):
    data: Pointer
    strides: Index


class Border(NamedTuple):
    """Where a source ends, and what lies beyond."""

    shape: Index
    boundaries: Index
    channels: int
    """Elements of the last axis that make one cell, when a channel axis was merged into it."""
    fill: Scalar
