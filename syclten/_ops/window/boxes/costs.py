"""What the box kernels should cost, in the rough cycles of `window/costs.py`."""

import math

from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div
from syclten._ops.tuning import cpu_lanes, group_size, item_lanes
from syclten._ops.window import tuning as window_tuning
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Box
from syclten._ops.window.boxes import specs, tuning
from syclten._ops.window.boxes.specs import Schedule, segment_lanes
from syclten._ops.window.boxes.tiles import Tile
from syclten._ops.window.specs import Operands, Tiling


def swept(
    hardware: Hardware, box: Box, schedule: Schedule, arranged: Arrangement, tile: Tile
) -> float:
    """For each work-item of a tile."""
    costs, step, window = tuning.costs(hardware), box.step_cycles(hardware), arranged.window
    lanes, items, block = schedule.lanes, schedule.items, schedule.block
    dtype = arranged.operands.working
    (down, along), channels = window.taps[-2:], window.dilation[-1]
    halo, scatter = (along - 1) * channels, _scatter(arranged.operands)

    def sweep(outputs: int, taps: int, read: float) -> float:
        reads = ceil_div(outputs, min(taps, block)) * taps + outputs
        return reads * (step + read) + 2 * outputs * step

    if tile.kernel == specs.ALONG:
        row = tile.workspace[0].pitch
        cycles = tile.height * ceil_div(row, lanes * items) * costs.moved * scatter
    else:
        columns = min(tile.width + halo, max(lanes * items, arranged.border.shape[-1]))
        height = min(tile.height, window.outputs[-2])
        cycles = columns / (lanes * items) * sweep(height, down, costs.read_down * scatter)
    if tile.kernel != specs.DOWN:
        length = tile.workspace[0].length
        line = sweep(ceil_div(length, channels), along, costs.read_along)
        if items > 1:
            cycles += line + tile.height * (ceil_div(tile.width, items) + 4) * costs.moved
        else:  # narrower elements take more rounds of shuffles
            shuffle = costs.moved * max(1, math.log2(segment_lanes(dtype, lanes)) - 1)
            moved = (2 * length + halo) * shuffle + length * (scatter - 1)
            cycles += ceil_div(tile.height, lanes) * (channels * line + moved)
    if tile.kernel == specs.JOINED:  # each tile reads the rows past its own again, from afar
        reread = max(0, down - tuning.CPU_JOINED_HEIGHTS[-1])
        cycles *= 1 + reread * window_tuning.costs(hardware).joined_row
    return cycles * ceil_div(lanes, cpu_lanes(hardware, dtype))


def totalled(hardware: Hardware, box: Box, arranged: Arrangement, launches: int) -> float:
    """For the totals of a gap."""
    lanes = item_lanes(hardware, arranged.operands.working)
    each = box.step_cycles(hardware) + tuning.costs(hardware).read_down * _scatter(
        arranged.operands
    )
    work = arranged.source.size / lanes * each / (hardware.compute_units * group_size(hardware))
    return work + launches * window_tuning.costs(hardware).launch


def united(
    hardware: Hardware,
    box: Box,
    arranged: Arrangement,
    tiling: Tiling,
    parts: int,
    lines: int,
    growths: int,
) -> float:
    """For each work-item of a union's tile."""
    costs, step, window = window_tuning.costs(hardware), box.step_cycles(hardware), arranged.window
    size = list(map(min, tiling.tile, window.outputs[-3:]))
    axes = zip(size, window.taps[-3:], window.dilation[-3:], strict=True)
    cells = math.prod(n + (taps - 1) * dilation for n, taps, dilation in axes)
    work = cells * (parts * costs.staged_packet + growths * (2 * costs.local_load + step))
    work += math.prod(size) * (lines + 2 * growths) * max(costs.local_load, step)
    return work * _scatter(arranged.operands) / (tiling.lanes * tiling.group_size)


def _scatter(operands: Operands) -> float:
    """How much dearer the source and the target are than contiguous ones."""
    return 1 if operands.source.contiguous and operands.target.contiguous else 12
