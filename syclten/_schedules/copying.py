"""How a copy is cut into blocks."""

import math
from dataclasses import replace

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index
from syclten._core.specs.copy import Blocks, Moves
from syclten._core.views import Shape, ceil_div
from syclten._schedules.packets import cpu_lanes, group_size

# For float32, from `python -m benchmarks.tune` on an H100.
GPU_MOVES = Moves(items=256, lanes=1, batch=8, resident=4)
GPU_TURNS = 32

# A CPU's slots take turns over a block, which must therefore stay in the L1 cache.
CPU_SLOTS, CPU_BLOCK_BYTES, CPU_RUN_BYTES = 256, 16 * 1024, 128 * 1024


def moves_for(hardware: Hardware, dtype: DType, width: int) -> Moves:
    if hardware.family == "cpu":
        lanes = min(cpu_lanes(hardware, working(dtype)), 1 << (width.bit_length() - 1))
        return Moves(items=1, lanes=lanes, batch=4)
    batch = GPU_MOVES.batch * 4 // max(4, dtype.itemsize)
    return replace(GPU_MOVES, items=group_size(hardware, GPU_MOVES.items), batch=max(1, batch))


def blocks_for(moves: Moves, shape: Shape, itemsize: int) -> tuple[Blocks, int]:
    """The short axes at the end make the slots, and the next one is the run."""
    alone, run = moves.items == 1, len(shape) - 1
    in_packets = [*shape[:-1], ceil_div(shape[-1], moves.lanes)]
    most, widest = (CPU_SLOTS, 4) if alone else (moves.items, moves.items)
    while run and math.prod(in_packets[run:]) <= most and in_packets[-1] <= widest:
        run -= 1
    runs_last, inner = run == len(shape) - 1, math.prod(shape[run + 1 :])
    side_by_side = max(1, moves.items // math.prod(in_packets[run + 1 :]))
    step = side_by_side * (moves.lanes if runs_last else 1)
    nbytes = CPU_RUN_BYTES if runs_last else CPU_BLOCK_BYTES
    turns = max(8, nbytes // (step * inner * itemsize)) if alone else GPU_TURNS

    ones = (1,) * run
    block = (*ones, step * turns, *shape[run + 1 :])
    blocks = Blocks(
        Index(shape),
        grid=Index(map(ceil_div, shape, block)),
        block=Index(block),
        slots=Index((*ones, side_by_side, *in_packets[run + 1 :])),
        step=step,
    )
    return blocks, run
