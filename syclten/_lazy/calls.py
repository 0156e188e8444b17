"""Lets every eager function build a node in place of running."""

from collections.abc import Callable
from typing import Any

from syclten._call.call import Call, Casting, Planner
from syclten._call.operands import with_weak_scalars
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape
from syclten._lazy import indexing
from syclten._lazy.evaluation import evaluate
from syclten._lazy.nodes import Custom, Input, Node, Operation
from syclten._lazy.operands import leaf, number
from syclten._lazy.operations import with_border
from syclten._ops.patches.api import plan_extraction

# No memory limits an operand that is never stored, and a kernel cannot be interrupted.
MAX_ELEMENTS = 2**42


class LazyCall(Call):
    """Shows each operand in the dense layout that it would be stored in."""

    def __init__(
        self, out: Array | None, weak: bool, operands: dict[str, Any], wrap: Callable[[Node], Any]
    ) -> None:
        if weak:
            operands = with_weak_scalars(operands, leaf, number)
        self._nodes = [leaf(x, name) for name, x in operands.items()]
        named = zip(operands, self._nodes, strict=True)
        anchors = {name: node.anchor for name, node in named if node.anchor is not None}
        super().__init__(out, anchors if out is None else {**anchors, "out": out})
        self._anchor, self._wrap = next(iter(anchors.values()), None), wrap
        self.inputs = tuple([node.layout for node in self._nodes])
        if not self.hardware.has_float64:
            self.inputs = tuple(x._replace(dtype=self.narrowed(x.dtype)) for x in self.inputs)

    @property
    def has_device_arrays(self) -> bool:
        return all(isinstance(x.action, Input) and x.anchor is not None for x in self._nodes)

    def run(
        self,
        planner: Planner,
        settings: Any,
        shape: Shape,
        dtype: DType,
        order: Shape,
        casting: Casting = "same_kind",
        in_place: bool = False,
    ) -> Array:
        if planner is plan_extraction:
            return self._finish(indexing.patches(self._nodes[0], settings), casting)
        for view in self.inputs:
            if view.size > MAX_ELEMENTS:
                raise ValueError(f"a lazy operand of shape {view.shape} has over 2**42 elements")
        fused, operands = with_border(settings, self._nodes, shape)
        label = planner.__name__.strip("_").removeprefix("plan_")
        node = Node(
            label, Operation(planner, fused), tuple(operands), shape, dtype, order, self._anchor
        )
        return self._finish(node, casting)

    def delegate(self, compute: Callable[..., Array], shape: Shape, dtype: DType) -> Array:
        return self._outside(
            "the array library", lambda call: call.delegate(compute, shape, dtype), shape, dtype
        )

    def fill(self, function: Callable[..., Any], shape: Shape, dtype: DType) -> Array:
        label = f"custom {getattr(function, '__name__', type(function).__name__)}"
        return self._outside(label, lambda call: call.fill(function, shape, dtype), shape, dtype)

    def _outside(
        self, label: str, run: Callable[[Call], Array], shape: Shape, dtype: DType
    ) -> Array:
        order = tuple(range(len(shape)))
        node = Node(label, Custom(run), tuple(self._nodes), shape, dtype, order, self._anchor)
        return self._finish(node, "same_kind")

    def _finish(self, node: Node, casting: Casting) -> Array:
        return self._wrap(node) if self.out is None else evaluate(node, self.out, casting)
