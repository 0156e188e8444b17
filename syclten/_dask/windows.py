"""Operations on windows: each block gets a halo from its neighbours."""

import functools
from typing import Any

import dask
import dask.array as da
from dask.array.dispatch import concatenate_lookup

from syclten._core.buffers import Array
from syclten._core.patterns import Halo, Windowed
from syclten._core.views import Shape
from syclten._dask.blocks import Blocks, Job, along, as_blocks, begin_task
from syclten._dask.halos import Part, Parts, with_halos


def graph(job: Job, operation: Windowed) -> list[Blocks]:
    (x, *others), halos = job.operands, operation.halos(job.inputs)
    x = as_blocks(x)
    x = x if x.ndim == len(job.shape) else x[None]  # numpy.convolve reads a scalar as a vector
    x, parts = with_halos(x, halos, job.shape)
    shared = dask.delayed(parts, traverse=False, pure=True)  # or each task would carry them all
    chunks = tuple(tuple(part.outputs for part in its_parts) for its_parts in parts)
    task, whole = functools.partial(_run, operation, halos), map(_in_one_piece, others)
    return job.results(da.map_blocks(task, shared, x, *whole, chunks=chunks, meta=job.metas[0]))


def _in_one_piece(weights: Any) -> Any:
    if not isinstance(weights, da.Array):
        return weights
    if weights.npartitions > 1:
        raise ValueError(
            f"the filter is a Dask array of {weights.npartitions} chunks, but every task needs all "
            "of it; pass the large operand first, or call rechunk(-1) on a small filter"
        )
    return weights.to_delayed().item()


def _run(
    operation: Windowed,
    halos: dict[int, Halo],
    parts: Parts,
    block: Array,
    *others: Array,
    block_id: Shape,
) -> Any:
    own = [its_parts[i] for i, its_parts in zip(block_id, parts, strict=True)]
    for axis in operation.matched_axes:
        start = sum(part.outputs for part in parts[axis][: block_id[axis]])
        others = tuple(along(x, axis, slice(start, start + own[axis].outputs)) for x in others)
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
    return rolled, Part(part.first - part.wrapped, part.outputs)
