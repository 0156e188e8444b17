"""How a copy is cut into blocks."""

import math
from dataclasses import replace

from syclten._core.dtypes import DType, members_of, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local, Radix
from syclten._core.views import Shape, ceil_div
from syclten._ops.copy.specs import Blocks, Moves, PatchRow
from syclten._ops.tuning import cpu_lanes, even_part, group_size, power_below, resident_groups

# For float32, from `python -m benchmarks.tune` on an H100.
GPU_MOVES = Moves(items=128, lanes=1, batch=8, resident=8)
GPU_TURNS = 32
GPU_SHORT_ROW, GPU_MANY_ROWS = 512, 2**15  # a group would spend longer starting one than moving it
GPU_PATCH_MOVES = Moves(items=256, lanes=4, batch=1, resident=8)
GPU_PATCH_TURNS = 4
GPU_LINE_BYTES = 128
GPU_TILE_BYTES = 48 * 1024

# A CPU's slots take turns over a block, which must therefore stay in the L1 cache.
CPU_SLOTS, CPU_BLOCK_BYTES, CPU_RUN_BYTES = 256, 16 * 1024, 128 * 1024
CPU_FEWEST_LANES = 4  # for a row of a patch: the copy kernel moves rows of two faster


def moves_for(hardware: Hardware, dtype: DType, width: int, arrays: int) -> Moves:
    if hardware.family == "cpu":
        lanes = min(
            *(cpu_lanes(hardware, x) for x in members_of(working(dtype))), power_below(width)
        )
        return Moves(items=1, lanes=lanes, batch=4)
    batch = GPU_MOVES.batch * 4 // max(4, 4 * arrays, dtype.itemsize)
    return replace(GPU_MOVES, items=group_size(hardware, GPU_MOVES.items), batch=max(1, batch))


def blocks_for(moves: Moves, shape: Shape, itemsize: int) -> tuple[Blocks, int]:
    """The blocks, and the axis of the run. The short axes after that one make the slots."""
    alone, run = moves.items == 1, len(shape) - 1
    in_packets = [*shape[:-1], ceil_div(shape[-1], moves.lanes)]
    most, widest = (CPU_SLOTS, 4) if alone else (moves.items, moves.items)
    while run and math.prod(in_packets[run:]) <= most and in_packets[-1] <= widest:
        run -= 1
    are_short = shape[-1] <= GPU_SHORT_ROW and math.prod(shape[:-1]) >= GPU_MANY_ROWS
    if not alone and are_short and shape[-2] >= GPU_TURNS:
        run = min(run, len(shape) - 2)
    runs_last, inner = run == len(shape) - 1, math.prod(shape[run + 1 :])
    side_by_side = max(1, moves.items // math.prod(in_packets[run + 1 :]))
    step = side_by_side * (moves.lanes if runs_last else 1)
    nbytes = CPU_RUN_BYTES if runs_last else CPU_BLOCK_BYTES
    turns = max(8, nbytes // (step * inner * itemsize)) if alone else GPU_TURNS
    block = (*(1,) * run, step * turns, *shape[run + 1 :])
    slots = (*(1,) * run, side_by_side, *in_packets[run + 1 :])
    return Blocks(
        Index(shape), Index(map(ceil_div, shape, block)), Index(block), Index(slots), step
    ), run


def patch_row_for(
    hardware: Hardware, shape: Shape, run: int, itemsize: int
) -> tuple[Moves, PatchRow] | None:
    """For patches that follow each other along `run`. None if their lines cannot be staged."""
    items, lanes = (
        group_size(hardware, GPU_PATCH_MOVES.items),
        min(GPU_PATCH_MOVES.lanes, 16 // itemsize),
    )
    size, width = math.prod(shape[run + 1 :]), shape[-1]
    step, lines = items * lanes // size, size // width
    alignment = GPU_LINE_BYTES // itemsize
    while alignment > lanes and alignment // math.gcd(size, alignment) > step:
        alignment //= 2
    step -= step % (alignment // math.gcd(size, alignment))
    longest = min(GPU_TILE_BYTES // (lines * itemsize), step * GPU_PATCH_TURNS)
    if not step or longest < step:
        return None
    length = even_part(shape[run], longest)
    pitch = length + -length % 32 + width + 1  # which puts the lines in different banks
    grid = Radix.of((*shape[:run], ceil_div(shape[run], length)))
    cells, tile = Radix.of((length, lines, width)), Local(lines * pitch * itemsize)
    teams = Radix.of((lines, items // lines))
    by_axis = Radix.of((*shape[run + 1 : -1], items // lines))
    patches = PatchRow(
        grid, length, shape[run], step, cells, teams, by_axis, alignment, tile, pitch
    )
    resident = resident_groups(hardware, items, GPU_PATCH_MOVES.resident)
    return replace(GPU_PATCH_MOVES, items=items, lanes=lanes, resident=resident), patches


def moves_rows_in_packets(hardware: Hardware) -> bool:
    """Whether patches are copied a row to a packet, and not staged first."""
    return hardware.family == "cpu"
