"""Scans: each block goes on from its carry, the total of all that the scan meets before it."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import dask.array as da

from syclten._core.buffers import Array
from syclten._core.patterns import Scanning
from syclten._core.views import Shape, with_entry
from syclten._dask.blocks import Job, along, as_blocks, cut_alike, rechunked, task
from syclten._dask.layers import Blocks, Tasks, block_indices, from_tasks

Key = tuple[Any, ...]


class Grid(NamedTuple):
    """Of an operand's blocks."""

    indices: Shape
    counts: Shape

    def key(self, name: str, index: Shape) -> Key:
        pairs = zip(self.indices, self.counts, strict=True)
        return (name, *(index[i] if count > 1 else 0 for i, count in pairs))


def graph(job: Job, operation: Scanning) -> list[Blocks]:
    arrays, axis = [as_blocks(operand) for operand in job.operands], operation.axis or 0
    if operation.axis is None:
        arrays, operation = [_flattened(arrays[0])], replace(operation, axis=0)
    if operation.include_initial:
        return [_with_initial(job, arrays[0], operation)]

    # Operands broadcast from the right, but a seed lacks the scanned axis.
    joint = tuple(range(len(job.shape)))
    spaces = [joint] * len(arrays)
    if operation.seeded:
        spaces[-1] = joint[:axis] + joint[axis + 1 :]
    indices = [space[len(space) - x.ndim :] for x, space in zip(arrays, spaces, strict=True)]
    found, arrays = cut_alike(arrays, indices)
    chunks = tuple(found[index] for index in joint)
    grids = [Grid(own, x.numblocks) for x, own in zip(arrays, indices, strict=True)]
    tasks = functools.partial(_tasks, operation, tuple(map(len, chunks)), grids)
    return job.results(from_tasks("scan", tasks, arrays, chunks, job.metas[0]))


def _tasks(
    operation: Scanning, counts: Shape, grids: Sequence[Grid], name: str, *inputs: str
) -> Tasks:
    axis, tasks = operation.axis or 0, Tasks()
    for first in block_indices([1 if i == axis else count for i, count in enumerate(counts)]):
        line = [with_entry(first, axis, i) for i in range(counts[axis])]
        line = line[::-1] if operation.reverse else line
        blocks = [[g.key(x, at) for g, x in zip(grids, inputs, strict=True)] for at in line]
        tasks.update(_line(operation, name, line, blocks))
    return tasks


def _line(
    operation: Scanning, name: str, line: list[Shape], blocks: list[list[Key]]
) -> Iterator[tuple[Key, Any]]:
    """The tasks for one line of blocks, which come in the order of the scan."""
    if len(line) == 1:
        yield (name, *line[0]), (task(operation), *blocks[0])
        return
    seed = blocks[0][-1:] if operation.seeded else []
    values = [keys[: len(keys) - len(seed)] for keys in blocks]
    results, carries = [(name, *at) for at in line], [(f"carry-{name}", *at) for at in line]
    total, merge = task(operation.total()), task(operation.merge())
    passage, continuation = operation.passage(), task(operation.continuation())

    def span(stop: int, size: int) -> Key:
        """The total of that many blocks, a power of two."""
        return (f"total-{name}", size, *line[stop - 1])

    yield span(1, 1), (total, *values[0])
    yield carries[0], (task(operation.opening()), span(1, 1), *seed)
    for n in range(1, len(line)):
        if passage:
            yield carries[n], (task(passage), carries[n - 1], results[n - 1], *values[n - 1])
            continue
        # Fenwick's tree: a carry waits for no later block, and for few merges.
        yield span(n, 1), (total, *values[n - 1])
        size = 1
        while not n & size:
            yield span(n, 2 * size), (merge, span(n - size, size), span(n, size))
            size *= 2
        yield carries[n], (merge, carries[n - size], span(n, size))
    for result, carry, keys in zip(results, carries, values, strict=True):
        yield result, (continuation, carry, *keys)


def _flattened(x: Blocks) -> Blocks:
    """In C order, in blocks no larger than its own."""
    if x.ndim <= 1:
        return x if x.ndim else x[None]
    largest = math.prod(map(max, x.chunks))
    steps = (max(1, largest // math.prod(x.shape[axis + 1 :])) for axis in range(x.ndim))
    x = rechunked(x, tuple(map(min, steps, x.shape)))
    sizes = tuple(
        math.prod(sizes[i] for sizes, i in zip(x.chunks, index, strict=True))
        for index in block_indices(x.numblocks)
    )
    return from_tasks("ravel", functools.partial(_ravels, x.numblocks), [x], (sizes,), x._meta)


def _ravels(counts: Shape, name: str, source: str) -> Tasks:
    return {(name, i): (_ravel, (source, *at)) for i, at in enumerate(block_indices(counts))}


def _ravel(block: Array) -> Array:
    return block.reshape(-1)


def _with_initial(job: Job, x: Blocks, operation: Scanning) -> Blocks:
    """The scan of nothing gives the first value, as a block of its own."""
    axis = operation.axis or 0
    nothing = along(x, axis, slice(0))
    chunks = [(1,) if i == axis else sizes for i, sizes in enumerate(nothing.chunks)]
    first = nothing.map_blocks(task(operation), chunks=chunks, meta=job.metas[0])
    if not x.size:
        return first
    rest = graph(
        job._replace(operands=(x,), shape=x.shape), replace(operation, include_initial=False)
    )
    return da.concatenate([first, *rest], axis)
