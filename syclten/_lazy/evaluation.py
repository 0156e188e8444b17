"""Evaluates an expression: in one plan, or in several where a custom step needs real arrays."""

from collections import defaultdict
from collections.abc import Container
from typing import Any, NamedTuple

from syclten._backends.protocol import Array
from syclten._core.launches import Word
from syclten._lazy.fusion import Line, Program, plan_program
from syclten._lazy.nodes import Action, Custom, Input, Node, Number, Operation, in_order
from syclten._lazy.operations import inspected
from syclten._ops.call import Call


class Stage(NamedTuple):
    """What one call computes."""

    node: Node
    inputs: list[Node]
    """Arrays, and the results of earlier stages."""
    program: Program
    """Empty for a custom step."""
    words: list[int]
    """The bits of its numbers, which are no part of the plan."""


def stages(root: Node) -> list[Stage]:
    nodes = in_order(root)
    if not any(isinstance(node.action, Custom) for node in nodes):
        return [_stage(nodes, stored=())]
    ends = {root}
    needed_by: dict[Node, set[Node]] = defaultdict(set)
    for node in reversed(nodes):
        if isinstance(node.action, Custom):
            ends |= {node, *(x for x in node.operands if not isinstance(x.action, Input))}
        elif isinstance(node.action, Operation) and len(needed_by[node]) > 1:
            ends.add(node)
        for operand in node.operands:
            needed_by[operand] |= {node} if node in ends else needed_by[node]
    found: list[Stage] = []
    done: set[Node] = set()
    for node in nodes:
        if node in ends:
            found.append(_stage(in_order(node, done), done))
            done.add(node)
    return found


def _stage(nodes: list[Node], stored: Container[Node]) -> Stage:
    end = nodes[-1]
    if isinstance(end.action, Custom):
        return Stage(end, list(end.operands), (), [])
    inputs: list[Node] = []
    lines: list[Line] = []
    words: list[int] = []
    numbers: dict[Node, int] = {}
    slots: dict[int, int] = {}
    for node in nodes:
        action: Action | int | Word = node.action
        operands: tuple[int, ...] = ()
        if node in stored or isinstance(action, Input):
            action = slots.setdefault(
                id(action.array if isinstance(action, Input) else node), len(slots)
            )
            inputs += [node] * (action == len(inputs))
        elif isinstance(action, Number):
            words += action.value
            action = Word(len(words) - 2)
        else:
            operands = tuple([numbers[operand] for operand in node.operands])
            if isinstance(action, Operation):
                action = Operation(action.planner, inspected(action.settings, node.operands))
        numbers[node] = len(lines)
        lines.append(Line(action, operands, node.shape, node.dtype, node.order))
    return Stage(end, inputs, tuple(lines), words)


def evaluate(root: Node, out: Array | None, casting: Any = "same_kind") -> Array:
    planned = stages(root)
    last_use = {node: stage.node for stage in planned for node in stage.inputs}
    anchor = out if root.anchor is None else root.anchor
    if len(planned) > 1 and out is not None:
        Call(out, beside=anchor).check_out(
            root.shape, root.dtype, casting
        )  # before any user's code
    results: dict[Node, Array] = {}
    for node, inputs, program, words in planned:
        arrays = {
            f"input {i}": results[x] if x in results else _array(x) for i, x in enumerate(inputs)
        }
        call = Call(
            out if node is root else None,
            beside=None if any(x.anchor is anchor for x in inputs) else anchor,
            **arrays,
        )
        call.yields_scalars, call.words = node is root, words
        if isinstance(node.action, Custom):
            results[node] = node.action.run(call)
        else:
            dtype = call.narrowed(node.dtype)
            results[node] = call.run(plan_program, program, node.shape, dtype, node.order, casting)
        for finished in inputs:
            if last_use[finished] is node and finished is not node:
                results.pop(finished, None)
    return results[root]


def _array(node: Node) -> Array:
    assert isinstance(node.action, Input)
    array = node.action.array
    if array.shape != node.shape or array.dtype.newbyteorder("=") != node.dtype:
        raise ValueError(
            f"an input was {node.dtype} of shape {node.shape} when the expression was built, "
            f"and is now {array.dtype} of shape {array.shape}"
        )
    return array
