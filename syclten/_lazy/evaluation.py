"""Evaluates an expression: in one plan, or in several where a step needs real arrays."""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from syclten._arrays.foreign import Loan, is_foreign
from syclten._call.call import Casting, Outs, named_outs
from syclten._call.eager import EagerCall
from syclten._call.repeats import repeated
from syclten._core.buffers import Array
from syclten._core.launches import Word
from syclten._core.operations import Result
from syclten._core.views import Shape
from syclten._lazy.elementwise import together
from syclten._lazy.fusion import Fused, Instruction, Program
from syclten._lazy.nodes import (
    Applied,
    Input,
    Node,
    Number,
    Outside,
    Several,
    common_anchor,
    in_order,
)

MOST_TOGETHER = 8  # results of one kernel, each of which takes several of its arguments


class Section(NamedTuple):
    """What one call computes."""

    node: Node
    inputs: list[Node]
    """Arrays, and the results of earlier sections."""
    program: Program
    """Empty for a step outside any plan."""
    words: list[int]
    """The bits of its numbers, which are no part of the plan."""


def sections(root: Node) -> list[Section]:
    nodes = in_order(root)
    if Outside not in {type(node.action) for node in nodes}:
        return [_section(nodes, stored=())]
    ends = {root}
    needed_by: dict[Node, set[Node]] = defaultdict(set)
    for node in reversed(nodes):
        if isinstance(node.action, Outside):
            ends |= {node, *(x for x in node.operands if not isinstance(x.action, Input))}
        elif isinstance(node.action, Applied) and len(needed_by[node]) > 1:
            ends.add(node)
        for operand in node.operands:
            needed_by[operand] |= {node} if node in ends else needed_by[node]
    found: list[Section] = []
    done: set[Node] = set()
    for node in nodes:
        if node in ends:
            found.append(_section(in_order(node, done), done))
            done.add(node)
    return found


def _section(nodes: list[Node], stored: Container[Node]) -> Section:
    end = nodes[-1]
    if isinstance(end.action, Outside):
        return Section(end, list(end.operands), (), [])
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
        numbers[node] = len(instructions)
        instructions.append(Instruction(action, operands, node.shape, node.dtype, node.order))
    return Section(end, inputs, tuple(instructions), words)


def evaluate_all(nodes: Sequence[Node], outs: Outs | None) -> tuple[Array, ...]:
    by_shape: dict[Shape, list[int]] = defaultdict(list)
    for position, node in enumerate(nodes):
        by_shape[node.shape].append(position)
    positions = tuple(
        tuple(some[first : first + MOST_TOGETHER])
        for some in by_shape.values()
        for first in range(0, len(some), MOST_TOGETHER)
    )
    groups = tuple(together([nodes[i] for i in some]) for some in positions)
    root = Node("results", Several(positions), groups, (), nodes[0].dtype, (), common_anchor(nodes))
    return evaluate(root, outs, wanted=[Result(x.shape, x.dtype, x.order) for x in nodes])


def evaluate(
    root: Node,
    out: Array | Outs | None,
    casting: Casting = "same_kind",
    wanted: Sequence[Result] = (),
) -> Array:
    planned, outs = sections(root), list(out) if isinstance(out, Outs) else [out]
    leaves = (x.action for section in planned for x in section.inputs)
    lenders = [leaf.lender for leaf in leaves if isinstance(leaf, Input)]
    if not (foreign := [x for x in lenders + outs if x is not None and is_foreign(x)]):
        return _evaluate(root, planned, out, casting, wanted)

    def on_views(*views: Array | None) -> Array:
        own = Outs(views) if isinstance(out, Outs) else views[0]
        return _evaluate(root, planned, own, casting, wanted)

    return Loan(foreign).run(on_views, ["out"] * len(outs), outs, {})


def _evaluate(
    root: Node,
    planned: list[Section],
    out: Array | Outs | None,
    casting: Casting,
    wanted: Sequence[Result],
) -> Array:
    *earlier, last = planned
    anchor = next(iter(named_outs(out).values()), None) if root.anchor is None else root.anchor
    results: dict[Node, Array] = {}
    if earlier:
        if out is not None:  # before any of the user's code runs
            EagerCall(out, {}, anchor).check_outs(
                wanted or [Result(root.shape, root.dtype, root.order)], casting
            )
        last_use = {node: section.node for section in planned for node in section.inputs}
        for section in earlier:
            results[section.node] = _run(
                section, _call(section, results, None, anchor), "same_kind"
            )
            for node in section.inputs:
                if last_use[node] is section.node:
                    results.pop(node, None)

    def conclude() -> Array:
        # A lone section has the anchor among its inputs.
        call = _call(last, results, out, anchor if earlier else None)
        call.yields_scalars = True
        return _run(last, call, casting)

    if earlier or not last.program:
        return conclude()
    outs = out if isinstance(out, Outs) else [out]
    return repeated(last.program, [*map(_array, last.inputs), *outs, casting], conclude, last.words)


def _call(
    section: Section, results: dict[Node, Array], out: Array | None, anchor: Array | None
) -> EagerCall:
    arrays = {
        f"input {i}": results[x] if x in results else _array(x)
        for i, x in enumerate(section.inputs)
    }
    return EagerCall(out, arrays, anchor)


def _run(section: Section, call: EagerCall, casting: Casting) -> Array:
    node, _, program, call.words = section
    if isinstance(node.action, Outside):
        return _run_outside(node.action, call)
    results = call.run_all(Fused(program, call.hardware.has_float64), casting)
    return results if isinstance(node.action, Several) else results[0]


def _run_outside(action: Outside, call: EagerCall) -> Array:
    count = len(action.operation.results(call.inputs))
    if count > 1 and call.out is not None:
        call.out = Outs(call.out if i == action.result else None for i in range(count))
    return call.run_all(action.operation)[action.result]


def _array(node: Node) -> Array:
    assert isinstance(node.action, Input)
    array = node.action.array
    if array.shape != node.shape or array.dtype.newbyteorder("=") != node.dtype:
        raise ValueError(
            f"an input was {node.dtype} of shape {node.shape} when the expression was built, "
            f"and is now {array.dtype} of shape {array.shape}"
        )
    return array
