"""The specs of the tiled product and the direct one.

    target[batch, m, n] = add over k of multiply(left[batch, m, k], right[batch, k, n])

Each of batch, m, n and k is a group of axes, which the kernel counts through in C order.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from syclten._core.access import SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Radix
from syclten._core.operators import Operator


class Extents(NamedTuple):
    batch: Index
    m: Radix
    n: Radix
    k: Radix
    grid: Index
    """Work-groups for the batch, for the pieces of k, and for the tiles of m and of n."""
    piece: int
    """How much of k a work-group takes. Each piece has a target of its own."""


@dataclass(frozen=True)
class Blocking:
    """How a work-group covers a tile of the target. Pairs are (along m, along n)."""

    items: tuple[int, int]
    rows: int
    packets: int
    """A register block is `rows` by `packets`."""
    lanes: int
    depth: int
    """How much of k is staged at a time."""
    blocks: tuple[int, int] = (1, 1)
    """Register blocks for each work-item."""
    resident: int = 1
    prefetch: bool = False

    @property
    def group_size(self) -> int:
        return self.items[0] * self.items[1]

    @property
    def stages(self) -> int:
        """A GPU fills one buffer while it multiplies from the other."""
        return 1 if self.group_size == 1 else 2

    @property
    def rows_at_once(self) -> int:
        """A GPU loads a packet of the left panel; a CPU splats each value straight from memory."""
        return 1 if self.group_size == 1 else self.lanes

    @property
    def grain(self) -> tuple[int, int]:
        """What the group covers with one block from each work-item."""
        return self.items[0] * self.rows, self.items[1] * self.packets * self.lanes

    @property
    def tile(self) -> tuple[int, int]:
        return self.grain[0] * self.blocks[0], self.grain[1] * self.blocks[1]

    def panel_size(self, side: int) -> int:
        """Elements of local memory for one stage of the left (0) or right (1) operand."""
        either_way = side == 0 and self.group_size == 1
        padded_rows = max(self.depth, self.tile[side]) if either_way else self.depth
        return self.tile[side] * self.depth + padded_rows * self.lanes


@dataclass(frozen=True)
class Panel:
    """An operand, indexed by its batch axes, its slow group and then its fast group."""

    array: SourceSpec
    k_is_fast: bool
    packed: bool
    """Whether the fast group's last axis is contiguous."""
    short: bool
    """Whether both groups can be counted through in 31 bits."""
    rows_adjoin: bool
    """Whether its rows are shorter than a packet, which may run on into those that follow."""


class Semiring(NamedTuple):
    add: Operator
    multiply: Operator
    operands: DType
    """What `multiply` takes."""
    total: DType
    """What `add` takes."""
    swapped: bool = False
    """Whether the left operand is `multiply`'s second."""

    @property
    def is_ordinary(self) -> bool:
        return (self.add, self.multiply) == ("add", "multiply")

    @property
    def common(self) -> DType:
        """Holds both operands and totals."""
        return np.result_type(self.operands, self.total)

    @property
    def is_named(self) -> bool:
        return isinstance(self.add, str) and isinstance(self.multiply, str)


@dataclass(frozen=True)
class ContractionSpec:
    factory: ClassVar[str] = "contract.kernels.contraction.contraction"

    blocking: Blocking
    semiring: Semiring
    left: Panel
    right: Panel
    target: TargetSpec
    packed: bool
    """Whether a packet along n stays within the last axis."""
    result: DType
    ranks: tuple[int, int, int, int]

    @property
    def resident(self) -> int:
        return self.blocking.resident


class RegisterBlock(NamedTuple):
    rows: int
    packets: int
    lanes: int


class Boxes(NamedTuple):
    """Of the target, as (*batch, m, n). Each is a work-group's."""

    shape: Index
    box: Index
    grid: Index
    terms: int


@dataclass(frozen=True)
class DirectSpec:
    factory: ClassVar[str] = "contract.kernels.direct.direct"
    resident: ClassVar[int] = 1

    block: RegisterBlock
    semiring: Semiring
    left: SourceSpec
    right: SourceSpec
    target: TargetSpec
    result: DType
    rank: int
