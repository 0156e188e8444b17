"""How a change of rate is shared out, on each family of devices."""

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div
from syclten._ops.polyphase.specs import Bank, Spans

FEWEST_STRANDS = 4
FEWEST_TERMS = 2**14  # that repay a second kernel
SHORTEST_PIECE, LONGEST_PIECE = 32, 4096
TILE_OUTPUTS, TILE_SAMPLES, SPAN_TILES = 256, 1024, 8
DIRECT_RESIDENT = 6


def direct_turns(hardware: Hardware) -> int:
    """Outputs for each work-item."""
    return 512 if hardware.family == "cpu" else 1


def repays_tuned_kernel(hardware: Hardware, terms: int) -> bool:
    return terms >= (1 if hardware.forced else FEWEST_TERMS)


def takes_strands(hardware: Hardware, strands: int) -> bool:
    """A GPU's cache does what a CPU's tiles do."""
    return hardware.family == "cpu" and strands >= FEWEST_STRANDS


def piece_periods(width: int, lines: int, outputs: int, period: int) -> int:
    """Of the pieces into which lines are cut, or 0 if they fill the lanes as they are."""
    if -lines % width <= lines // 4:
        return 0
    wanted = min(max(SHORTEST_PIECE, lines * outputs // (4 * width)), LONGEST_PIECE)
    return ceil_div(wanted, period)


def spans(hardware: Hardware, width: int, dtype: DType, bank: Bank, outputs: int) -> Spans:
    room = hardware.local_bytes // (width * dtype.itemsize) - 128
    most = min(TILE_OUTPUTS, room // 4)
    samples = min(TILE_SAMPLES, room - most, bank.depth + 1 + most * bank.down // bank.up)
    samples += -samples % 8
    return Spans(outputs, ceil_div(outputs, SPAN_TILES * most), SPAN_TILES * most, most, samples)
