"""The tiles that each box kernel could take, and their local memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Local
from syclten._core.views import ceil_div
from syclten._ops.tuning import even_part
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.boxes import specs, tuning
from syclten._ops.window.boxes.specs import Lines, Schedule, segment_lanes
from syclten._ops.window.joins import can_extend_rows, row_margin
from syclten._ops.window.specs import RowBuffer
from syclten._ops.window.tuning import local_budget

BANKS, CACHE_LINE = 32, 64


class Tile(NamedTuple):
    kernel: str
    height: int
    width: int
    workspace: tuple[Any, ...]
    """The kernel's next arguments. If it sweeps along x, they begin with its `Lines`."""


@dataclass(frozen=True)
class Tiler:
    hardware: Hardware
    schedule: Schedule
    arranged: Arrangement
    has_gap: bool = False

    def down(self) -> Iterator[Tile]:
        lanes, items, block = self.schedule.lanes, self.schedule.items, self.schedule.block
        taps = self.arranged.window.taps[-2]
        height, width = tuning.tile_down(self.hardware, self.schedule, self._itemsize, taps)
        height, width = block if self.has_gap else height, self._even_width(width, lanes * items)
        yield Tile(specs.DOWN, height, width, (Local(8 * (height + taps)),))

    def along(self) -> Iterator[Tile]:
        taps = self.arranged.window.taps[-1]
        for height, pieces, length in self._cuts():
            width = pieces * length
            tail = width - length + taps if self.has_gap else 0
            line = length + (taps if self.has_gap else self._halo)
            lines = self._lines(pieces, length, line, width + (tail or self._halo))
            rows = Local(height * lines.pitch * self._itemsize)
            yield Tile(specs.ALONG, height, width, (lines._replace(tail=tail), rows))

    def joined(self) -> Iterator[Tile]:
        lanes, size = self.schedule.lanes, self._itemsize
        margin = row_margin(self.arranged, lanes)
        for height in tuning.joined_heights(self.hardware, lanes):
            rows = Local(8 * (height + self.arranged.window.taps[-2]))
            room = (local_budget(self.hardware) - rows.nbytes) // ((height + lanes) * size)
            width = self._even_width(room - 2 * margin - 2 * self._slack, lanes)
            if width and can_extend_rows(self.arranged, lanes, width):
                lines = self._lines(1, width, width + self._halo, width + 2 * margin)
                buffer = RowBuffer(height, margin, Local(height * lines.pitch * size), rows)
                yield Tile(specs.JOINED, height, width, (lines, buffer))

    def _cuts(self) -> list[tuple[int, int, int]]:
        """Each is a tile's height, the pieces in a row, and their length."""
        lanes, items, block = self.schedule.lanes, self.schedule.items, self.schedule.block
        window = self.arranged.window
        step, packet_bytes = window.dilation[-1], lanes * self._itemsize
        if items > 1:
            most = items // step
            counts = (most >> shift for shift in range(most.bit_length()))
            return [(min(most // n, window.outputs[-2]), n, block * step) for n in counts]
        if self.has_gap:
            return [(lanes, 1, block), (1, lanes, block)]
        grain = math.lcm(step, segment_lanes(self.arranged.operands.working, lanes))
        room = local_budget(self.hardware) // (2 * packet_bytes) - self._halo - 2 * self._slack
        piece = min(room, max(2 * self._halo, tuning.CPU_PIECE_BYTES // packet_bytes))
        by_rows = lanes, 1, self._even_width(room, grain)
        by_pieces = 1, lanes, self._even_width(piece * lanes, grain * lanes) // lanes
        return [cut for cut in (by_rows, by_pieces) if cut[-1]]

    def _lines(self, pieces: int, length: int, line: int, row: int) -> Lines:
        """`line` and `row` count all the values that one of them reads."""
        pitch, size = row + self._slack, self._itemsize
        if self.schedule.items > 1:
            pitch += (pieces * length - pitch) % BANKS  # as if one row ran on into the next
            return Lines(pieces, length, pitch, Local(0))
        pitch += (CACHE_LINE // size - pitch) % (2 * CACHE_LINE // size)  # an odd number of them
        return Lines(
            pieces, length, pitch, Local((line + self._slack) * self.schedule.lanes * size)
        )

    def _even_width(self, most: int, grain: int) -> int:
        """Of about equal tiles that cover a row, or 0 if not one `grain` fits."""
        grains, room = ceil_div(self.arranged.window.outputs[-1], grain), most // grain
        return grain * even_part(grains, room) if room > 0 else 0

    @property
    def _itemsize(self) -> int:
        return self.arranged.operands.working.itemsize

    @property
    def _halo(self) -> int:
        return (self.arranged.window.taps[-1] - 1) * self.arranged.window.dilation[-1]

    @property
    def _slack(self) -> int:
        """Elements past a row's end, which a ragged segment or a sweep's spare value may touch."""
        return 2 * self.schedule.lanes + 2 * self.arranged.window.dilation[-1]
