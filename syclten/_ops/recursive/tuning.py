"""When the lines of a recursive filter are cut into pieces, on each family of devices."""

from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div
from syclten._ops.tuning import power_below

SHORTEST_PIECE, LONGEST_PIECE, FORCED_PIECE = 64, 4096, 32
SHORTEST_SPLIT = {"cpu": 2048, "gpu": 512}  # samples, which repay the further launches
BUNDLES_PER_UNIT = {"cpu": 4, "gpu": 16}
SPLIT_COST = 1.8  # as each piece is swept twice
FEWEST_IN_LANES = 3


def piece_length(hardware: Hardware, width: int, lines: int, length: int, states: int) -> int:
    """A power of two, or 0 if whole lines are faster. A bundle has `width` of them."""
    if hardware.forced:
        return FORCED_PIECE if length > 2 * FORCED_PIECE and lines < width else 0
    units = hardware.compute_units * (8 if hardware.family == "gpu" else 1)
    whole, split = ceil_div(ceil_div(lines, width), units), SPLIT_COST * lines / width / units
    if whole <= split or length < max(SHORTEST_SPLIT[hardware.family], 4 * states**2):
        return 0
    strands = width * hardware.compute_units * BUNDLES_PER_UNIT[hardware.family]
    wanted = max(SHORTEST_PIECE, 8 * states, min(lines * length // strands, LONGEST_PIECE))
    return power_below(wanted)


def is_lone(lines: int, length: int) -> bool:
    """Whether spare lanes would waste more time than another kernel is worth."""
    return lines < FEWEST_IN_LANES and length > SHORTEST_SPLIT["cpu"]


def run_doublings(hardware: Hardware) -> int:
    """A work-item carries the states past 2 to this power of pieces."""
    return 2 if hardware.forced else 8 if hardware.family == "cpu" else 3
