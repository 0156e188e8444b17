"""How thick the slabs are in which a chain of passes crosses an array."""

from typing import NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div


class Slabbing(NamedTuple):
    nbytes: int
    """What one pass hands to the next."""
    grain: int
    """A multiple of the tiles' heights."""


# A CPU pays to fault in a temporary's pages, and keeps one of this size in its cache. On a GPU
# slabs that fit the cache were slower than whole passes, so they only bound the memory.
SLABBINGS = {"cpu": Slabbing(16 << 20, grain=24), "gpu": Slabbing(1 << 30, grain=64)}

# Each slab is planned and launched by itself.
MOST_SLABS = 32


def slab_edges(hardware: Hardware, length: int, nbytes: int, halo: int) -> list[int]:
    """Cuts an axis of an array of `nbytes`. No slab is thinner than the `halo` that it rereads."""
    wanted, grain = SLABBINGS[hardware.family]
    thickness = max(halo, ceil_div(length, min(MOST_SLABS, ceil_div(nbytes, wanted))))
    thickness += -thickness % grain
    return [0, *range(thickness, length - thickness // 2, thickness), length]
