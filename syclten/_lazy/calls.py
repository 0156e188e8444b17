"""Lets every eager function build a node in place of running."""

from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._backends.placement import place
from syclten._backends.protocol import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape
from syclten._lazy import indexing
from syclten._lazy.evaluation import evaluate
from syclten._lazy.nodes import Custom, Input, Node, Operation
from syclten._lazy.operands import leaf, number
from syclten._lazy.operations import with_border
from syclten._ops.call import Call, Planner, is_weak
from syclten._ops.patches import plan_extraction


class LazyCall(Call):
    """Shows dense layouts and no data, which is enough to check arguments and settle a result."""

    def __init__(
        self, out: Array | None, weak: bool, operands: dict[str, Any], wrap: Callable[[Node], Any]
    ) -> None:
        given = [x if weak and is_weak(x) else leaf(x, name) for name, x in operands.items()]
        if weak:
            common = np.result_type(*(x.dtype if isinstance(x, Node) else x for x in given))
            given = [x if isinstance(x, Node) else number(x, common) for x in given]
        arrays = {
            name: x.anchor for name, x in zip(operands, given, strict=True) if x.anchor is not None
        }
        self._nodes, self._anchor, self._wrap = given, next(iter(arrays.values()), None), wrap
        self.placement = place(arrays if out is None else {**arrays, "out": out})
        self.out, self.hardware, self.hosts = out, self.placement.engine.hardware, {}
        self.inputs = tuple([node.layout for node in given])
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
        casting: Any = "same_kind",
        in_place: bool = False,
    ) -> Array:
        if planner is plan_extraction:
            return self._finish(indexing.patches(self._nodes[0], settings), casting)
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

    def _finish(self, node: Node, casting: Any) -> Array:
        return self._wrap(node) if self.out is None else evaluate(node, self.out, casting)
