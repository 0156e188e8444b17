"""The ways of running a box along one axis, or two of them in one launch."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local
from syclten._core.views import ceil_div
from syclten._ops.tuning import cpu_lanes
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Box
from syclten._ops.window.boxes import specs, tuning
from syclten._ops.window.boxes.gaps import with_gap
from syclten._ops.window.boxes.specs import BoxSpec, Lines, Schedule, segment_lanes
from syclten._ops.window.choice import Candidate
from syclten._ops.window.fitting import local_bytes, tile_counts
from syclten._ops.window.planning import is_small
from syclten._ops.window.specs import RowBuffer
from syclten._ops.window.tuning import costs as window_costs
from syclten._ops.window.tuning import local_budget, resident_items


class _Tile(NamedTuple):
    kernel: str
    height: int
    width: int
    workspace: tuple[Any, ...]
    cycles: float
    """Of each work-item."""


def box_candidates(
    hardware: Hardware, boxes: Sequence[Box], arrangements: Sequence[Arrangement], has_rival: bool
) -> Iterator[Candidate]:
    """There is at least one for a single box, unless another body can take its place."""
    natural = arrangements[0]
    if has_rival and is_small(hardware, natural.target.size * sum(x.extent for x in natural.taps)):
        return
    for arranged in arrangements:
        fitter = _Fitter(hardware, boxes[-1], arranged)
        if len(boxes) == 1:
            yield from fitter.single()
        elif [axis.source for axis in arranged.taps[-2:]] == [0, 1] and len(boxes) == 2:
            yield from fitter.joined(boxes[0])


class _Fitter:
    def __init__(self, hardware: Hardware, box: Box, arranged: Arrangement) -> None:
        self.hardware, self.box, self.arranged = hardware, box, arranged
        self.dtype, self.costs = arranged.operands.working, tuning.costs(hardware)
        self.schedule: Schedule = tuning.schedule(hardware, self.dtype, box.spec.total)
        self.scatter = tuning.scatter(arranged.operands)
        self.registers = ceil_div(self.schedule.lanes, cpu_lanes(hardware, self.dtype))

    def single(self) -> Iterator[Candidate]:
        window, (lanes, items, block, _, _) = self.arranged.window, self.schedule
        axis, tiles = (-2, self._down) if window.taps[-2] > 1 else (-1, self._along)
        taps, own = window.taps[axis], self.box.arguments
        if (axis == -2 and window.outputs[-1] < lanes) or (items > 1 and taps < block):
            return
        yield from self._candidates(self.arranged, own, tiles(taps, has_gap=False), 0)
        if taps >= 2 * block and window.dilation[-1] == 1:
            launches, arranged, gap = with_gap(
                self.hardware, self.box, self.arranged, axis, self.schedule
            )
            fitted = tiles(arranged.window.taps[axis], has_gap=True)
            totalling = Candidate(self._totalling(len(launches)), tuple(launches))
            yield from map(totalling.then, self._candidates(arranged, own, fitted, gap))

    def joined(self, first: Box) -> Iterator[Candidate]:
        window, border, lanes = self.arranged.window, self.arranged.border, self.schedule.lanes
        (down, taps), step, before = window.taps[-2:], window.dilation[-1], -window.origin[-1]
        # Enough on both sides for every tap, and for every column that a boundary repeats.
        margin = max(before, (taps - 1) * step - before) + border.channels
        margin += -margin % lanes
        if (
            self.schedule.items > 1
            or first.spec != self.box.spec
            or margin + lanes > border.shape[-1]
        ):
            return
        for height in sorted({max(lanes, height) for height in tuning.CPU_JOINED_HEIGHTS}):
            rows = Local(8 * (height + down))
            room = (local_budget(self.hardware) - rows.nbytes) // (height + lanes)
            width = self._even_width(room // self.dtype.itemsize - 2 * margin - self._slack, lanes)
            if width:
                lines = self._lines(1, width, width + 2 * margin)
                values = Local(height * lines.pitch * self.dtype.itemsize)
                columns = min(width + 2 * margin, border.shape[-1]) / lanes
                cycles = columns * self._sweep(height, down, self.costs.read_down)
                cycles += height / lanes * self._lanes_along(width, taps)
                cycles *= self.scatter
                workspace = lines, RowBuffer(height, margin, values, rows)
                tile = _Tile(specs.JOINED, height, width, workspace, cycles)
                owns = first.arguments, self.box.arguments
                yield from self._candidates(self.arranged, owns, [tile])

    def _candidates(
        self, arranged: Arrangement, own: Any, tiles: Any, *gap: Any
    ) -> Iterator[Candidate]:
        hardware, items = self.hardware, self.schedule.items
        for kernel, height, width, workspace, cycles in tiles:
            if local_bytes(workspace) <= local_budget(hardware):
                counts = tile_counts(arranged.window, (height, width))
                shape, groups = Index((*[1] * (len(counts) - 2), height, width)), math.prod(counts)
                spec = BoxSpec(kernel, self.box.spec, arranged.operands, self.schedule, any(gap))
                arguments = (*arranged.arguments(own), counts, shape, *workspace, *gap)
                launch = Launch(spec, groups, items, arguments)
                yield Candidate(tuning.of_launch(hardware, launch, cycles), (launch,))

    def _down(self, taps: int, has_gap: bool) -> Iterator[_Tile]:
        (lanes, items, block, _, _), outputs = self.schedule, self.arranged.window.outputs
        height, width = tuning.tile_down(self.hardware, self.schedule, self.dtype, taps)
        height, width = block if has_gap else height, self._even_width(width, lanes * items)
        cycles = self._sweep(min(height, outputs[-2]), taps, self.costs.read_down * self.scatter)
        cycles *= width / (lanes * items)
        yield _Tile(specs.DOWN, height, width, (Local(8 * (height + taps)),), cycles)

    def _along(self, taps: int, has_gap: bool) -> Iterator[_Tile]:
        (lanes, items, block, _, _), window = self.schedule, self.arranged.window
        step, size = window.dilation[-1], self.dtype.itemsize
        halo, grain = (taps - 1) * step, math.lcm(step, segment_lanes(self.dtype, lanes))
        if items > 1:
            length, most = block * step, items // step
            shapes = [
                (min(most // pieces, window.outputs[-2]), pieces, length)
                for pieces in {max(1, most >> shift) for shift in range(8) if most}
            ]
        elif has_gap:
            shapes = [(lanes, 1, block), (1, lanes, block)]
        else:
            room = local_budget(self.hardware) // (2 * lanes * size) - halo - self._slack
            piece = min(room, max(2 * halo, tuning.CPU_PIECE_BYTES // (lanes * size)))
            shapes = [(lanes, 1, self._even_width(room, grain))]
            shapes += [(1, lanes, self._even_width(piece * lanes, grain * lanes) // lanes)]
        for height, pieces, length in shapes:
            width = pieces * length
            tail = width - length + taps if has_gap else 0
            lines = self._lines(pieces, length, width + (tail or halo), tail, height)
            staging = height * (width + (tail or halo)) / (lanes * items) * self.registers
            cycles = staging * self.costs.moved_along * self.scatter
            cycles += self._lanes_along(length // (step if items > 1 else 1), taps)
            if length:
                workspace = lines, Local(height * lines.pitch * size)
                yield _Tile(specs.ALONG, height, width, workspace, cycles)

    def _lines(self, pieces: int, length: int, row: int, tail: int = 0, height: int = 1) -> Lines:
        lanes, size = self.schedule.lanes, self.dtype.itemsize
        pitch = row + self._slack
        if self.schedule.items > 1:  # whose lines then lie in different banks
            pitch += (pieces * length - pitch) % 32
            return Lines(pieces, length, pitch, tail, Local(height * pitch * size))
        pitch += (64 // size - pitch) % (128 // size)  # an odd number of cache lines
        spare = Local((row - (pieces - 1) * length * (1 + bool(tail)) + self._slack) * lanes * size)
        return Lines(pieces, length, pitch, tail, spare)

    def _even_width(self, most: int, grain: int) -> int:
        """Of about equal tiles that cover a row, or 0 if not one `grain` fits."""
        grains, room = ceil_div(self.arranged.window.outputs[-1], grain), most // grain
        return grain * ceil_div(grains, ceil_div(grains, room)) if room > 0 else 0

    @property
    def _slack(self) -> int:
        """Elements past a row's end, which a ragged segment or a sweep's spare value may touch."""
        return self.schedule.lanes + 2 * self.arranged.window.dilation[-1]

    def _sweep(self, outputs: int, taps: int, read: float) -> float:
        blocks, step = ceil_div(outputs, min(taps, self.schedule.block)), self._step
        return self.registers * ((blocks * taps + outputs) * (step + read) + 2 * outputs * step)

    def _lanes_along(self, length: int, taps: int) -> float:
        step = self.arranged.window.dilation[-1] if self.schedule.items == 1 else 1
        moved = (2 * length + taps * step) * self.registers * self.costs.moved_along
        if self.schedule.items == 1:  # narrower elements take more rounds of shuffles
            moved *= max(1, math.log2(segment_lanes(self.dtype, self.schedule.lanes)) - 1)
        return moved + step * self._sweep(ceil_div(length, step), taps, self.costs.read_along)

    def _totalling(self, launches: int) -> float:
        each = self.arranged.source.size * (self._step + self.costs.read_down)
        each *= self.registers / self.schedule.lanes
        return each / resident_items(self.hardware) + launches * window_costs(self.hardware).launch

    @property
    def _step(self) -> float:
        return self.box.step_cycles(self.hardware)
