"""Plans a copy from any source to any layout."""

import math
from collections.abc import Sequence

from syclten._core.dtypes import working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan
from syclten._core.padding import Padded
from syclten._core.specs.copy import Blocks, CopySpec
from syclten._core.views import Axis, View, ceil_div, memory_order, merged
from syclten._schedules.packets import cpu_lanes, group_size

# Slots in a block, and the elements that each slot moves at the most. On a CPU the slots take
# turns over the block, which must therefore stay in the L1 cache.
MOST_SLOTS = 256
BLOCK_BYTES = {"cpu": 16 * 1024, "gpu": 32 * 1024}
CPU_RUN_BYTES = 128 * 1024


def plan_copy(
    hardware: Hardware, inputs: Sequence[View | Padded], target: View, settings: None
) -> Plan:
    axes = merged(memory_order(target), [target, *inputs])
    axes = [Axis(1)] * max(1, 3 - len(axes)) + axes
    source, target = inputs[0].remap(axes), target.remap(axes)
    shape, items, on_cpu = target.shape, group_size(hardware), hardware.family == "cpu"
    lanes = (
        min(cpu_lanes(hardware, working(source.dtype)), 1 << (shape[-1].bit_length() - 1))
        if on_cpu
        else 1
    )

    # The short axes at the end make the slots, and the next one is the run.
    in_packets, run, most = (
        [*shape[:-1], ceil_div(shape[-1], lanes)],
        len(shape) - 1,
        MOST_SLOTS if on_cpu else items,
    )
    while run and math.prod(in_packets[run:]) <= most and in_packets[-1] <= (4 if on_cpu else most):
        run -= 1
    runs_last, inner = run == len(shape) - 1, math.prod(shape[run + 1 :])
    side_by_side = max(1, items // math.prod(in_packets[run + 1 :]))
    step = side_by_side * (lanes if runs_last else 1)
    nbytes = CPU_RUN_BYTES if on_cpu and runs_last else BLOCK_BYTES[hardware.family]
    turns = max(8, nbytes // (step * inner * target.dtype.itemsize))

    ones = (1,) * run
    block = (*ones, step * turns, *shape[run + 1 :])
    blocks = Blocks(
        Index(shape),
        grid=Index(map(ceil_div, shape, block)),
        block=Index(block),
        slots=Index((*ones, side_by_side, *in_packets[run + 1 :])),
        step=Index(step * (axis == run) for axis in range(len(shape))),
        run=run,
    )
    spec = CopySpec(source.spec(), target.spec(), source.dtype, len(shape), items, lanes, runs_last)
    arguments = (source.arguments(), target.arguments(), blocks)
    return Plan((Launch(spec, math.prod(blocks.grid), items, arguments),))
