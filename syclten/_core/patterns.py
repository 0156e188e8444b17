"""Access patterns: which inputs each result draws on. An operation declares one as its base class.

Dask's graphs and lazy fusion are written against these alone. An operation without a pattern
still runs lazily, but is refused for Dask arrays.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from syclten._core.operations import Alignment, Operation, Planned
from syclten._core.padding import Margin
from syclten._core.views import Axis, Shape, Source, broadcast_axes


def broadcasting(shapes: Sequence[Shape], mixed: Shape = ()) -> Alignment:
    """Of inputs that broadcast together, and results that keep every axis."""
    joint = np.broadcast_shapes(*shapes)
    inputs = tuple(tuple(broadcast_axes(shape, joint)) for shape in shapes)
    return Alignment(inputs, tuple(range(len(joint))), mixed)


class WholeLines(Planned):
    """The inputs broadcast together, and a result draws on all of its lines along some axes.

    The results have the inputs' rank, and their lengths along the other axes.
    """

    @property
    @abstractmethod
    def whole_axes(self) -> Shape: ...

    def alignment(self, shapes: Sequence[Shape]) -> Alignment:
        return broadcasting(shapes, self.whole_axes)


class Elementwise(WholeLines):
    """The inputs broadcast together, and a result draws on its own position alone."""

    @property
    def whole_axes(self) -> Shape:
        return ()


class Rearranging(Planned):
    """The result is the input, padded with zeros, viewed along other axes, and reshaped."""

    @property
    @abstractmethod
    def margins(self) -> tuple[Margin, ...]: ...

    @property
    @abstractmethod
    def view(self) -> tuple[Axis, ...]: ...


class Halo(NamedTuple):
    """Along one axis, result `i` reads from `i * stride - before` to `i * stride + after`."""

    before: int
    after: int
    stride: int = 1
    wraps: bool = False
    """Whether it reads past an end from the other end."""
    also_stops: bool = False
    """Whether some of its reads wrap, but others meet another boundary there."""


class InWindows(Operation):
    """A result draws on a window of the first input, and on all of any others."""

    @property
    def companions(self) -> int:
        """How many of the others have the first's shape, and are read in the same window."""
        return 0

    @property
    def matched_axes(self) -> Shape:
        """Those along which the other inputs are not read whole, but at the result's position."""
        return ()

    @abstractmethod
    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        """By axis."""

    def of_block(self, block: Source, first: Shape, shape: Shape) -> tuple[Operation, Shape]:
        """What computes the `shape` results from index `first` of a block with its halo.

        It may compute more; the index says where in its results the wanted ones begin.
        """
        return self, first


class Windowed(InWindows, Planned):
    """One of those that is planned."""

    def with_padding(
        self, inputs: Sequence[Source], margins: Sequence[Margin], boundary: int
    ) -> "Windowed | None":
        """What gives the same from the first input without these margins, if anything does."""
        return None


class Gathering(Planned):
    """A box of results draws on a box of the first input, which can be worked out.

    Any other input has one axis of its own, and then the result's.
    """

    reads_others_whole: ClassVar[bool] = False
    """If so, they may have any shape."""

    @abstractmethod
    def block_shape(self, source_block: Shape) -> Shape:
        """Of the results that one task should compute, if the input has such blocks."""

    @abstractmethod
    def box(self, outputs: tuple[range, ...]) -> tuple[range, ...]:
        """What these results read."""

    @abstractmethod
    def of_block(self, outputs: tuple[range, ...], box: tuple[range, ...]) -> "Gathering":
        """What computes just these results, from just that box."""


class Tallying(Planned):
    """Its results are tables, which draw on all of two inputs that broadcast together.

    Any other input is read whole.
    """

    merge: ClassVar[str] = "minimum"
    """The ufunc that makes one table of those of two blocks."""

    @abstractmethod
    def of_block(self, start: Shape) -> "Tallying":
        """The same for the blocks that begin there."""


@dataclass(frozen=True, kw_only=True)
class Scanning(Planned):
    """The inputs broadcast together, and a result draws on all that precedes it along an axis.

    The *total* of a block sums it up for those that follow. It is one array, of length 1 along the
    axis, and may have a further last axis.
    """

    axis: int | None
    """None to scan the flattened input."""
    reverse: bool = False
    include_initial: bool = False
    """Whether the results begin with one more value, the scan of nothing."""

    @property
    def seeded(self) -> bool:
        """Whether the last input starts each line, and so lacks the axis."""
        return False

    def alignment(self, shapes: Sequence[Shape]) -> Alignment | None:
        return None if self.axis is None or self.seeded else broadcasting(shapes, (self.axis,))

    @abstractmethod
    def total(self) -> Operation:
        """Blocks of the inputs, but for a seed -> their total."""

    @abstractmethod
    def opening(self) -> Operation:
        """Any total, for its shape, and any seed -> the total that precedes the first block."""

    @abstractmethod
    def merge(self) -> Operation:
        """An earlier and a later total -> that of both."""

    @abstractmethod
    def continuation(self) -> Operation:
        """The total before a block, and that block of the inputs -> its results."""

    def passage(self) -> Operation | None:
        """The total before a block, that block's results, and its inputs -> the total after it.

        A scan with one result may have this in place of `merge`, so that its blocks take turns.
        """
        return None


class Sweep(NamedTuple):
    """One way along an axis. States have the input's other axes, and perhaps one more in front."""

    step: Operation
    """A block, the table and any states before it -> its results, and the states after it."""
    backwards: bool = False
    opening: Operation | None = None
    """The first input's `edge`, the table and an earlier sweep's states -> the first states."""
    edge: slice | None = None


@dataclass(frozen=True, kw_only=True)
class Recurrent(Planned):
    """A result draws on the first input through states that are handed along an axis.

    The second input is a table. A third has the first states, and a second result then the last.
    """

    axis: int

    @abstractmethod
    def sweeps(self) -> tuple[Sweep, ...]:
        """Each takes the results of the one before."""


class Block(NamedTuple):
    """A box within the joint axes."""

    start: Shape
    shape: Shape
    whole: Shape


class Reducing(Planned):
    """A result draws on all of the joint axes that it does not keep.

    *Totals* are partial results. They are one array, which may have a further last axis.
    """

    @property
    @abstractmethod
    def commutes(self) -> bool:
        """Whether elements may be taken in any order, and not just in C order."""

    @abstractmethod
    def alignment(self, shapes: Sequence[Shape]) -> Alignment: ...

    @abstractmethod
    def of_block(self, block: Block, axes: Shape) -> Operation:
        """That block of the inputs -> its totals over some of the joint axes, without those."""

    @abstractmethod
    def merge(self, axes: Shape) -> Operation:
        """Totals -> theirs over some of the joint axes, which stay with length 1."""

    @abstractmethod
    def conclusion(self) -> Operation | None:
        """Totals of length 1 on the reduced axes -> the results. None if they are already."""
