"""How kernels reach their operands: the specs of readers and writers."""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer, Scalar


@dataclass(frozen=True)
class ArraySpec:
    dtype: DType
    contiguous: bool
    """Whether neighbours along the last axis are neighbours in memory."""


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
