"""Gives each block the neighbours that its outputs read, through Dask's overlap.

Nothing is padded. A block at an end of an axis ends where the array does, so its kernel applies the
boundary as it would to the whole. Only `wrap` needs more: a halo from the other end.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

from dask.array.overlap import ensure_minimum_chunksize, overlap

from syclten._core.views import ceil_div
from syclten._dask.blocks import Blocks, along


class Reach(NamedTuple):
    """Along one axis, output `i` reads from `i * stride - before` to `i * stride + after`."""

    before: int
    after: int
    outputs: int
    stride: int = 1
    wraps: bool = False


class Part(NamedTuple):
    """What one block with its halo computes along one axis."""

    first: int
    """Where in it the first output is anchored."""
    outputs: int
    wrapped: int = 0
    """How many of its first elements come from the array's other end; if negative, its last."""


Parts = tuple[tuple[Part, ...], ...]
"""For each axis, those of its blocks."""


def with_halos(x: Blocks, reaches: Mapping[int, Reach]) -> tuple[Blocks, Parts]:
    """The blocks that have any output, each with its halo."""
    reaches = {axis: reaches.get(axis, Reach(0, 0, n)) for axis, n in enumerate(x.shape)}
    x = x.rechunk({axis: _long_enough(x.chunks[axis], reaches[axis]) for axis in reaches})

    depths: dict[int, int | tuple[int, int]] = {}
    boundaries, windows = {}, []
    for axis, reach in reaches.items():
        sizes = x.chunks[axis]
        halo = (reach.before, reach.after) if len(sizes) > 1 else (0, 0)
        periodic = reach.wraps and any(halo)
        if periodic:
            halo = (_depth(reach, x.shape[axis]),) * 2
        depths[axis] = halo[0] if halo[0] == halo[1] else halo
        boundaries[axis] = "periodic" if periodic else "none"
        windows.append(_windows(sizes, reach, halo[0], periodic))
    if any(depths.values()):
        x = overlap(x, depths, boundaries, allow_rechunk=False)

    for axis, its_windows in enumerate(windows):
        useful = [i for i, window in enumerate(its_windows) if window.outputs]
        if len(useful) < len(its_windows):
            x, windows[axis] = along(x.blocks, axis, useful), tuple(its_windows[i] for i in useful)
    return x, tuple(windows)


def output_chunks(windows: Parts) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(window.outputs for window in its_windows) for its_windows in windows)


def _depth(reach: Reach, length: int) -> int:
    """The farthest that any output reads past its block."""
    overhang = (reach.outputs - 1) * reach.stride + reach.after - (length - 1)
    return max(reach.before, reach.after, overhang)


def _long_enough(sizes: tuple[int, ...], reach: Reach) -> tuple[int, ...]:
    """A halo comes from the next block alone, and a mirror needs one element beyond its depth."""
    shortest = _depth(reach, sum(sizes)) + 1
    return ensure_minimum_chunksize(shortest, sizes) if shortest < sum(sizes) else (sum(sizes),)


def _windows(sizes: tuple[int, ...], reach: Reach, halo: int, periodic: bool) -> tuple[Part, ...]:
    """Each block takes the outputs that are anchored in it, and the last also those past it."""
    starts = list(itertools.accumulate(sizes[:-1], initial=0))
    edges = [
        *(min(ceil_div(start, reach.stride), reach.outputs) for start in starts),
        reach.outputs,
    ]
    wrapped = {0: halo, len(sizes) - 1: -halo} if periodic else {}
    return tuple(
        Part(
            edges[i] * reach.stride - start + (halo if i or periodic else 0),
            edges[i + 1] - edges[i],
            wrapped.get(i, 0),
        )
        for i, start in enumerate(starts)
    )
