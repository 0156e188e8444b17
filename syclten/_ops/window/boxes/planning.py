"""The ways of running a box along one axis, or two of them in one launch."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Box
from syclten._ops.window.boxes import costs, tuning
from syclten._ops.window.boxes.gaps import with_gap
from syclten._ops.window.boxes.specs import BoxSpec, Schedule
from syclten._ops.window.boxes.tiles import Tile, Tiler
from syclten._ops.window.choice import Candidate
from syclten._ops.window.costs import of_launch
from syclten._ops.window.fitting import local_bytes, tile_counts
from syclten._ops.window.planning import is_small
from syclten._ops.window.tuning import local_budget


def box_candidates(
    hardware: Hardware, boxes: Sequence[Box], arrangements: Sequence[Arrangement], has_rival: bool
) -> Iterator[Candidate]:
    """There is at least one for a box that is too wide to have a rival."""
    natural, box = arrangements[0], boxes[-1]
    if has_rival and is_small(hardware, natural.target.size * sum(x.extent for x in natural.taps)):
        return
    schedule = tuning.schedule(hardware, natural.operands.working, box.spec.total)
    for arranged in arrangements:
        in_order = [axis.source for axis in arranged.taps[-2:]] == [0, 1]
        if len(boxes) == 1:
            yield from _alone(hardware, box, schedule, arranged)
        elif len(boxes) == 2 and in_order and boxes[0].spec == box.spec:
            tiler, owns = Tiler(hardware, schedule, arranged), tuple(x.arguments for x in boxes)
            yield from _launches(tiler, box, owns, tiler.joined())


def _alone(
    hardware: Hardware, box: Box, schedule: Schedule, arranged: Arrangement
) -> Iterator[Candidate]:
    lanes, items, block = schedule.lanes, schedule.items, schedule.block
    window = arranged.window
    axis, tiles = (-2, Tiler.down) if window.taps[-2] > 1 else (-1, Tiler.along)
    if (axis == -2 and window.outputs[-1] < lanes) or (items > 1 and window.taps[axis] < block):
        return
    tiler = Tiler(hardware, schedule, arranged)
    yield from _launches(tiler, box, box.arguments, tiles(tiler), 0)
    if window.taps[axis] >= 2 * block and window.dilation[-1] == 1:
        launches, narrowed, gap = with_gap(hardware, box, arranged, axis, schedule)
        totals = Candidate(costs.totalled(hardware, box, arranged, len(launches)), tuple(launches))
        tiler = Tiler(hardware, schedule, narrowed, has_gap=True)
        yield from map(totals.then, _launches(tiler, box, box.arguments, tiles(tiler), gap))


def _launches(
    tiler: Tiler, box: Box, own: Any, tiles: Iterable[Tile], *more: Any
) -> Iterator[Candidate]:
    hardware, schedule, arranged = tiler.hardware, tiler.schedule, tiler.arranged
    for tile in tiles:
        if local_bytes(tile.workspace) <= local_budget(hardware):
            counts = tile_counts(arranged.window, (tile.height, tile.width))
            shape = Index((*[1] * (len(counts) - 2), tile.height, tile.width))
            spec = BoxSpec(tile.kernel, box.spec, arranged.operands, schedule, tiler.has_gap)
            arguments = (*arranged.arguments(own), counts, shape, *tile.workspace, *more)
            launch = Launch(spec, math.prod(counts), schedule.items, arguments)
            each = costs.swept(hardware, box, schedule, arranged, tile)
            yield Candidate(of_launch(hardware, launch, each), (launch,))
