"""Tallies: each block has its tables, which go up a tree."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np

from syclten._arrays.placement import place
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.patterns import Tallying
from syclten._core.views import Shape, joint_shape
from syclten._dask.blocks import Job, as_blocks, cut_alike, task
from syclten._dask.layers import Blocks, Tasks, block_indices, from_tasks

FAN_IN = 4


def graph(job: Job, operation: Tallying) -> list[Blocks]:
    operands, shape = list(map(as_blocks, job.operands)), joint_shape(job.inputs[:2])
    arrays = [
        x[(None,) * (len(shape) - x.ndim)] if x.ndim < len(shape) else x for x in operands[:2]
    ]
    chunks, arrays = cut_alike(arrays, [tuple(range(len(shape)))] * 2)
    counts, ranks = [x.numblocks for x in arrays], [x.ndim for x in operands[2:]]
    tasks = functools.partial(
        _tasks, operation, list(chunks.values()), counts, ranks, len(job.shape)
    )
    whole = tuple((n,) for n in job.shape)
    return job.results(from_tasks("tally", tasks, [*arrays, *operands[2:]], whole, job.metas[0]))


def _tasks(
    operation: Tallying,
    chunks: list[Shape],
    counts: list[Shape],
    ranks: list[int],
    rank: int,
    name: str,
    *inputs: str,
) -> Tasks:
    starts = [list(itertools.accumulate(sizes, initial=0)) for sizes in chunks]
    whole = [(other, *[0] * n) for other, n in zip(inputs[2:], ranks, strict=True)]
    tasks: Tasks = {}
    for index in block_indices(list(map(len, chunks))):
        own = operation.of_block(tuple(along[i] for along, i in zip(starts, index, strict=True)))
        blocks = ((x, *map(int.__mod__, index, n)) for x, n in zip(inputs, counts, strict=False))
        tasks[f"part-{name}", len(tasks)] = (task(own), *blocks, *whole)
    level, merge = list(tasks), functools.partial(_merged, operation.merge)
    while len(level) > FAN_IN:
        groups, level = [level[i : i + FAN_IN] for i in range(0, len(level), FAN_IN)], []
        for group in groups:
            level.append((f"merge-{name}", len(tasks)))
            tasks[level[-1]] = (merge, *group)
    tasks[(name, *[0] * rank)] = (merge, *level)
    return tasks


def _merged(ufunc: str, *parts: Any) -> Any:
    if isinstance(parts[0], tuple):
        return tuple(_merged(ufunc, *tables) for tables in zip(*parts, strict=True))
    return functools.reduce(getattr(place({"table": parts[0]}).library, ufunc), parts)


def of_tables(
    function: Callable[..., Array], tables: Sequence[Any], shape: Shape, dtype: DType
) -> Blocks:
    """`function` of arrays that are one block each."""
    inputs = list(map(as_blocks, tables))
    like = next(x for x in tables if isinstance(x, da.Array))._meta
    meta = place({"table": like}).library.empty_like(like, dtype=np.dtype(dtype))
    tasks = functools.partial(_one_task, function, [x.ndim for x in inputs], len(shape))
    return from_tasks("finish", tasks, inputs, tuple((n,) for n in shape), meta)


def _one_task(
    function: Callable[..., Array], ranks: list[int], rank: int, name: str, *inputs: str
) -> Tasks:
    blocks = ((x, *[0] * n) for x, n in zip(inputs, ranks, strict=True))
    return {(name, *[0] * rank): (function, *blocks)}
