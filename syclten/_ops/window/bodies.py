"""What the planner asks of a body. `kernels/bodies.py` has what the kernels ask."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Scalar
from syclten._core.views import Axis, Shape, Source
from syclten._ops.window import tuning
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.choice import Candidate
from syclten._ops.window.specs import BodyMemory, BodySpec, Tiling, TotalSpec


class Body(ABC):
    """What is computed from each window. A subclass is a frozen dataclass, and holds no array."""

    accumulates: ClassVar[bool] = False
    """Whether it takes the taps into a total one by one, in any order and any grouping.

    Its factory then builds an `Accumulator`, which every kernel can run. Otherwise it builds a
    `BlockBody`, which sees a whole window at once, unless it `is_line`.
    """
    is_line: ClassVar[bool] = False
    """Whether it sees a whole 1-D window at once. Its factory then builds a `LineBody`."""
    truncates: ClassVar[bool] = False
    """Whether its results are made whole, so that it cannot trade places with another pass."""

    @abstractmethod
    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[BodySpec, Any]:
        """Its spec, and the arguments that its device functions receive.

        `arrays` are the operation's inputs after the first. `taps` says, for each axis of the
        kernel, which dimension of the window lies along it.
        """

    @abstractmethod
    def cycles(self, hardware: Hardware, taps: int) -> float:
        """Of its arithmetic for one packet of outputs, in the units of `tuning.COSTS`."""

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        """Its local memory, where a work-group takes up to `entries` taps at a time."""
        return ()

    def tilings(self, hardware: Hardware, dtype: DType) -> list[Tiling]:
        if self.is_line:
            return tuning.line_tilings(hardware, dtype)
        return (tuning.tilings if self.accumulates else tuning.block_tilings)(hardware, dtype)

    def preserves(self, fill: Scalar) -> bool:
        """Whether a window that holds nothing but `fill` gives `fill`."""
        return False

    @property
    def subtracts(self) -> bool:
        """Whether it takes differences, which the rounding of an earlier pass would spoil."""
        return False

    @property
    def ignores_padding(self) -> bool:
        """Whether padding with the empty total is sure to act as leaving those taps out."""
        return True


class Box(ABC):
    """A 1-D window whose taps count alike, so that neighbours can share totals of any parts.

    A subclass is a frozen dataclass. Its factory builds a `BoxBody`.
    """

    @property
    @abstractmethod
    def spec(self) -> TotalSpec: ...

    @property
    def arguments(self) -> Any:
        return ()

    @abstractmethod
    def step_cycles(self, hardware: Hardware) -> float:
        """To include a register of values in their totals."""


class Method(ABC):
    """A way of running a window that brings its own kernels. A subclass is a frozen dataclass."""

    @abstractmethod
    def candidates(
        self, hardware: Hardware, table: Source, arrangements: Sequence[Arrangement]
    ) -> Iterator[Candidate]:
        """`table` is the operation's last input."""


class TapTable(NamedTuple):
    """An entry for each tap, such as its weight: a view of an operation's last input."""

    axes: tuple[Axis, ...]
    """One for each dimension of the window."""
    start: Shape = ()

    @classmethod
    def whole(cls, shape: Shape) -> "TapTable":
        return cls(tuple(Axis(n, dimension) for dimension, n in enumerate(shape)))

    @classmethod
    def packed(cls, shape: Shape, start: int) -> "TapTable":
        """In C order, within a 1-D input."""
        steps = (math.prod(shape[dimension + 1 :]) for dimension in range(len(shape)))
        return cls(tuple(Axis(n, 0, step) for n, step in zip(shape, steps, strict=True)), (start,))

    def flipped(self, dimensions: Sequence[int]) -> "TapTable":
        axes = list(self.axes)
        start = list(self.start or (0,) * len(axes))
        for dimension in dimensions:
            extent, source, step = axes[dimension]
            if source is not None:
                start[source] += (extent - 1) * step
                axes[dimension] = Axis(extent, source, -step)
        return TapTable(tuple(axes), tuple(start))

    def along(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> Source:
        """As a kernel indexes it. The arguments are those of `Body.bind`."""
        return arrays[-1].remap(self.axes, self.start).remap(taps)
