"""A launch's arguments as one block of 64-bit words, with gaps that each call fills."""

from array import array
from typing import NamedTuple

from syclten._core.launches import Launch, Local, Pointer, Word, flatten


class ArgumentBlock(NamedTuple):
    template: "array[int]"
    """A pointer's word holds its offset, and a local accessor's its place in local memory."""
    pointers: list[tuple[int, int]]
    """Where to add the address of which slot."""
    words: list[tuple[int, int]]
    """Where to put which of the call's words."""
    local_bytes: int


def argument_block(launch: Launch, local_alignment: int, first: int = 0) -> ArgumentBlock:
    """The arguments begin at word `first`."""
    template, pointers, words, local_bytes = array("q", [0] * first), [], [], 0
    for at, leaf in enumerate(flatten(launch.arguments), first):
        if isinstance(leaf, Pointer):
            pointers.append((at, leaf.slot_number))
            template.append(leaf.offset)
        elif isinstance(leaf, Word):
            words.append((at, leaf.position))
            template.append(0)
        elif isinstance(leaf, Local):
            template.append(local_bytes)
            local_bytes += leaf.nbytes + -leaf.nbytes % local_alignment
        else:
            template.append(leaf)
    return ArgumentBlock(template, pointers, words, local_bytes)
