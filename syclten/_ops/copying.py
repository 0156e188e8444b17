"""Plans a copy from any source to any layout."""

import math
from collections.abc import Sequence

from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Plan
from syclten._core.specs.copy import Blocks, CopySpec, StagedCopySpec, Stream
from syclten._core.views import Axis, Source, View, memory_order, merged
from syclten._ops.short_rows import short_row_launch
from syclten._schedules.copying import blocks_for, moves_for, stream_for


def plan_copy(hardware: Hardware, inputs: Sequence[Source], target: Source, settings: None) -> Plan:
    axes = merged(memory_order(target), [target, *inputs])
    axes = [Axis(1)] * max(1, 3 - len(axes)) + axes
    source, target, rank = inputs[0].remap(axes), target.remap(axes), len(axes)
    moves = moves_for(hardware, source.dtype, target.shape[-1], len(source.views))
    kind = CopySpec
    cover: Blocks | Stream
    cover, run = blocks_for(moves, target.shape, source.dtype.itemsize)
    if hardware.family == "cpu" and (launch := short_row_launch(hardware, source, target, run)):
        return Plan((launch,))

    # A GPU pays for each cache line that a warp touches, and a patch touches one for each row.
    if hardware.family == "gpu" and _are_patches(source, target, run):
        streamed = stream_for(hardware, target.shape, run, source.dtype.itemsize)
        if streamed:
            kind, (moves, cover) = StagedCopySpec, streamed
    spec = kind(moves, source.spec(), target.spec(), source.dtype, rank, run)
    arguments = (source.arguments(), target.arguments(), cover)
    return Plan((Launch(spec, math.prod(cover.grid), moves.items, arguments),))


def _are_patches(source: Source, target: Source, run: int) -> bool:
    """Whether a step along `run` is one along the source's last axis, and the target is dense."""
    last = len(source.shape) - 1
    return (
        run < last - 1
        and source.remap([Axis(1, run), Axis(1, last)]).can_merge(0, 1)
        and isinstance(target, View)
        and target.strides[-1] == 1
        and all(target.can_merge(axis, axis + 1) for axis in range(run, last))
    )
