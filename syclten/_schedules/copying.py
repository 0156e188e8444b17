"""How a copy is cut into blocks."""

import math
from collections.abc import Callable
from dataclasses import replace

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local
from syclten._core.specs.copy import Blocks, Moves
from syclten._core.views import Shape, ceil_div
from syclten._schedules.packets import cpu_lanes, group_size, power_below

# For float32, from `python -m benchmarks.tune` on an H100.
GPU_MOVES = Moves(items=128, lanes=1, batch=8, resident=8)
GPU_TURNS = 32

# Not tuned yet: `python -m benchmarks.tune staging` ranks other sizes.
GPU_TILE_BYTES = 12 * 1024

# A CPU's slots take turns over a block, which must therefore stay in the L1 cache.
CPU_SLOTS, CPU_BLOCK_BYTES, CPU_RUN_BYTES = 256, 16 * 1024, 128 * 1024


def moves_for(hardware: Hardware, dtype: DType, width: int) -> Moves:
    if hardware.family == "cpu":
        lanes = min(cpu_lanes(hardware, working(dtype)), power_below(width))
        return Moves(items=1, lanes=lanes, batch=4)
    batch = GPU_MOVES.batch * 4 // max(4, dtype.itemsize)
    return replace(GPU_MOVES, items=group_size(hardware, GPU_MOVES.items), batch=max(1, batch))


def blocks_for(
    moves: Moves, shape: Shape, itemsize: int, slides: Callable[[int], bool]
) -> tuple[Blocks, int]:
    """The blocks, and the axis of the run. The short axes after that one make the slots.

    `slides` says whether a step along an axis is one along the last, in the source.
    """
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

    # A GPU pays for each cache line that a warp touches, and a patch touches one for each row.
    ones, length, lines, pitch = (1,) * run, step * turns, inner // shape[-1], 0
    longest = min(GPU_TILE_BYTES // (max(1, lines) * itemsize), 4 * length)
    if not alone and not runs_last and lines > 1 and slides(run) and longest >= length:
        length = ceil_div(shape[run], ceil_div(shape[run], longest))
        pitch = length + -length % 32 + shape[-1] + 1  # which puts the lines in different banks
    block = (*ones, length, *shape[run + 1 :])
    blocks = Blocks(
        Index(shape),
        grid=Index(map(ceil_div, shape, block)),
        block=Index(block),
        slots=Index((*ones, side_by_side, *in_packets[run + 1 :])),
        step=step,
        tile=Local(lines * pitch * itemsize),
        pitch=pitch,
    )
    return blocks, run
