"""Convolutions and SciPy's filters, on blocks with halos."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.array as da
from dask.array.dispatch import concatenate_lookup

from syclten._core.boundaries import WRAP
from syclten._core.buffers import Array
from syclten._core.views import Shape, memory_order
from syclten._dask.blocks import Blocks, Job, along, as_blocks, begin_task
from syclten._dask.halos import Part, Parts, Reach, output_chunks, with_halos
from syclten._ops.correlate.fourier.stages import Convolution, convolve_by
from syclten._ops.correlate.passes import Passes, plan_passes
from syclten._ops.correlate.planning import Correlation


def convolve(job: Job, work: Convolution, method: str) -> Blocks:
    a, v = job.operands
    if not v.size:
        raise ValueError("the filter cannot be empty in a call on Dask arrays")
    a = as_blocks(a)
    a = a if a.ndim == len(job.shape) else a[None]  # numpy.convolve reads a scalar as a vector
    reaches = {}
    for axis, slide in enumerate(work.correlation.slides):
        if slide.dimension is not None and axis not in work.matched:
            span = ((v.shape or (1,))[slide.dimension] - 1) * slide.dilation
            before, after, wraps = -slide.origin, span + slide.origin, slide.boundary == WRAP
            reaches[axis] = Reach(before, after, job.shape[axis], slide.stride, wraps)
    return _map_windows(functools.partial(_convolve, method, work), job, a, reaches, v)


def apply_passes(job: Job, passes: Passes) -> Blocks:
    """The chains may differ in reach and boundary, but none filters an axis twice."""
    x, *weights = job.operands
    reaches: dict[int, Reach] = {}
    boundaries = defaultdict(set)
    for one in (one for chain in passes.chains for one in chain):
        for axis, slide in enumerate(one.correlation.slides):
            if slide.dimension is not None:
                boundaries[axis].add(slide.boundary)
                known = reaches.get(axis, Reach(0, 0, 0))
                before = max(known.before, -slide.origin)
                after = max(known.after, one.taps_along(axis) - 1 + slide.origin)
                reaches[axis] = Reach(before, after, x.shape[axis], 1, WRAP in boundaries[axis])
    mixed = tuple(axis for axis, found in boundaries.items() if found > {WRAP})
    task = functools.partial(_filter, passes, mixed)
    return _map_windows(task, job, as_blocks(x), reaches, *weights)


def _map_windows(
    task: Callable[..., Array], job: Job, x: Blocks, reaches: dict[int, Reach], *whole: Any
) -> Blocks:
    """`task(windows, block, *whole, block_id)` for each block of `x` with its halo."""
    x, windows = with_halos(x, reaches)
    shared = dask.delayed(windows, traverse=False, pure=True)  # or each task would carry them all
    return da.map_blocks(
        task, shared, x, *map(_in_one_piece, whole), chunks=output_chunks(windows), meta=job.meta
    )


def _in_one_piece(weights: Any) -> Any:
    if not isinstance(weights, da.Array):
        return weights
    if weights.npartitions > 1:
        raise ValueError(
            f"the filter is a Dask array of {weights.npartitions} chunks, but every task needs all "
            "of it; pass the large operand first, or call rechunk(-1) on a small filter"
        )
    return weights.to_delayed().item()


def _convolve(
    method: str, work: Convolution, windows: Parts, block: Array, v: Array, block_id: Shape
) -> Array:
    own = _windows_of(block_id, windows)
    for axis in work.matched:
        start = sum(window.outputs for window in windows[axis][: block_id[axis]])
        v = along(v, axis, slice(start, start + own[axis].outputs))
    correlation = _shifted(work.correlation, [window.first for window in own])
    call = begin_task(block, v)
    shape, order = tuple(window.outputs for window in own), memory_order(call.inputs[0])
    return convolve_by(method, call, Convolution(correlation, shape, order, work.matched))


def _filter(
    passes: Passes, mixed: Shape, windows: Parts, block: Array, *weights: Array, block_id: Shape
) -> Array:
    """Along a `mixed` axis, some passes wrap and others do not."""
    own = _windows_of(block_id, windows)
    for axis in mixed:
        block, own[axis] = _unwrapped(block, axis, own[axis])
    call = begin_task(block, *weights)
    order = memory_order(call.inputs[0])
    # A first pass can skip the halo. Where a later one reads it, it is computed and then cut off.
    exact = [_is_filtered_first(passes, axis, axis == order[0]) for axis in range(block.ndim)]
    skipped = [window.first if is_exact else 0 for window, is_exact in zip(own, exact, strict=True)]
    shape = tuple(own[axis].outputs if exact[axis] else n for axis, n in enumerate(block.shape))
    if any(skipped):
        chains = (
            (first._replace(correlation=_shifted(first.correlation, skipped)), *later)
            for first, *later in passes.chains
        )
        passes = passes._replace(chains=tuple(chains))
    result = call.run(plan_passes, passes, shape, passes.dtype, order)
    for axis, window in enumerate(own):
        if not exact[axis]:
            result = along(result, axis, slice(window.first, window.first + window.outputs))
    return result


def _is_filtered_first(passes: Passes, axis: int, is_slowest: bool) -> bool:
    """Passes that commute are reordered, which keeps a first one first if its axis is slowest."""
    return all(
        chain and chain[0].taps_along(axis) > 1 and (is_slowest or len(chain) == 1)
        for chain in passes.chains
    )


def _shifted(correlation: Correlation, distances: Sequence[int]) -> Correlation:
    slides = zip(correlation.slides, distances, strict=True)
    return correlation._replace(
        slides=tuple(slide._replace(origin=slide.origin + distance) for slide, distance in slides)
    )


def _unwrapped(block: Array, axis: int, window: Part) -> tuple[Array, Part]:
    """With the halo from the other end moved there, where only a pass that wraps will find it."""
    if not window.wrapped:
        return block, window
    head, tail = (
        along(block, axis, cut) for cut in (slice(window.wrapped), slice(window.wrapped, None))
    )
    rolled = concatenate_lookup.dispatch(type(block))([tail, head], axis=axis)
    return rolled, Part(window.first - window.wrapped, window.outputs)


def _windows_of(block_id: Shape, windows: Parts) -> list[Part]:
    return [its_windows[i] for i, its_windows in zip(block_id, windows, strict=True)]
