"""Reductions: each block by a kernel, and then their totals up Dask's tree."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import dask.array as da
from dask.core import flatten

from syclten._core.buffers import Array
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.views import Axis, Shape, Source, own_axes
from syclten._dask.blocks import Blocks, Job, begin_task, run, unchanged, with_length
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.reduce.api import Reduction, plan_reduction


def reduce(job: Job, settings: Reduction) -> Blocks:
    (x,), axes = job.operands, settings.axes
    count = math.prod(x.shape[axis] for axis in axes)
    meta = job.meta.astype(settings.algebra.dtype)
    # To keep the elements in C order, an axis is finished before the one before it is begun.
    for stage in [axes] if settings.algebra.commutes else [(axis,) for axis in reversed(axes)]:
        chunks = [(1,) * len(sizes) if i in stage else sizes for i, sizes in enumerate(x.chunks)]
        reduce_block = functools.partial(_reduce, settings, axis=stage)
        totals = x.map_blocks(reduce_block, chunks=chunks, meta=meta)
        x = combine(totals, settings._replace(axes=stage))
    return finish(job, x, settings, count)


def combine(totals: Blocks, settings: Reduction) -> Blocks:
    """From totals of length 1 in each block along the axes, to one block of length 1."""
    if all(totals.numblocks[axis] == 1 for axis in settings.axes):
        return totals
    fold = functools.partial(_reduce, settings)
    options = {"keepdims": True, "dtype": totals.dtype, "meta": totals._meta, "name": "reduce"}
    return da.reduction(totals, unchanged, fold, settings.axes, **options)


def finish(job: Job, totals: Blocks, settings: Reduction, count: int = 1) -> Blocks:
    """The result in its own shape and dtype, and divided by `count` if it is a mean."""
    dropped = () if totals.ndim == len(job.shape) else settings.axes
    task = functools.partial(_finish, settings, dropped, count)
    kept = [axis for axis in range(totals.ndim) if axis not in dropped]
    return da.blockwise(task, kept, totals, range(totals.ndim), concatenate=False, meta=job.meta)


def _reduce(settings: Reduction, block: Array, axis: Shape, **options: Any) -> Array:
    """Totals keep the working precision until the end."""
    dtype = settings.algebra.dtype
    settings = settings._replace(axes=axis, result=dtype, quotient=None)
    return run(plan_reduction, settings, with_length(block.shape, axis, 1), dtype, block)


def _finish(settings: Reduction, dropped: Shape, count: int, nested: Any) -> Array:
    (block,) = flatten([nested])
    call = begin_task(block)
    call.yields_scalars = True
    shape = tuple(n for axis, n in enumerate(block.shape) if axis not in dropped)
    if settings.quotient is None and call.inputs[0].dtype == settings.result:
        return block[tuple(0 if axis in dropped else slice(None) for axis in range(block.ndim))]
    order = tuple(range(len(shape)))
    return call.run(_plan_finish, (settings, dropped, count), shape, settings.result, order)


def _plan_finish(
    hardware: Hardware, inputs: Sequence[Source], target: Source, how: tuple[Reduction, Shape, int]
) -> Plan:
    (totals,), (settings, dropped, count) = inputs, how
    kept = [axis for axis in own_axes(totals) if axis.source not in dropped]
    totals, target = totals.remap([*kept, Axis(1)]), target.remap([*own_axes(target), Axis(1)])
    planner = LinePlanner(hardware, settings.algebra, settings.identity)
    mean = None if settings.quotient is None else (settings.quotient, count)
    planner.reduce([totals], target, len(kept), settings.result, mean)
    return planner.plan()
