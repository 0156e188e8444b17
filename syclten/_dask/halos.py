"""Gives each block the neighbours that its outputs read, through Dask's overlap.

Nothing is padded. A block at an end of an axis ends where the array does, so its kernel applies the
boundary as it would to the whole. Only `wrap` needs more: a halo from the other end.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import dask.array as da

from syclten._core.patterns import Halo
from syclten._core.views import Shape, ceil_div
from syclten._dask.blocks import rechunked
from syclten._dask.layers import Blocks


class Part(NamedTuple):
    """What one block with its halo computes along one axis."""

    block: int
    start: int
    """Of its outputs, among all."""
    first: int
    """Where in it the first output is anchored."""
    outputs: int
    wrapped: int = 0
    """How many of its first elements come from the array's other end; if negative, its last."""


Parts = tuple[tuple[Part, ...], ...]
"""For each axis, those of its blocks that have any outputs."""


def with_halos(x: Blocks, halos: Mapping[int, Halo], shape: Shape) -> tuple[Blocks, Parts]:
    """The blocks with their halos, and their parts of a result of `shape`."""
    reaches = {axis: halos.get(axis, Halo(0, 0)) for axis in range(x.ndim)}
    depth = [
        _depth(*along_axis) for along_axis in zip(reaches.values(), x.shape, shape, strict=True)
    ]
    x = rechunked(x, tuple(map(_long_enough, x.chunks, depth)))

    depths: dict[int, int | tuple[int, int]] = {}
    boundaries, parts = {}, []
    for axis, reach in reaches.items():
        sizes = x.chunks[axis]
        halo = (reach.before, reach.after) if len(sizes) > 1 else (0, 0)
        periodic = reach.wraps and any(halo)
        if periodic:
            halo = depth[axis], depth[axis]
        depths[axis] = halo[0] if halo[0] == halo[1] else halo
        boundaries[axis] = "periodic" if periodic else "none"
        parts.append(_parts(sizes, reach.stride, shape[axis], halo[0], periodic))
    if any(depths.values()):
        x = da.overlap.overlap(x, depths, boundaries, allow_rechunk=False)
    return x, tuple(parts)


def _depth(reach: Halo, length: int, outputs: int) -> int:
    """The farthest that any output reads past its block."""
    overhang = (outputs - 1) * reach.stride + reach.after - (length - 1)
    return max(reach.before, reach.after, overhang)


def _long_enough(sizes: tuple[int, ...], depth: int) -> tuple[int, ...]:
    """A halo comes from the next block alone, and a mirror needs one element beyond its depth."""
    shortest = depth + 1
    if shortest >= sum(sizes):
        return (sum(sizes),)
    return da.overlap.ensure_minimum_chunksize(shortest, sizes)


def _parts(
    sizes: tuple[int, ...], stride: int, outputs: int, halo: int, periodic: bool
) -> tuple[Part, ...]:
    """Each block takes the outputs that are anchored in it, and the last also those past it."""
    starts = list(itertools.accumulate(sizes[:-1], initial=0))
    edges = [
        *(min(ceil_div(start, stride), outputs) for start in starts),
        outputs,
    ]
    wrapped = {0: halo, len(sizes) - 1: -halo} if periodic else {}
    return tuple(
        Part(
            i,
            edges[i],
            edges[i] * stride - start + (halo if i or periodic else 0),
            edges[i + 1] - edges[i],
            wrapped.get(i, 0),
        )
        for i, start in enumerate(starts)
        if edges[i + 1] > edges[i]
    )
