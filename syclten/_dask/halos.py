"""Works out which parts of its neighbours each block's outputs read.

Nothing is padded. A block at an end of an axis ends where the array does, so its kernel applies the
boundary as it would to the whole. Only `wrap` needs more: a halo from the other end.
"""

import itertools
from typing import NamedTuple

from dask.array.overlap import ensure_minimum_chunksize

from syclten._core.views import ceil_div


class Reach(NamedTuple):
    """Along one axis, output `i` reads from `i * stride - before` to `i * stride + after`."""

    before: int
    after: int
    outputs: int
    stride: int = 1
    wraps: bool = False


class Part(NamedTuple):
    """A stretch of one block, along one axis."""

    block: int
    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start


class Window(NamedTuple):
    """A block with its halo, along one axis."""

    parts: tuple[Part, ...]
    """All windows along an axis have as many, so a halo past the array's end is empty."""
    first: int
    """Where in it the first output is anchored."""
    outputs: range
    """Those of the whole result that it computes."""
    wrapped: int = 0
    """How many of its first elements come from the array's other end; if negative, its last."""


def long_enough(sizes: tuple[int, ...], reach: Reach) -> tuple[int, ...]:
    """A halo comes from the next block alone, and a mirror needs one element beyond its depth."""
    shortest = _depth(reach, sum(sizes)) + 1
    return ensure_minimum_chunksize(shortest, sizes) if shortest < sum(sizes) else (sum(sizes),)


def windows_along(sizes: tuple[int, ...], reach: Reach) -> list[Window]:
    """Each block takes the outputs that are anchored in it, and the last also those past it.

    A block that is left with none has no window.
    """
    starts, last = list(itertools.accumulate(sizes[:-1], initial=0)), len(sizes) - 1
    edges = [min(ceil_div(start, reach.stride), reach.outputs) for start in starts]
    periodic = reach.wraps and last > 0
    before, after = (reach.before, reach.after) if last > 0 else (0, 0)
    if periodic:
        before = after = _depth(reach, sum(sizes))

    def window(i: int, outputs: range) -> Window:
        own, nothing = Part(i, 0, sizes[i]), Part(i, 0, 0)
        earlier = Part((i - 1) % len(sizes), sizes[i - 1] - before, sizes[i - 1])
        later = Part((i + 1) % len(sizes), 0, after)
        if not periodic:
            earlier, later = nothing if i == 0 else earlier, nothing if i == last else later
        parts = (*[earlier] * (before > 0), own, *[later] * (after > 0))
        first = outputs.start * reach.stride - starts[i] + earlier.length
        wrapped = earlier.length if i == 0 else -later.length if i == last else 0
        return Window(parts, first, outputs, wrapped)

    shares = itertools.starmap(range, itertools.pairwise([*edges, reach.outputs]))
    return [window(i, outputs) for i, outputs in enumerate(shares) if outputs]


def _depth(reach: Reach, length: int) -> int:
    """The farthest that any output reads past its block."""
    overhang = (reach.outputs - 1) * reach.stride + reach.after - (length - 1)
    return max(reach.before, reach.after, overhang)
