"""Operations on windows: each block gets a halo from its neighbours."""

import functools
import math
import operator
from typing import Any

import numpy as np
from dask.array.dispatch import concatenate_lookup

from syclten._arrays.placement import place
from syclten._core.buffers import Array
from syclten._core.patterns import Halo, InWindows
from syclten._core.views import Shape
from syclten._dask.blocks import Job, along, as_blocks, begin_task, cut_alike
from syclten._dask.halos import Part, Parts, with_halos
from syclten._dask.layers import Blocks, Tasks, block_indices, from_tasks


def graph(job: Job, operation: InWindows) -> list[Blocks]:
    (x, *others), halos = map(as_blocks, job.operands), operation.halos(job.inputs)
    companions, others = others[: operation.companions], others[operation.companions :]
    if (pieces := max((math.prod(w.numblocks) for w in others), default=1)) > 1:
        raise ValueError(
            f"the filter is a Dask array of {pieces} chunks, but every task needs all "
            "of it; pass the large operand first, or call rechunk(-1) on a small filter"
        )
    x = x if x.ndim == len(job.shape) else x[None]  # numpy.convolve reads a scalar as a vector
    joint = np.broadcast_shapes(*(w.shape for w in (x, *companions)))
    arrays = [w if w.shape == joint else _broadcast(w, joint) for w in (x, *companions)]
    _, arrays = cut_alike(arrays, [tuple(range(len(joint)))] * len(arrays))
    (x, parts), *more = (with_halos(array, halos, job.shape) for array in arrays)
    others = [*(companion for companion, _ in more), *others]
    chunks = tuple(tuple(part.outputs for part in its_parts) for its_parts in parts)
    tasks = functools.partial(_tasks, operation, halos, parts, [w.ndim for w in others])
    return job.results(from_tasks("window", tasks, [x, *others], chunks, job.metas[0]))


def _broadcast(x: Blocks, shape: Shape) -> Blocks:
    """Array expressions lack `broadcast_to`. An axis that grows is one chunk, of views."""
    own = zip((*[(1,)] * (len(shape) - x.ndim), *x.chunks), shape, strict=True)
    chunks = tuple(cut if sum(cut) == n else (n,) for cut, n in own)
    tasks = functools.partial(_spreading_tasks, chunks, x.ndim)
    return from_tasks("broadcast", tasks, [x], chunks, x._meta)


def _spreading_tasks(chunks: tuple[Shape, ...], rank: int, name: str, source: str) -> Tasks:
    tasks = {}
    for index in block_indices(list(map(len, chunks))):
        spread = functools.partial(_spread, tuple(map(operator.getitem, chunks, index)))
        tasks[(name, *index)] = (spread, (source, *index[len(index) - rank :]))
    return tasks


def _spread(shape: Shape, block: Array) -> Array:
    return place({"block": block}).library.broadcast_to(block, shape)


def _tasks(
    operation: InWindows,
    halos: dict[int, Halo],
    parts: Parts,
    ranks: list[int],
    name: str,
    source: str,
    *others: str,
) -> Tasks:
    whole, tasks = [(other, *[0] * rank) for other, rank in zip(others, ranks, strict=True)], {}
    count = operation.companions
    for index in block_indices([len(its_parts) for its_parts in parts]):
        own = tuple(its_parts[i] for i, its_parts in zip(index, parts, strict=True))
        blocks = ((array, *(part.block for part in own)) for array in (source, *others[:count]))
        run = functools.partial(_run, operation, halos, own)
        tasks[(name, *index)] = (run, *blocks, *whole[count:])
    return tasks


def _run(
    operation: InWindows,
    halos: dict[int, Halo],
    parts: tuple[Part, ...],
    block: Array,
    *others: Array,
) -> Any:
    own = list(parts)
    for axis in operation.matched_axes:
        span = slice(own[axis].start, own[axis].start + own[axis].outputs)
        others = tuple(along(x, axis, span) for x in others)
    for axis, halo in halos.items():
        if halo.also_stops:
            block, own[axis] = _unwrapped(block, axis, own[axis])
    call, shape = begin_task(block, *others), tuple(part.outputs for part in own)
    on_block, start_at = operation.of_block(
        call.inputs[0], tuple(part.first for part in own), shape
    )
    wanted = tuple(slice(i, i + n) for i, n in zip(start_at, shape, strict=True))
    results = tuple(x if x.shape == shape else x[wanted] for x in call.run_all(on_block))
    return results[0] if len(results) == 1 else results


def _unwrapped(block: Array, axis: int, part: Part) -> tuple[Array, Part]:
    """With the halo from the other end moved there, where only a read that wraps will find it."""
    if not part.wrapped:
        return block, part
    head, tail = (
        along(block, axis, cut) for cut in (slice(part.wrapped), slice(part.wrapped, None))
    )
    rolled = concatenate_lookup.dispatch(type(block))([tail, head], axis=axis)
    return rolled, part._replace(first=part.first - part.wrapped, wrapped=0)
