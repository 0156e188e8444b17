"""Plans a copy from any source to any layout."""

import math

from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Plan
from syclten._core.views import Axis, Source, memory_order, merged
from syclten._ops.copy.patches import patch_launch
from syclten._ops.copy.specs import CopySpec
from syclten._ops.copy.tuning import blocks_for, moves_for


def plan_copy(hardware: Hardware, source: Source, target: Source, in_packets: bool = True) -> Plan:
    """Unless it moves `in_packets`, one kernel serves nearly every layout.

    Packets overlap at the end of a row, so a formula of the target itself must do without them.
    """
    axes = merged(memory_order(target), [target, source])
    axes = [Axis(1)] * max(1, 3 - len(axes)) + axes
    source, target, rank = source.remap(axes), target.remap(axes), len(axes)
    moves = moves_for(
        hardware, source.dtype, target.shape[-1] if in_packets else 1, len(source.views)
    )
    blocks, run = blocks_for(moves, target.shape, source.dtype.itemsize)
    if in_packets and (launch := patch_launch(hardware, source, target, run)):
        return Plan((launch,))
    spec = CopySpec(
        moves, source.spec(in_packets), target.spec(in_packets), source.dtype, rank, run
    )
    arguments = (source.arguments(), target.arguments(), blocks)
    return Plan((Launch(spec, math.prod(blocks.grid), moves.items, arguments),))
