"""An expression as text: its tree, and the work that evaluating it would do."""

from syclten._arrays.protocol import is_plain
from syclten._core.buffers import Array
from syclten._core.launches import Launch, Pointer, flatten
from syclten._core.planning import with_scratch_slots
from syclten._core.views import View
from syclten._lazy.evaluation import Section, sections
from syclten._lazy.fusion import Fused
from syclten._lazy.nodes import Input, Node

LONGEST_TREE = 40


def tree(root: Node) -> str:
    lines, stack, seen = list[str](), [(root, 1)], set()
    while stack and len(lines) < LONGEST_TREE:
        node, depth = stack.pop()
        again = node in seen and bool(node.operands)
        lines.append(f"{'  ' * depth}{node.label}: {node.dtype} {node.shape}{', as above' * again}")
        stack += [] if again else [(operand, depth + 1) for operand in reversed(node.operands)]
        seen.add(node)
    return "\n".join([*lines, *["  ..."] * bool(stack)])


def explain(root: Node) -> str:
    report = _Report(root)
    for section in sections(root):
        report.add(section)
    counts = [
        _count(report.launches, "launch", "launches"),
        _count(len(report.sizes), "temporary", "temporaries"),
    ]
    sizes = (f"temporary {i}: {nbytes:,} bytes" for i, nbytes in enumerate(report.sizes, 1))
    return "\n".join([", ".join(counts), *report.lines, *sizes])


class _Report:
    def __init__(self, root: Node) -> None:
        self.placement, self.on_host, self.launches = root.placement, root.anchor is None, 0
        self.lines: list[str] = []
        self.sizes: list[int] = []
        self.results, self.arrays = {root: "the result"}, dict[int, str]()

    def add(self, section: Section) -> None:
        node, inputs, program, _ = section
        if node not in self.results:
            self.results[node] = self._temporary(node.layout.size * node.dtype.itemsize)
        names = [*map(self._name, inputs), self.results[node]]
        if not program:
            self.lines.append(f"call {node.label}: {', '.join(names[:-1])} -> {names[-1]}")
        elif node.layout.size:
            views = [self._view(x)._replace(slot=slot) for slot, x in enumerate(inputs)]
            target, hardware = node.layout._replace(slot=len(views)), self.placement.engine.hardware
            fused = Fused(program, hardware.has_float64).knowing(lambda i: _on_host(inputs[i]))
            plan = fused.plan(hardware, views, [target])
            launches, sizes = with_scratch_slots(plan, len(names))
            names += map(self._temporary, sizes)
            for launch in launches:
                self._add_launch(launch, names)

    def _add_launch(self, launch: Launch, names: list[str]) -> None:
        slots = (
            leaf.slot_number for leaf in flatten(launch.arguments) if isinstance(leaf, Pointer)
        )
        used = ", ".join(dict.fromkeys(names[slot] for slot in slots))
        kernel = launch.spec.factory.split(".")[-2].replace("_", " ")
        self.launches += 1
        self.lines.append(f"launch {self.launches}: {kernel}, on {used}")

    def _view(self, node: Node) -> View:
        """Host arrays that have to be copied first become dense."""
        if isinstance(node.action, Input):
            array = node.action.array
            if node.anchor is not None or (self.on_host and is_plain(array)):
                return self.placement.describe(array).view(0)
        return node.layout

    def _name(self, node: Node) -> str:
        if isinstance(node.action, Input):
            return self.arrays.setdefault(id(node.action.array), f"input {len(self.arrays) + 1}")
        return self.results[node]

    def _temporary(self, nbytes: int) -> str:
        self.sizes.append(nbytes)
        return f"temporary {len(self.sizes)}"


def _count(n: int, one: str, several: str) -> str:
    return f"{n} {one if n == 1 else several}"


def _on_host(node: Node) -> Array | None:
    return node.action.array if isinstance(node.action, Input) and node.anchor is None else None
