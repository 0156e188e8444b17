"""Makes valid SPIR-V of what the translator writes.

It repeats decorations. It makes a fill a copy of a constant, with an alignment of zero, and leaves
that constant out of the entry point's interface. It gives a loop's hint once for each loop in the
function, at times to a block that the loop leaves by. And `OpLoopMerge` promises a nesting that
LLVM's loops lack, so the hints go in Intel's instruction for any loop.
"""

import itertools
from array import array
from collections.abc import Iterator

Instruction = tuple[int, ...]
"""An opcode and its operands."""

HEADER_WORDS = 5
EXTENSION, ENTRY_POINT, CAPABILITY, FUNCTION, VARIABLE = 10, 15, 17, 54, 59
COPY_MEMORY_SIZED, DECORATE = 64, 71
LOOP_MERGE, LABEL, BRANCH, BRANCH_CONDITIONAL, SWITCH, LOOP_CONTROL = 246, 248, 249, 250, 251, 5887

ALIGNED, CONSTANT_MEMORY = 2, 0
FLOAT64 = (CAPABILITY, 10)
LOOP_CONTROLS = [
    (CAPABILITY, 5886),
    (EXTENSION, *array("I", b"SPV_INTEL_unstructured_loop_controls".ljust(40, b"\0"))),
]


def repaired(code: bytes) -> bytes:
    module = list(_once_each(instructions(code)))
    hints = _loop_hints(module)
    body, block = [], 0
    for instruction in module:
        opcode = instruction[0]
        block = instruction[1] if opcode == LABEL else block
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
    return code[: 4 * HEADER_WORDS] + array("I", itertools.chain(*words)).tobytes()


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
        elif opcode == SWITCH:  # the value of each case takes one word or two
            are_narrow = labels.issuperset(operands[1::2])
            successors[block] = operands[1 :: 2 if are_narrow else 3]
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
