"""Scans: each block is reduced, Dask scans the totals, and each block is scanned from its own.

A total is an element of the scan's algebra, and so may be a pair. No array library has a dtype for
that, so totals travel as unsigned words along an extra last axis.
"""

import functools
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.array.reductions import cumreduction

from syclten._call.call import Planner
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.sources import Constant
from syclten._core.views import Axis, Shape, Source, View, broadcast, dense_strides, own_axes
from syclten._dask.blocks import (
    Blocks,
    Job,
    along,
    as_blocks,
    begin_task,
    run,
    safe_rechunking,
    unchanged,
    with_length,
)
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.scan.api import Scan, plan_scan, sliced


def scan(job: Job, settings: Scan) -> Blocks:
    sources, axis = [as_blocks(operand) for operand in job.operands], settings.axis or 0
    if settings.axis is None:
        with safe_rechunking(sources[0]):
            sources, settings = [sources[0].ravel()], settings._replace(axis=0)
    if settings.include_initial:
        return _with_initial(job, sources[0], settings)

    # Operands broadcast from the right, but `initial` lacks the scanned axis.
    indices = tuple(range(len(job.shape)))
    initial = []
    if settings.algebra.kind == "affine":
        start, rest = sources.pop(), indices[:axis] + indices[axis + 1 :]
        initial = [start, rest[len(rest) - start.ndim :]]
    indexed = [part for x in sources for part in (x, indices[len(indices) - x.ndim :])]
    chunks, unified = da.unify_chunks(*indexed, *initial)
    indexed[::2], initial[::2] = unified[: len(sources)], unified[len(sources) :]

    if len(chunks[axis]) == 1:
        task = functools.partial(_scan_whole, settings)
        return da.blockwise(task, indices, *indexed, *initial, meta=job.meta)
    carries = _carries(job, settings, indexed, initial)
    task = functools.partial(_scan, settings)
    options = {"align_arrays": False, "adjust_chunks": chunks, "meta": job.meta}
    return da.blockwise(task, indices, carries, indices, *indexed, **options)


def _carries(job: Job, settings: Scan, indexed: list[Any], initial: list[Any]) -> Blocks:
    """For each block, the total of all that the scan meets before it."""
    axis, indices = settings.axis or 0, tuple(range(len(job.shape)))
    options = {"adjust_chunks": {axis: 1}, "meta": job.meta}
    totals = da.blockwise(functools.partial(_total, settings), indices, *indexed, **options)
    direction = slice(None, None, -1 if settings.reverse else 1)
    totals = along(totals.blocks, axis, direction)

    first, open_with = along(totals.blocks, axis, 0), functools.partial(_opening, settings)
    opening = da.blockwise(open_with, indices, first, indices, *initial, meta=job.meta)
    shifted = da.concatenate([opening, along(totals.blocks, axis, slice(-1))], axis)
    join = functools.partial(_join, settings)
    carries = cumreduction(
        unchanged, join, None, shifted, axis, job.dtype, method="blelloch", preop=unchanged
    )
    return along(carries.blocks, axis, direction)


def _with_initial(job: Job, x: Blocks, settings: Scan) -> Blocks:
    """The scan of nothing gives the first value, as a block of its own."""
    axis = settings.axis or 0
    nothing, task = along(x, axis, slice(0)), functools.partial(_scan_whole, settings)
    chunks = [(1,) if i == axis else sizes for i, sizes in enumerate(nothing.chunks)]
    first = nothing.map_blocks(task, chunks=chunks, meta=job.meta)
    if not x.size:
        return first
    rest = scan(Job((x,), x.shape, job.meta), settings._replace(include_initial=False))
    return da.concatenate([first, rest], axis)


def _scan_whole(settings: Scan, *blocks: Array) -> Array:
    sources = blocks[:-1] if settings.algebra.kind == "affine" else blocks
    shape, axis = _common_shape(sources), settings.axis or 0
    shape = with_length(shape, (axis,), shape[axis] + settings.include_initial)
    return run(plan_scan, settings, shape, settings.result, *blocks)


