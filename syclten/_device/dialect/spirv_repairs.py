"""Makes valid SPIR-V of what the translator writes.

It repeats decorations. It makes a fill a copy of a constant, with an alignment of zero, and leaves
that constant out of the entry point's interface. It gives a loop's hint once for each loop in the
function, at times to a block that the loop leaves by. And `OpLoopMerge` promises a nesting that
LLVM's loops lack, so the hints go in Intel's instruction for any loop. It names a block in a
phi once for each case of a switch that leads there.
"""

import itertools
from array import array
from collections import Counter
from collections.abc import Iterator

Instruction = tuple[int, ...]
"""An opcode and its operands."""

HEADER_WORDS, BOUND = 5, 3
EXTENSION, ENTRY_POINT, CAPABILITY, FUNCTION, VARIABLE = 10, 15, 17, 54, 59
COPY_MEMORY_SIZED, DECORATE, PHI = 64, 71, 245
LOOP_MERGE, LABEL, BRANCH, BRANCH_CONDITIONAL, SWITCH, LOOP_CONTROL = 246, 248, 249, 250, 251, 5887

ALIGNED, CONSTANT_MEMORY = 2, 0
FLOAT64 = (CAPABILITY, 10)
LOOP_CONTROLS = [
    (CAPABILITY, 5886),
    (EXTENSION, *array("I", b"SPV_INTEL_unstructured_loop_controls".ljust(40, b"\0"))),
]


def repaired(code: bytes) -> bytes:
    header = array("I", code[: 4 * HEADER_WORDS])
    new_names = itertools.count(header[BOUND])
    module = list(_with_distinct_edges(list(_once_each(instructions(code))), new_names))
    header[BOUND] = next(new_names)
    hints = _loop_hints(module)
    body, block = [], 0
    for instruction in module:
        opcode = instruction[0]
        block = _block_after(block, instruction)
        if opcode in (BRANCH, BRANCH_CONDITIONAL, SWITCH) and block in hints:
            body.append((LOOP_CONTROL, *hints[block]))
        if opcode == COPY_MEMORY_SIZED and instruction[4:] == (ALIGNED, 0):
            instruction = instruction[:4]
        if opcode == ENTRY_POINT and _version(code) >= (1, 4):  # before which it lists inputs only
            instruction += tuple(name for name in _constants(module) if name not in instruction[3:])
        if opcode != LOOP_MERGE:
            body.append(instruction)
    if hints:
        at = sum(instruction[0] == CAPABILITY for instruction in body)  # which come first
        body[at:at] = LOOP_CONTROLS
    words = (((len(operands) + 1) << 16 | opcode, *operands) for opcode, *operands in body)
    return header.tobytes() + array("I", itertools.chain(*words)).tobytes()


def instructions(code: bytes) -> Iterator[Instruction]:
    words, at = array("I", code), HEADER_WORDS
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        yield (opcode, *words[at + 1 : at + length])
        at += length


def _version(code: bytes) -> tuple[int, int]:
    return code[6], code[5]


def _constants(module: list[Instruction]) -> list[int]:
    variables = (instruction[2:4] for instruction in module if instruction[0] == VARIABLE)
    return [name for name, storage in variables if storage == CONSTANT_MEMORY]


def _once_each(module: Iterator[Instruction]) -> Iterator[Instruction]:
    decorations = set()
    for instruction in module:
        if instruction not in decorations:
            yield instruction
        if instruction[0] == DECORATE:
            decorations.add(instruction)


def _with_distinct_edges(
    module: list[Instruction], new_names: Iterator[int]
) -> Iterator[Instruction]:
    """Each repeated edge to a phi gets a block of its own. Older drivers need an entry for each."""
    labels = {instruction[1] for instruction in module if instruction[0] == LABEL}
    blocks = list(itertools.accumulate(module, _block_after, initial=0))[1:]
    detours = {
        (parent, block, nth): next(new_names)
        for instruction, block in zip(module, blocks, strict=True)
        if instruction[0] == PHI
        for parent, count in Counter(instruction[4::2]).items()
        for nth in range(1, count)
    }
    for instruction, block in zip(module, blocks, strict=True):
        opcode, words, added = instruction[0], list(instruction), []
        if opcode in (PHI, SWITCH):
            places = range(4, len(words), 2) if opcode == PHI else _cases(instruction, labels)
            seen: Counter[int] = Counter()
            for at in places:
                other = words[at]
                edge = (other, block) if opcode == PHI else (block, other)
                words[at] = detours.get((*edge, seen[other]), other)
                seen[other] += 1
                if opcode == SWITCH and words[at] != other:
                    added += [(LABEL, words[at]), (BRANCH, other)]
        yield tuple(words)
        yield from added


def _block_after(block: int, instruction: Instruction) -> int:
    return instruction[1] if instruction[0] == LABEL else block


def _cases(switch: Instruction, labels: set[int]) -> range:
    """Where it names its targets. The value of each case takes one word or two."""
    return range(2, len(switch), 2 if labels.issuperset(switch[2::2]) else 3)


def _loop_hints(module: list[Instruction]) -> dict[int, Instruction]:
    """By the label of each loop's header."""
    labels = {instruction[1] for instruction in module if instruction[0] == LABEL}
    successors: dict[int, list[int]] = {}
    claims, entry, block = {}, 0, 0
    for opcode, *operands in module:
        if opcode == FUNCTION:
            entry = 0
        elif opcode == LABEL:
            (block,) = operands
            entry = entry or block
        elif opcode == LOOP_MERGE:
            _, latch, *hint = operands
            claims[entry, block, latch] = tuple(hint)
        elif opcode == BRANCH:
            successors[block] = operands
        elif opcode == BRANCH_CONDITIONAL:
            successors[block] = operands[1:3]
        elif opcode == SWITCH:
            successors[block] = [operands[at - 1] for at in _cases((opcode, *operands), labels)]
    # The only way to a loop's latch is through its header.
    return {
        header: hint
        for (entry, header, latch), hint in claims.items()
        if latch not in _reached(successors, entry, avoiding=header)
    }


def _reached(successors: dict[int, list[int]], start: int, avoiding: int) -> set[int]:
    found, pending = set(), [start]
    while pending:
        block = pending.pop()
        if block != avoiding and block not in found:
            found.add(block)
            pending += successors.get(block, ())
    return found
