"""How kernels reach their operands: the specs of readers and writers."""

from dataclasses import dataclass
from typing import NamedTuple

from syclten._core.dtypes import DType, record_dtype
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
class ConstantSpec:
    """Reads the same value everywhere. Its argument is a `Scalar`."""

    dtype: DType
    contiguous: bool = True


@dataclass(frozen=True)
class PositionSpec:
    """Reads `origin + dot(index, steps)`. Its arguments are those two."""

    dtype: DType
    contiguous: bool = False


class Step(NamedTuple):
    """One step of a formula, whose value is that of its last."""

    function: Operator
    """A ufunc, a user's function, or: astype, view, real, imag, where, record, member 0 and on."""
    operands: tuple[int, ...]
    """`k` stands for the formula's step `k`, and `~i` for its input `i`."""
    dtype: DType


Formula = tuple[Step, ...]


@dataclass(frozen=True)
class MappedSpec:
    """Reads a formula of its inputs. Its arguments are a tuple of theirs."""

    formula: Formula
    inputs: tuple["SourceSpec", ...]

    @property
    def dtype(self) -> DType:
        return self.formula[-1].dtype

    @property
    def contiguous(self) -> bool:
        return any(spec.contiguous for spec in self.inputs if not isinstance(spec, ConstantSpec))


@dataclass(frozen=True)
class PaddedSpec:
    """Reads past the edges of `inner`. Its arguments are inner's, and a tuple of guards."""

    inner: "SourceSpec"
    guards: int
    leads_inward: bool
    """Whether a position past an edge leads back inside, rather than to a constant."""

    @property
    def dtype(self) -> DType:
        return self.inner.dtype

    @property
    def contiguous(self) -> bool:
        return self.inner.contiguous


SourceSpec = ArraySpec | ConstantSpec | PositionSpec | MappedSpec | PaddedSpec


@dataclass(frozen=True)
class StoredSpec:
    """Writes a formula of the result and `others`. Its arguments are the array's, then theirs."""

    array: "TargetSpec"
    formula: Formula
    others: tuple[SourceSpec, ...]

    @property
    def dtype(self) -> DType:
        return self.array.dtype

    @property
    def contiguous(self) -> bool:
        return self.array.contiguous


@dataclass(frozen=True)
class MembersSpec:
    """Writes each member of a record to a target of its own. Its arguments are theirs."""

    targets: tuple["TargetSpec", ...]

    @property
    def dtype(self) -> DType:
        return record_dtype(*(target.dtype for target in self.targets))

    @property
    def contiguous(self) -> bool:
        return all(target.contiguous for target in self.targets)


TargetSpec = ArraySpec | StoredSpec | MembersSpec


class Guard(NamedTuple):
    """Holds where `0 <= origin + dot(index, steps) < length`."""

    origin: int
    steps: Index
    length: int
    boundary: int
    before: Scalar
    after: Scalar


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
