"""An expression as plain data. Every walk over it is a loop, as a chain may be very long."""

import functools
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from syclten._arrays.placement import place
from syclten._arrays.protocol import Placement
from syclten._call.stages import Staged
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.launches import Scalar
from syclten._core.operations import Planned, Result
from syclten._core.operators import Operator
from syclten._core.padding import Margin
from syclten._core.views import Axis, Shape, View, dense_strides


@dataclass(eq=False, slots=True)
class Input:
    array: Array
    lender: Array = None
    """The other library's array, of which this is a view."""


class Number(NamedTuple):
    value: Scalar


class Function(NamedTuple):
    function: Operator
    takes: tuple[DType, ...]


class Remap(NamedTuple):
    axes: tuple[Axis, ...]
    start: Shape = ()


class Reshape(NamedTuple):
    """In C order, to the node's shape."""


class Pad(NamedTuple):
    margins: tuple[Margin, ...]
    boundary: int


class Applied(NamedTuple):
    """One result of an operation. Its siblings have the same operation and operands."""

    operation: Planned
    result: int
    siblings: tuple[Result, ...]
    """All the results, itself included."""


class Outside(NamedTuple):
    """The same for an operation that runs outside any plan, on operands that are stored."""

    operation: Staged
    result: int


class Several(NamedTuple):
    """The root over several results. Each operand is one of them, or a record of some."""

    positions: tuple[Shape, ...]
    """For each operand, which results it gives."""


Action = Input | Number | Function | Remap | Reshape | Pad | Applied | Outside | Several


@dataclass(eq=False, slots=True)
class Node:
    label: str
    action: Action
    operands: tuple["Node", ...] = field(repr=False)
    shape: Shape
    dtype: DType
    order: Shape
    """In which its axes would lie in memory."""
    anchor: Array | None = field(repr=False)
    """One of the device arrays below it, which says where it runs."""

    @property
    def layout(self) -> View:
        return _dense(self.dtype, self.shape, self.order)

    @property
    def placement(self) -> Placement:
        return place({} if self.anchor is None else {"x": self.anchor})

    def then(self, label: str, action: Action, shape: Shape, order: Shape) -> "Node":
        return Node(label, action, (self,), shape, self.dtype, order, self.anchor)


@functools.lru_cache(maxsize=1024)
def _dense(dtype: DType, shape: Shape, order: Shape) -> View:
    return View(0, dtype, shape, dense_strides(shape, order))


def common_anchor(nodes: Iterable[Node]) -> Array | None:
    """Raises if the nodes are on different devices."""
    anchors = {str(id(node.anchor)): node.anchor for node in nodes if node.anchor is not None}
    if len(anchors) > 1:
        place(anchors)
    return next(iter(anchors.values()), None)


def in_order(root: Node, known: Container[Node] = ()) -> list[Node]:
    """Every node once, after its operands. It does not look below `known` ones."""
    done: dict[Node, None] = {}
    stack = [(root, False)]
    while stack:
        node, expanded = stack.pop()
        if expanded or node in known:
            done[node] = None
        elif node not in done:
            stack += [(node, True), *((operand, False) for operand in reversed(node.operands))]
    return list(done)
