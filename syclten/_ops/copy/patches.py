"""Plans the copy of patches that overlap or touch, for which each family has its own kernel."""

import math

from syclten._core.dtypes import working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch
from syclten._core.views import Axis, Source, View, ceil_div, own_axes
from syclten._ops.copy.specs import PatchRuns, ShortRowSpec, StagedCopySpec
from syclten._ops.copy.tuning import (
    CPU_FEWEST_LANES,
    CPU_RUN_BYTES,
    moves_rows_in_packets,
    patch_row_for,
)
from syclten._ops.tuning import cpu_lanes, power_above


def patch_launch(hardware: Hardware, source: Source, target: Source, run: int) -> Launch | None:
    """For patches that follow each other along `run`. None if they are not, or suit no kernel."""
    if run >= len(target.shape) - 2 or not _is_dense_from(target, run):
        return None
    step = _step_between_patches(source, run)
    if step is None:
        return None
    if moves_rows_in_packets(hardware):
        return _by_rows(hardware, source, target, run, step)
    return _staged(hardware, source, target, run) if step == 1 else None


def _staged(hardware: Hardware, source: Source, target: Source, run: int) -> Launch | None:
    """A GPU pays for each cache line that a warp touches, and a patch touches one for each row."""
    found = patch_row_for(hardware, target.shape, run, source.dtype.itemsize)
    if found is None:
        return None
    moves, patches = found
    spec = StagedCopySpec(moves, source.spec(), target.spec(), source.dtype, len(target.shape), run)
    arguments = (source.arguments(), target.arguments(), patches)
    return Launch(spec, math.prod(patches.grid.shape), moves.items, arguments)


def _by_rows(
    hardware: Hardware, source: Source, target: Source, run: int, step: int
) -> Launch | None:
    """A CPU moves each row in one packet."""
    axes, width = own_axes(target), target.shape[-1]
    last, lanes = len(axes) - 1, power_above(width)
    widest = cpu_lanes(hardware, working(source.dtype))
    if last - run not in (2, 3) or not CPU_FEWEST_LANES <= lanes <= widest:
        return None

    axes[run + 1 : run + 1] = [Axis(1)] * (3 - (last - run))
    source, target = source.remap(axes), target.remap(axes)
    *outer, count = target.shape[:-3]
    length = ceil_div(CPU_RUN_BYTES, math.prod(target.shape[-3:]) * source.dtype.itemsize)
    grid = Index((*outer, ceil_div(count, length), 1, 1, 1))
    runs = PatchRuns(Index(target.shape), grid, length, tail=ceil_div(lanes - width, step))
    spec = ShortRowSpec(source.spec(), target.spec(), source.dtype, lanes, len(axes))
    return Launch(spec, math.prod(grid), 1, (source.arguments(), target.arguments(), runs))


def _step_between_patches(source: Source, run: int) -> int | None:
    """How far along its own rows the next patch begins, if it leaves no gap."""
    last = len(source.shape) - 1
    for step in range(1, source.shape[last] + 1):
        if source.remap([Axis(1, run), Axis(step, last)]).can_merge(0, 1):
            return step
    return None


def _is_dense_from(target: Source, first: int) -> bool:
    axes = range(first, len(target.shape) - 1)
    return (
        isinstance(target, View)
        and target.strides[-1] == 1
        and all(target.can_merge(axis, axis + 1) for axis in axes)
    )