def _scan(settings: Scan, carry: Array, *blocks: Array) -> Array:
    return run(_plan_from_carry, settings, _common_shape(blocks), settings.result, carry, *blocks)


def _total(settings: Scan, *blocks: Array) -> Array:
    lines = with_length(_common_shape(blocks), (settings.axis or 0,), 1)
    return _new_totals(_plan_total, settings, lines, *blocks)


def _opening(settings: Scan, like: Array, *initial: Array) -> Array:
    return _new_totals(_plan_opening, settings, like.shape[:-1], like, *initial)


def _join(settings: Scan, earlier: Array, later: Array) -> Array:
    return _new_totals(_plan_join, settings, later.shape[:-1], earlier, later)


def _common_shape(blocks: Sequence[Any]) -> Shape:
    return np.broadcast_shapes(*(block.shape for block in blocks))


def _new_totals(planner: Planner, settings: Scan, lines: Shape, *blocks: Array) -> Array:
    element = settings.algebra.element
    word = np.dtype(f"u{element.alignment}")
    shape = (*lines, element.itemsize // word.itemsize)
    return begin_task(*blocks).run(planner, settings, shape, word, tuple(range(len(shape))))


def _elements(words: Any, element: DType) -> View:
    """Totals, which are always in C order, as what their words stand for."""
    lines = words.shape[:-1]
    return View(words.slot, element, lines, dense_strides(lines, tuple(range(len(lines)))))


def _in_scan_order(views: Sequence[Source], settings: Scan) -> list[Source]:
    shape, axis = _common_shape(views), settings.axis or 0
    views = [broadcast(view, shape) for view in views]
    if settings.reverse:
        return [sliced(view, axis, shape[axis] - 1, shape[axis], step=-1) for view in views]
    return views


def _plan_total(hardware: Hardware, inputs: Sequence[Source], words: View, settings: Scan) -> Plan:
    planner = LinePlanner(hardware, settings.algebra, settings.identity)
    total = _elements(words, settings.algebra.element)
    planner.reduce(_in_scan_order(inputs, settings), total, settings.axis or 0, total.dtype)
    return planner.plan()


def _plan_opening(hardware: Hardware, inputs: Sequence[View], words: View, settings: Scan) -> Plan:
    """The identity; or for a recurrence, the step that multiplies by 1 and adds `initial`."""
    algebra, axis = settings.algebra, settings.axis or 0
    planner = LinePlanner(hardware, algebra, settings.identity)
    total = _elements(words, algebra.element)
    sources: list[Source] = [Constant(algebra.dtype, settings.identity, total.shape)]
    if algebra.kind == "segmented":
        sources.insert(0, Constant(np.dtype(bool), Scalar(0, 0), total.shape))
    elif algebra.kind == "affine":
        initial = broadcast(inputs[1], total.shape[:axis] + total.shape[axis + 1 :])
        axes = own_axes(initial)
        one = Constant(algebra.dtype, Scalar.of(1, algebra.dtype), total.shape)
        sources = [one, initial.remap([*axes[:axis], Axis(1), *axes[axis:]])]
    planner.reduce(sources, total, axis, total.dtype)
    return planner.plan()


def _plan_join(hardware: Hardware, inputs: Sequence[View], words: View, settings: Scan) -> Plan:
    planner = LinePlanner(hardware, settings.algebra, settings.identity)
    earlier, later, both = (_elements(x, settings.algebra.element) for x in (*inputs, words))
    planner.scan([later], both, settings.axis or 0, both.dtype, False, seeds=earlier)
    return planner.plan()


def _plan_from_carry(
    hardware: Hardware, inputs: Sequence[View], target: View, settings: Scan
) -> Plan:
    algebra, axis = settings.algebra, settings.axis or 0
    planner = LinePlanner(hardware, algebra, settings.identity)
    carry = _elements(inputs[0], algebra.element)
    *sources, in_order = _in_scan_order([*inputs[1:], target], settings)
    planner.scan(sources, in_order, axis, settings.result, settings.exclusive, seeds=carry)
    return planner.plan()
