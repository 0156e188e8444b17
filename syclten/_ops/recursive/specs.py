"""What the recursive kernels are specialised on, and the records that they take."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.access import ArrayArguments, SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Pointer
from syclten._ops.strands.specs import Staging

HELD = 16  # states of a polynomial that stay in registers


@dataclass(frozen=True)
class SweepSpec:
    factory: ClassVar[str] = "recursive.kernels.sweep.sweep"
    resident: ClassVar[int] = 6

    form: str
    source: SourceSpec
    target: TargetSpec
    state: DType
    result: DType
    staging: Staging


class Stages(NamedTuple):
    coefficients: Pointer
    number: int
    order: int
    states: Pointer
    """Between tiles: `room` packets for each group."""
    room: int


class Course(NamedTuple):
    length: int
    backwards: int
    writes: int
    """If not, only the last states are wanted."""
    first_states: ArrayArguments
    is_steady: int
    last_states: ArrayArguments


@dataclass(frozen=True)
class CarrySpec:
    resident: ClassVar[int] = 4

    factory: str
    real: DType
    items: int


POWERS, CARRY = "recursive.kernels.carries.powers", "recursive.kernels.carries.carry"


class Transition(NamedTuple):
    """A square matrix whose entries are sums of two floats."""

    entries: Pointer
    side: int
    block: int
    """The side of the blocks on its diagonal, above which it is zero."""


class Runs(NamedTuple):
    """Each work-item takes a run of the pieces of one line."""

    lines: int
    pieces: int
    length: int
    per_line: int
