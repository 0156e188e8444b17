"""Scans: each block gives a total, Dask scans those, and each block goes on from its own."""

from dataclasses import replace
from typing import Any

import dask.array as da
from dask.array.reductions import cumreduction

from syclten._core.patterns import Scanning
from syclten._dask.blocks import (
    Blocks,
    Job,
    along,
    as_blocks,
    indexed,
    safe_rechunking,
    task,
    unchanged,
)


def graph(job: Job, operation: Scanning) -> list[Blocks]:
    sources, axis = [as_blocks(operand) for operand in job.operands], operation.axis or 0
    if operation.axis is None:
        with safe_rechunking(sources[0]):
            sources, operation = [sources[0].ravel()], replace(operation, axis=0)
    if operation.include_initial:
        return [_with_initial(job, sources[0], operation)]

    # Operands broadcast from the right, but a seed lacks the scanned axis.
    indices = tuple(range(len(job.shape)))
    seed = (
        indexed([sources.pop()], indices[:axis] + indices[axis + 1 :]) if operation.seeded else []
    )
    values = indexed(sources, indices)
    chunks, unified = da.unify_chunks(*values, *seed)
    values[::2], seed[::2] = unified[: len(sources)], unified[len(sources) :]

    if len(chunks[axis]) == 1:
        return job.results(
            da.blockwise(task(operation), indices, *values, *seed, meta=job.metas[0])
        )
    carries = _carries(job, operation, values, seed)
    options = {"align_arrays": False, "adjust_chunks": chunks, "meta": job.metas[0]}
    return job.results(
        da.blockwise(task(operation.continuation()), indices, carries, indices, *values, **options)
    )


def _carries(job: Job, operation: Scanning, values: list[Any], seed: list[Any]) -> Blocks:
    """For each block, the total of all that the scan meets before it."""
    axis, indices, meta = operation.axis or 0, tuple(range(len(job.shape))), job.metas[0]
    totals = da.blockwise(
        task(operation.total()), indices, *values, adjust_chunks={axis: 1}, meta=meta
    )
    direction = slice(None, None, -1 if operation.reverse else 1)
    totals = along(totals.blocks, axis, direction)

    first = along(totals.blocks, axis, 0)
    opening = da.blockwise(task(operation.opening()), indices, first, indices, *seed, meta=meta)
    shifted = da.concatenate([opening, along(totals.blocks, axis, slice(-1))], axis)
    merge = task(operation.merge())
    carries = cumreduction(
        unchanged, merge, None, shifted, axis, meta.dtype, method="blelloch", preop=unchanged
    )
    return along(carries.blocks, axis, direction)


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
