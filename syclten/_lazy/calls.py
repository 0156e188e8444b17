"""The one entrance for lazy operands: a call that builds nodes in place of running."""

from collections.abc import Callable
from typing import Any

from syclten._call.call import Call, Casting, Outs, named_outs
from syclten._call.eager import EagerCall
from syclten._call.operands import with_weak_scalars
from syclten._call.stages import Staged
from syclten._core.buffers import Array
from syclten._core.operations import Operation, Planned
from syclten._core.patterns import Rearranging, Windowed
from syclten._lazy import indexing
from syclten._lazy.evaluation import evaluate
from syclten._lazy.nodes import Applied, Input, Node, Outside, Pad
from syclten._lazy.operands import leaf, number

# No memory limits an operand that is never stored, and a kernel cannot be interrupted.
MAX_ELEMENTS = 2**42


class LazyCall(Call):
    """Shows each operand in the dense layout that it would be stored in."""

    def __init__(
        self,
        out: Array | Outs | None,
        weak: bool,
        operands: dict[str, Any],
        wrap: Callable[[Node], Any],
    ) -> None:
        if weak:
            operands = with_weak_scalars(operands, leaf, number)
        self._nodes = {name: leaf(x, name) for name, x in operands.items()}
        anchors = {name: x.anchor for name, x in self._nodes.items() if x.anchor is not None}
        super().__init__(out, anchors | named_outs(out))
        self._anchor, self._wrap = next(iter(anchors.values()), None), wrap
        self.inputs = tuple([node.layout for node in self._nodes.values()])
        if not self.hardware.has_float64:
            self.inputs = tuple(x._replace(dtype=self.narrowed(x.dtype)) for x in self.inputs)

    def run_all(self, operation: Operation, casting: Casting = "same_kind") -> tuple[Array, ...]:
        if isinstance(self.out, Outs):  # one after the other, a result could overwrite an input
            stored = {name: evaluate(node, None) for name, node in self._nodes.items()}
            return EagerCall(self.out, stored, self._anchor).run_all(operation, casting)
        nodes = self._results(operation)
        if self.out is None:
            return tuple(map(self._wrap, nodes))
        return (evaluate(nodes[0], self.out, casting),)

    def _results(self, operation: Operation) -> list[Node]:
        operands, results = tuple(self._nodes.values()), operation.results(self.inputs)
        if isinstance(operation, Rearranging):
            return [indexing.rearranged(operands[0], operation, *results)]
        at_hand = all(isinstance(x.action, Input) and x.anchor is not None for x in operands)
        operation = operation.resolved(self.hardware, self.inputs, at_hand)
        actions: list[Applied | Outside]
        if isinstance(operation, Staged):
            actions = [Outside(operation, i) for i in range(len(results))]
        else:
            assert isinstance(operation, Planned)
            operation, operands = self._fitted(operation, operands)
            actions = [Applied(operation, i, results) for i in range(len(results))]
        pairs = zip(actions, results, strict=True)
        return [
            Node(operation.name, action, operands, *result, self._anchor)
            for action, result in pairs
        ]

    def _fitted(
        self, operation: Planned, operands: tuple[Node, ...]
    ) -> tuple[Planned, tuple[Node, ...]]:
        """Padding before a window may become its boundary."""
        for view in self.inputs:
            if view.size > MAX_ELEMENTS:
                raise ValueError(f"a lazy operand of shape {view.shape} has over 2**42 elements")
        padding = operands[0].action
        if not (isinstance(operation, Windowed) and isinstance(padding, Pad)):
            return operation, operands
        bounded = operation.with_padding(self.inputs, *padding)
        return (
            (bounded, (*operands[0].operands, *operands[1:])) if bounded else (operation, operands)
        )
