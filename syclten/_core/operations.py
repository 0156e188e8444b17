"""An operation: all that is settled about a call, as a frozen record that never sees data.

It keys the cache of plans, and travels in lazy expressions and in Dask's tasks.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.views import Axis, Shape, Source

HostValues = Callable[[int], np.ndarray[Any, Any] | None]
"""An input's values, by its position, if they can be read without waiting for a device."""

Splits = tuple[Shape, ...]
"""For each axis, the lengths of the finer ones that it is split into, slowest first."""


class Result(NamedTuple):
    shape: Shape
    dtype: DType
    order: Shape
    """The axes of a new array, from slowest to fastest in memory."""

    @classmethod
    def in_c_order(cls, shape: Shape, dtype: DType) -> "Result":
        return cls(shape, dtype, tuple(range(len(shape))))


class Alignment(NamedTuple):
    """How an operation's first inputs, and its results, lie along one set of joint axes."""

    inputs: tuple[tuple[Axis, ...], ...]
    """Each along the joint axes. Any further inputs have axes of their own."""
    kept: tuple[int | None, ...]
    """Which joint axis each axis of a result is."""
    mixed: Shape = ()
    """The kept axes along which a result draws on other positions than its own."""


class Operation(ABC):
    """Subclass `Planned`, or one of its patterns, or else `Staged`; as a frozen dataclass."""

    @property
    def name(self) -> str:
        """What a lazy expression shows for it."""
        return type(self).__name__.lower()

    @abstractmethod
    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]: ...

    def resolved(self, hardware: Hardware, inputs: Sequence[Source], at_hand: bool) -> "Operation":
        """The operation that serves these layouts best, if there are several methods.

        `at_hand` says whether the array library could take every input where it lies.
        """
        return self


class Planned(Operation):
    """An operation whose launches follow from the layouts alone."""

    may_overwrite: ClassVar[bool] = False
    """Whether an output may be an input, as each element is read before the same is written."""

    @abstractmethod
    def plan(
        self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]
    ) -> Plan: ...

    def knowing(self, values: HostValues) -> "Planned":
        """With what it can learn from its inputs on the host, as they are now."""
        return self

    def alignment(self, shapes: Sequence[Shape]) -> Alignment | None:
        """With one, a slice of a lazy result is computed from slices of the inputs."""
        return None

    def on_joint_axes(self, splits: Splits) -> "Planned | None":
        """The same for inputs that lie along the joint axes, split so. None if it cannot be."""
        return self if all(len(lengths) == 1 for lengths in splits) else None

    def sliced(self, axis: int, part: range) -> "Planned | None":
        """What computes just this part along a mixed axis, if anything does."""
        return None


def finer_axes(splits: Splits) -> list[range]:
    """For each axis, the numbers of those that it is split into."""
    ends = itertools.accumulate(map(len, splits), initial=0)
    return list(itertools.starmap(range, itertools.pairwise(ends)))
