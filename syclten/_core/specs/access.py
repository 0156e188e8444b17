"""How kernels reach their operands: the specs of readers and writers."""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer, Scalar
from syclten._core.operators import Operator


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


@dataclass(frozen=True)
class ProductSpec:
    """Reads the product of two arrays. Its arguments are a tuple of theirs."""

    left: ArraySpec
    right: ArraySpec
    multiply: Operator
    operands: DType
    swapped: bool


@dataclass(frozen=True)
class PaddedSpec:
    """Reads zeros where a guard fails. Its arguments are the array's, and a tuple of guards."""

    array: ArraySpec
    guards: int


SourceSpec = ArraySpec | PairSpec | ProductSpec | PaddedSpec


class Guard(NamedTuple):
    """Holds where `0 <= origin + dot(index, steps) < length`."""

    origin: int
    steps: Index
    length: int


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
