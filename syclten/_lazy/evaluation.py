"""Evaluates an expression: in one plan, or in several where a custom step needs real arrays."""

from collections import defaultdict
from collections.abc import Container
from typing import Any, NamedTuple

from syclten._call.call import Casting, EagerCall
from syclten._core.buffers import Array
from syclten._core.launches import Word
from syclten._lazy.fusion import Instruction, Program, plan_program
from syclten._lazy.nodes import Custom, Input, Node, Number, Operation, in_order
from syclten._lazy.operations import inspected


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
    if Custom not in {type(node.action) for node in nodes}:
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
    instructions: list[Instruction] = []
    words: list[int] = []
    numbers: dict[Node, int] = {}
    slots: dict[int, int] = {}
    for node in nodes:
        action: Any = node.action
        operands: tuple[int, ...] = ()
        kind = type(action)
        if kind is Input or node in stored:
            action = slots.setdefault(id(action.array if kind is Input else node), len(slots))
            inputs += [node] * (action == len(inputs))
        elif kind is Number:
            words += action.value
            action = Word(len(words) - 2)
        else:
            operands = tuple([numbers[operand] for operand in node.operands])
            if kind is Operation and node.operands[-1].anchor is None:
                action = Operation(action.planner, inspected(action.settings, node.operands))
        numbers[node] = len(instructions)
        instructions.append(Instruction(action, operands, node.shape, node.dtype, node.order))
    return Stage(end, inputs, tuple(instructions), words)


def evaluate(root: Node, out: Array | None, casting: Casting = "same_kind") -> Array:
    *earlier, last = planned = stages(root)
    anchor = out if root.anchor is None else root.anchor
    results: dict[Node, Array] = {}
    if earlier:
        if out is not None:  # before any of the user's code runs
            EagerCall(out, beside=anchor).check_out(root.shape, root.dtype, casting)
        last_use = {node: stage.node for stage in planned for node in stage.inputs}
        for stage in earlier:
            results[stage.node] = _run(stage, _call(stage, results, None, anchor), "same_kind")
            for node in stage.inputs:
                if last_use[node] is stage.node:
                    results.pop(node, None)
    # A lone stage has the anchor among its inputs.
    call = _call(last, results, out, anchor if earlier else None)
    call.yields_scalars = True
    return _run(last, call, casting)


def _call(
    stage: Stage, results: dict[Node, Array], out: Array | None, anchor: Array | None
) -> EagerCall:
    arrays = {
        f"input {i}": results[x] if x in results else _array(x) for i, x in enumerate(stage.inputs)
    }
    return EagerCall(out, beside=anchor, **arrays)


def _run(stage: Stage, call: EagerCall, casting: Casting) -> Array:
    node, _, program, call.words = stage
    if isinstance(node.action, Custom):
        return node.action.run(call)
    return call.run(
        plan_program, program, node.shape, call.narrowed(node.dtype), node.order, casting
    )


def _array(node: Node) -> Array:
    assert isinstance(node.action, Input)
    array = node.action.array
    if array.shape != node.shape or array.dtype.newbyteorder("=") != node.dtype:
        raise ValueError(
            f"an input was {node.dtype} of shape {node.shape} when the expression was built, "
            f"and is now {array.dtype} of shape {array.shape}"
        )
    return array
