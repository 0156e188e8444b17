"""Reductions, of one input or of the products of two: each block's totals go up Dask's tree."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.core import flatten

from syclten._core.buffers import Array
from syclten._core.operations import Operation
from syclten._core.patterns import Block, Reducing
from syclten._core.views import Axis, Shape
from syclten._dask.blocks import Job, as_blocks, cut_alike, rechunked, run, unchanged
from syclten._dask.layers import Blocks


def graph(job: Job, operation: Reducing) -> list[Blocks]:
    arrays = [as_blocks(operand) for operand in job.operands]
    inputs, kept, _ = operation.alignment([x.shape for x in arrays])
    joint = tuple(range(len(inputs[0])))
    reduced = tuple(axis for axis in joint if axis not in kept)
    indices = [_indices(x, axes) for x, axes in zip(arrays, inputs, strict=True)]

    turns = [reduced]
    if not operation.commutes and len(reduced) > 1:
        if any(x.ndim == len(joint) for x in arrays):  # or the first totals would outgrow them all
            turns = [(axis,) for axis in reversed(reduced)]
        else:
            arrays = [_in_c_order(x, own, reduced) for x, own in zip(arrays, indices, strict=True)]
    totals = _block_totals(job, operation, arrays, indices, len(joint), turns[0])
    for axes in turns:
        totals = _merged(totals, operation.merge(axes), axes)

    dropped = () if len(joint) == len(job.shape) else reduced
    conclude = functools.partial(_conclude, operation.conclusion(), dropped)
    left = [axis for axis in joint if axis not in dropped]
    return job.results(
        da.blockwise(conclude, left, totals, joint, concatenate=False, meta=job.metas[0])
    )


def _indices(x: Blocks, axes: Sequence[Axis]) -> Shape:
    """The joint axis of each of its own. One that is broadcast may stand for any that is spare."""
    found = {axis.source: index for index, axis in enumerate(axes)}
    spare = (index for index, axis in enumerate(axes) if axis.source is None)
    return tuple(found[own] if own in found else next(spare) for own in range(x.ndim))


def _in_c_order(x: Blocks, indices: Shape, reduced: Shape) -> Blocks:
    """Blocks hold consecutive elements only if no reduced axis but the first is cut."""
    chunks = {axis: -1 for axis, index in enumerate(indices) if index in reduced[1:]}
    if all(x.numblocks[axis] == 1 for axis in chunks):
        return x
    first = {axis: "auto" for axis, index in enumerate(indices) if index == reduced[0]}
    return rechunked(x, {**first, **chunks})


def _block_totals(
    job: Job,
    operation: Reducing,
    arrays: list[Blocks],
    indices: list[Shape],
    rank: int,
    axes: Shape,
) -> Blocks:
    found, arrays = cut_alike(arrays, indices)
    chunks = [found[axis] for axis in range(rank)]
    # A task learns where its block lies from one row for each axis: its start and its length.
    places = [
        da.from_array(np.fromiter(zip(np.cumsum(sizes) - sizes, sizes, strict=True), "i8,i8"), 1)
        for sizes in chunks
    ]
    arguments = zip([*places, *arrays], [*((axis,) for axis in range(rank)), *indices], strict=True)
    return da.blockwise(
        functools.partial(_total, operation, tuple(map(sum, chunks)), axes),
        tuple(range(rank)),
        *itertools.chain(*arguments),
        align_arrays=False,
        adjust_chunks={axis: 1 if axis in axes else sizes for axis, sizes in enumerate(chunks)},
        meta=job.metas[0],
    )


def _total(operation: Reducing, whole: Shape, axes: Shape, *arguments: Array) -> Array:
    places, blocks = [place.item() for place in arguments[: len(whole)]], arguments[len(whole) :]
    block = Block(tuple(start for start, _ in places), tuple(n for _, n in places), whole)
    key = (*(None if axis in axes else slice(None) for axis in range(len(whole))), ...)
    return run(operation.of_block(block, axes), *blocks)[key]


def _merged(totals: Blocks, merge: Operation, axes: Shape) -> Blocks:
    """Down to one block of length 1 along the axes."""
    if all(totals.shape[axis] == 1 for axis in axes):
        return totals
    task = functools.partial(_merge, merge)
    are_merged = all(set(totals.chunks[axis]) == {1} for axis in axes)
    options = {"keepdims": True, "dtype": totals.dtype, "meta": totals._meta, "name": "reduce"}
    return da.reduction(totals, unchanged if are_merged else task, task, axes, **options)


def _merge(merge: Operation, totals: Array, **options: Any) -> Array:
    """Array expressions also call this on a stand-in with no length, as they build the graph."""
    return run(merge, totals) if any(totals.shape) else totals


def _conclude(conclusion: Operation | None, dropped: Shape, nested: Any) -> Any:
    (totals,) = flatten([nested])
    if conclusion is None:
        return totals[tuple(0 if axis in dropped else slice(None) for axis in range(totals.ndim))]
    return run(conclusion, totals, scalars=True)
