"""How a CPU shares out a volume that it filters along all three axes at once."""

import math

from syclten._core.hardware import Hardware
from syclten._core.launches import Local
from syclten._core.views import ceil_div
from syclten._ops.correlate.specs import BandedSeparableSpec, Stack, Window

# Each band reads its own halo, so slabs win if it is too flat or too narrow beside that.
MOST_READS_PER_ROW = 4
FEWEST_PACKETS = 5


def stack_for(
    hardware: Hardware, spec: BandedSeparableSpec, window: Window, nbytes: int
) -> Stack | None:
    """One that fits in `nbytes`, if that is worth while."""
    rows, lanes, itemsize = spec.tiling.rows, spec.tiling.lanes, spec.operands.working.itemsize
    *batch, planes, height, length = window.outputs
    slots, weights = rows + window.taps[-3] - 1, Local(window.taps[-3] * itemsize)
    packets = ((nbytes - weights.nbytes) // (slots * lanes * itemsize) - 1) // rows
    if packets < FEWEST_PACKETS or rows + window.taps[-2] - 1 > MOST_READS_PER_ROW * rows:
        return None
    strips = ceil_div(length, min(packets * lanes, spec.tiling.tile[2]))
    width = ceil_div(length, strips * lanes) * lanes

    groups = math.prod(batch) * ceil_div(height, rows) * strips
    depth = ceil_div(planes, ceil_div(2 * hardware.compute_units, groups))
    pitch = rows * width + lanes  # the spare packet spreads the slots over the cache's sets
    return Stack(depth, width, slots, pitch, weights, Local(slots * pitch * itemsize))
