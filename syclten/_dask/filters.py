"""Convolutions and SciPy's filters, on blocks with halos."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dask.array.dispatch import concatenate_lookup

from syclten._backends.protocol import Array
from syclten._core.boundaries import WRAP
from syclten._core.views import Shape, memory_order
from syclten._dask.blocks import Blocks, Job, along, as_blocks
from syclten._dask.halos import Reach, Window
from syclten._dask.overlap import map_windows
from syclten._dask.workspace import Workspace
from syclten._ops.correlation import Correlation
from syclten._ops.fourier import Convolution, convolve_by
from syclten._ops.passes import Passes, plan_passes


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
    task = functools.partial(_convolve, method, work)
    return map_windows(task, a, reaches, [_in_one_piece(v)], job.meta)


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
    return map_windows(task, as_blocks(x), reaches, list(map(as_blocks, weights)), job.meta)


def _in_one_piece(operand: Any) -> Blocks:
    weights = as_blocks(operand)
    if weights.npartitions > 1:
        raise ValueError(
            f"the filter is a Dask array of {weights.npartitions} chunks, but every task needs all "
            "of it; pass the large operand first, or call rechunk(-1) on a small filter"
        )
    return weights


def _convolve(
    method: str,
    work: Convolution,
    workspace: Workspace,
    windows: Sequence[Window],
    block: Array,
    v: Array,
) -> Array:
    for axis in work.matched:
        v = along(v, axis, slice(windows[axis].outputs.start, windows[axis].outputs.stop))
    correlation = _shifted(work.correlation, [window.first for window in windows])
    call = workspace.begin(block, v)
    shape, order = tuple(len(window.outputs) for window in windows), memory_order(call.inputs[0])
    return convolve_by(method, call, Convolution(correlation, shape, order, work.matched))


def _filter(
    passes: Passes,
    mixed: Shape,
    workspace: Workspace,
    windows: Sequence[Window],
    block: Array,
    *weights: Array,
) -> Array:
    """Along a `mixed` axis, some passes wrap and others do not."""
    own = list(windows)
    for axis in mixed:
        block, own[axis] = _unwrapped(block, axis, own[axis])
    call = workspace.begin(block, *weights)
    order = memory_order(call.inputs[0])
    # A first pass can skip the halo. Where a later one reads it, it is computed and then cut off.
    exact = [_is_filtered_first(passes, axis, axis == order[0]) for axis in range(block.ndim)]
    skipped = [window.first if is_exact else 0 for window, is_exact in zip(own, exact, strict=True)]
    shape = tuple(
        len(own[axis].outputs) if exact[axis] else n for axis, n in enumerate(block.shape)
    )
    if any(skipped):
        chains = (
            (first._replace(correlation=_shifted(first.correlation, skipped)), *later)
            for first, *later in passes.chains
        )
        passes = passes._replace(chains=tuple(chains))
    result = call.run(plan_passes, passes, shape, passes.dtype, order)
    for axis, window in enumerate(own):
        if not exact[axis]:
            result = along(result, axis, slice(window.first, window.first + len(window.outputs)))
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


def _unwrapped(block: Array, axis: int, window: Window) -> tuple[Array, Window]:
    """With the halo from the other end moved there, where only a pass that wraps will find it."""
    if not window.wrapped:
        return block, window
    head, tail = (
        along(block, axis, cut) for cut in (slice(window.wrapped), slice(window.wrapped, None))
    )
    rolled = concatenate_lookup.dispatch(type(block))([tail, head], axis=axis)
    return rolled, window._replace(first=window.first - window.wrapped, wrapped=0)
