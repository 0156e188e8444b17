"""Operations that gather: each block of the result is given just the box that it reads."""

import bisect
import functools
import itertools
import math
from typing import Any

from dask.array.core import normalize_chunks
from dask.array.dispatch import concatenate_lookup

from syclten._core.buffers import Array
from syclten._core.patterns import Gathering
from syclten._core.views import Shape, ceil_div
from syclten._dask.blocks import Job, as_blocks, rechunked, run
from syclten._dask.layers import Blocks, Tasks, block_indices, from_tasks

MOST_BLOCKS, GROWTH = 2**17, 512  # beyond both, just building the graph would look like a hang

Cuts = list[list[slice]]
"""Along each axis, the part of each block that belongs to a box."""


def graph(job: Job, operation: Gathering) -> list[Blocks]:
    x, *others = map(as_blocks, job.operands)
    if others and not operation.reads_others_whole:
        chunks = others[0].chunks[1:]
        others = [rechunked(other, ((other.shape[0],), *chunks)) for other in others]
        x = rechunked(x, tuple((n,) for n in x.shape))  # once, and not by every task
    else:
        sides = operation.block_shape(tuple(max(1, *sizes) for sizes in x.chunks))
        count = math.prod(map(ceil_div, job.shape, sides))
        if count > max(MOST_BLOCKS, GROWTH * math.prod(map(len, x.chunks))):
            raise MemoryError(
                f"a result of shape {job.shape} would have {count} chunks; use larger ones"
            )
        chunks = normalize_chunks(sides, job.shape)
        others = [rechunked(other, tuple((n,) for n in other.shape)) for other in others]
    tasks = functools.partial(_tasks, operation, x.chunks, chunks, [w.ndim for w in others])
    return job.results(from_tasks("gather", tasks, [x, *others], chunks, job.metas[0]))


def _edges(chunks: tuple[Shape, ...]) -> list[list[int]]:
    return [list(itertools.accumulate(sizes, initial=0)) for sizes in chunks]


def _tasks(
    operation: Gathering,
    source_chunks: tuple[Shape, ...],
    chunks: tuple[Shape, ...],
    ranks: list[int],
    name: str,
    source: str,
    *others: str,
) -> Tasks:
    source_edges, edges, tasks = _edges(source_chunks), _edges(chunks), {}
    for index in block_indices(list(map(len, chunks))):
        outputs = tuple(range(*along[i : i + 2]) for along, i in zip(edges, index, strict=True))
        box, numbers, cuts = operation.box(outputs), [], []
        for along, part in zip(source_edges, box, strict=True):
            first = min(bisect.bisect_right(along, part.start), len(along) - 1) - 1
            numbers.append(range(first, max(first + 1, bisect.bisect_left(along, part.stop))))
            cuts.append(
                [slice(max(0, part.start - along[n]), part.stop - along[n]) for n in numbers[-1]]
            )
        task = functools.partial(_run, operation.of_block(outputs, box), cuts)
        blocks = [(source, *block) for block in itertools.product(*numbers)]
        places = ((0,) * rank if operation.reads_others_whole else (0, *index) for rank in ranks)
        keys = ((other, *place) for other, place in zip(others, places, strict=True))
        tasks[(name, *index)] = (task, blocks, *keys)
    return tasks


def _run(operation: Gathering, cuts: Cuts, blocks: list[Array], *others: Array) -> Any:
    parts = [block[cut] for block, cut in zip(blocks, itertools.product(*cuts), strict=True)]
    join = concatenate_lookup.dispatch(type(blocks[0]))
    for axis, count in reversed(list(enumerate(map(len, cuts)))):
        if count > 1:
            parts = [join(parts[i : i + count], axis=axis) for i in range(0, len(parts), count)]
    return run(operation, *parts, *others)
