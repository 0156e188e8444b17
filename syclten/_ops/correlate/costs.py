"""Estimates of what each way of running a correlation costs."""

import math
from typing import NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Index
from syclten._core.views import ceil_div
from syclten._ops.correlate.tuning import Schedule
from syclten._ops.tuning import group_size, power_below


class Costs(NamedTuple):
    """Rough cycles of one work-item, enough to rank the ways of running a problem."""

    multiply_add: float
    shifted_multiply_add: float
    local_load: float
    staged_packet: float
    staged_row: float
    group: float
    direct_term: float
    groups_per_unit: int
    """Work-groups that keep a compute unit busy while they wait for memory."""


COSTS = {
    "cpu": Costs(
        multiply_add=0.5,
        shifted_multiply_add=0.8,
        local_load=1.2,
        staged_packet=3,
        staged_row=20,
        group=400,
        direct_term=20,
        groups_per_unit=1,
    ),
    "gpu": Costs(
        multiply_add=1,
        shifted_multiply_add=1,
        local_load=3,
        staged_packet=6,
        staged_row=0,
        group=200,
        direct_term=500,
        groups_per_unit=4,
    ),
}


def tiled_cost(
    hardware: Hardware, schedule: Schedule, outputs: Index, packed_in: bool, packed_out: bool
) -> float:
    """`packed_in` and `packed_out` say whether source and target move in whole packets."""
    tiling, tiles, passes = schedule[:3]
    costs, lanes, rows = COSTS[hardware.family], tiling.lanes, tiling.rows
    taps, spacing = passes.taps, passes.spacing
    pass_count, tile_count = math.prod(passes.phases) * math.prod(passes.chunks), math.prod(tiles)

    z, y, x = tiling.items
    grain = (1, 1, y * rows * x * lanes) if tiling.folded else (z, y * rows, x * lanes)
    blocks = math.prod(outputs[:-3]) * math.prod(map(ceil_div, outputs[-3:], grain))
    loads = schedule.column_count * rows + math.prod(taps)
    summing = max(math.prod(taps) * rows * costs.multiply_add, loads * costs.local_load)

    if tiling.streamed:
        work = blocks * taps[-1] * rows * costs.shifted_multiply_add + 3 * tile_count * costs.group
        return work / min(tile_count, hardware.compute_units)

    extent = [n / t + (k - 1) * s for n, t, k, s in zip(outputs, tiles, taps, spacing, strict=True)]
    packets = extent[-1] / (lanes if packed_in and extent[-1] >= lanes else 1)
    warp = min(32, tiling.group_size)
    packets = ceil_div(math.ceil(packets), warp) * warp
    # Scattered elements waste most of each cache line.
    row = packets * costs.staged_packet * (1 if packed_in or lanes > 1 else 3) + costs.staged_row
    staging = math.prod(extent[:-1]) * row / tiling.group_size
    writing = 0 if packed_out and outputs[-1] >= lanes else math.prod(outputs) / tiling.group_size

    work = pass_count * (blocks * summing + tile_count * (staging + costs.group)) + 4 * writing
    return work / min(tile_count, hardware.compute_units * group_size(hardware) / tiling.group_size)


def direct_cost(hardware: Hardware, outputs: int, terms: int) -> float:
    costs, items = COSTS[hardware.family], group_size(hardware)
    busy = min(outputs * direct_team(hardware, outputs, terms), resident_items(hardware))
    return outputs * (terms + 4) * costs.direct_term / max(busy, min(items, terms))


def resident_items(hardware: Hardware) -> int:
    return hardware.compute_units * COSTS[hardware.family].groups_per_unit * group_size(hardware)


def direct_team(hardware: Hardware, outputs: int, line: int) -> int:
    """Work-items for each output: more than one when outputs alone cannot fill the device."""
    useful = max(1, min(resident_items(hardware) // outputs, line // 8, group_size(hardware)))
    return power_below(useful)
