"""A kernel launch as plain data, with slots where the arrays will go.

Kernel arguments are ints, the leaf types below, and tuples or named tuples of those.
A kernel receives the same structure; a driver receives it flattened.
"""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from syclten._core.dtypes import DType


class Index(tuple[int, ...]):
    """One integer for each axis. In a kernel, its arithmetic is element by element."""

    __slots__ = ()


class Radix(NamedTuple):
    """A shape with its reciprocals, so that a kernel can count through it without dividing."""

    shape: Index
    reciprocals: Index

    @classmethod
    def of(cls, shape: Iterable[int]) -> "Radix":
        shape = Index(shape)
        return cls(shape, Index(-(-(2**62) // n) for n in shape))


@dataclass(frozen=True, eq=False)
class Scratch:
    """Stands for the slot of a temporary, until the whole plan is known."""

    nbytes: int


@dataclass(frozen=True)
class Pointer:
    """Global memory, `offset` bytes after the first element of the array in `slot`."""

    slot: int | Scratch
    """A `Scratch` only in a plan that is not complete."""
    offset: int

    @property
    def slot_number(self) -> int:
        assert isinstance(self.slot, int)
        return self.slot


@dataclass(frozen=True)
class Local:
    """A local accessor."""

    nbytes: int


@dataclass(frozen=True)
class Word:
    """An integer that each call supplies, so that it can change without a new plan."""

    position: int


class Scalar(NamedTuple):
    """The bits of one value of any dtype."""

    low: int
    high: int

    @classmethod
    def of(cls, value: Any, dtype: DType) -> "Scalar":
        bits = np.array(value, dtype).tobytes().ljust(16, b"\0")
        return cls(*struct.unpack("qq", bits))

    def value(self, dtype: DType) -> Any:
        return np.array(self, np.int64).view(dtype)[0]


Bits = Scalar | tuple[Scalar, ...]
"""Those of a number, or of each member of a record."""


Leaf = int | Pointer | Local | Word
Argument: TypeAlias = "Leaf | tuple[Argument, ...]"


class Spec(Protocol):
    """All that a kernel is specialised on. It is hashable, and its repr identifies it."""

    @property
    def factory(self) -> str:
        """The function that builds the kernel, by its dotted name within `syclten._ops`."""

    @property
    def resident(self) -> int:
        """Work-groups that should fit on a compute unit at once, which caps their registers."""


class Launch(NamedTuple):
    spec: Spec
    groups: int
    items: int
    arguments: tuple[Argument, ...]


class Plan(NamedTuple):
    """Launches, in order. The operands fill the first slots, and the result the next."""

    launches: tuple[Launch, ...]


def flatten(argument: Argument) -> Iterator[Leaf]:
    if isinstance(argument, tuple):
        for member in argument:
            yield from flatten(member)
    else:
        yield argument
