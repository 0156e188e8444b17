"""What each kernel should cost, in rough cycles of the busiest work-item."""

import math
from collections.abc import Sequence

from syclten._core.access import ArraySpec
from syclten._core.hardware import Hardware
from syclten._core.launches import Launch
from syclten._core.views import Source, ceil_div
from syclten._ops.tuning import group_size, power_below
from syclten._ops.window import tuning
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Body
from syclten._ops.window.fitting import Fit
from syclten._ops.window.specs import Tiling


def of_launch(hardware: Hardware, launch: Launch, each: float) -> float:
    """From the cycles of `each` work-item."""
    at_once = min(launch.groups, hardware.compute_units * group_size(hardware) / launch.items)
    return launch.groups * (each + tuning.costs(hardware).group) / at_once


def tiled(hardware: Hardware, body: Body, arranged: Arrangement, fit: Fit) -> float:
    tiling, tiles, rounds = fit[:3]
    costs, lanes, rows = tuning.costs(hardware), tiling.lanes, tiling.rows
    operands, outputs = arranged.operands, arranged.window.outputs
    taps, spacing, tile_count = rounds.taps, rounds.spacing, math.prod(tiles)
    round_count = math.prod(rounds.lattices) * math.prod(rounds.per_lattice)

    z, y, x = tiling.items
    grain = (1, 1, y * rows * x * lanes) if tiling.one_line else (z, y * rows, x * lanes)
    blocks = math.prod(outputs[:-3]) * math.prod(map(ceil_div, outputs[-3:], grain))
    arithmetic = rows * body.cycles(hardware, math.prod(taps))
    if tiling.streamed:
        work = blocks * (arithmetic + taps[-1] * rows * costs.shift) + 3 * tile_count * costs.group
        return work / min(tile_count, hardware.compute_units)
    block = max(arithmetic, (fit.column_count * rows + math.prod(taps)) * costs.local_load)
    registers = tuning.registers(hardware, tiling, operands.working)
    block *= registers

    packed_in = operands.source.contiguous and arranged.window.stride[-1] == 1
    extent = [n / t + (k - 1) * s for n, t, k, s in zip(outputs, tiles, taps, spacing, strict=True)]
    packets = extent[-1] / (lanes / registers if packed_in and extent[-1] >= lanes else 1)
    warp = min(32, tiling.group_size)
    packets = ceil_div(math.ceil(packets), warp) * warp
    # Scattered elements waste most of each cache line.
    row = packets * costs.staged_packet * (1 if packed_in or lanes > 1 else 3) + costs.staged_row
    staging = math.prod(extent[:-1]) * row / tiling.group_size
    packed_out = operands.target.contiguous and outputs[-1] >= lanes
    writing = 0 if packed_out else math.prod(outputs) / tiling.group_size

    work = round_count * (blocks * block + tile_count * (staging + costs.group)) + 4 * writing
    return work / min(tile_count, hardware.compute_units * group_size(hardware) / tiling.group_size)


def direct(hardware: Hardware, body: Body, outputs: int, terms: int) -> float:
    costs, items = tuning.costs(hardware), group_size(hardware)
    busy = min(outputs * team_size(hardware, outputs, terms), tuning.resident_items(hardware))
    each = terms * costs.direct_tap + body.cycles(hardware, terms) + costs.direct_output
    return outputs * each / max(busy, min(items, terms))


def team_size(hardware: Hardware, outputs: int, line: int) -> int:
    """Work-items for each output: more than one when outputs alone cannot fill the device."""
    spare = tuning.resident_items(hardware) // outputs
    return power_below(max(1, min(spare, line // 8, group_size(hardware))))


def joined(
    hardware: Hardware, bodies: Sequence[Body], arranged: Arrangement, tiling: Tiling
) -> float:
    """1-D passes along the last axes in one launch, which read each element about once."""
    costs, window = tuning.costs(hardware), arranged.window
    registers = tuning.registers(hardware, tiling, arranged.operands.working)
    each = costs.staged_packet + registers * sum(
        max(body.cycles(hardware, taps), (1 + taps / tiling.rows) * costs.local_load)
        for body, taps in zip(bodies, window.taps[-len(bodies) :], strict=True)
    )
    each *= 1 + window.taps[-2] * costs.joined_row
    source = arranged.operands.source
    if tiling.lanes > 1 and isinstance(source, ArraySpec) and source.step is None:
        each *= 2.5  # every tap of a column gathers its packet
    packets = math.prod(window.outputs) / tiling.lanes
    return packets * each / (hardware.compute_units * group_size(hardware))


def handing_on(hardware: Hardware, temporary: Source) -> float:
    """Of one more launch, and of the trip through memory that feeds it."""
    costs, nbytes = tuning.costs(hardware), temporary.size * temporary.dtype.itemsize
    return costs.launch + nbytes * costs.handed_byte / hardware.compute_units
