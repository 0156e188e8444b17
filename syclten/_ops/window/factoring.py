"""A wide 1-D window as a chain of short ones, for a body that may see a value twice.

The maximum of 100 taps is the maximum of 10 maxima of 10 taps, which lie 10 apart. So the cost
grows only with the logarithm of the width.
"""

import math
from collections.abc import Iterator, Sequence

from syclten._core.boundaries import CONSTANT
from syclten._core.hardware import Hardware
from syclten._core.planning import PlanBuilder
from syclten._core.views import Source, memory_order
from syclten._ops.window import costs, tuning
from syclten._ops.window.axes import Sliding, arrangements
from syclten._ops.window.bodies import Body
from syclten._ops.window.choice import NOTHING, Candidate, cheapest
from syclten._ops.window.planning import candidates

Link = tuple[int, int]
"""The taps of one short window, and their dilation."""


def factored_candidates(
    hardware: Hardware, body: Body, source: Source, target: Source, sliding: Sliding
) -> Iterator[Candidate]:
    """The chains of each length. There are none for a window that is short, or not a line."""
    long_axes = [axis for axis in range(len(source.shape)) if sliding.taps_along(axis) > 1]
    if len(long_axes) != 1:
        return
    (axis,) = long_axes
    slide, length, outputs = sliding.slides[axis], source.shape[axis], target.shape[axis]
    # Every boundary repeats within twice the length, so further taps see nothing new.
    first = max(slide.origin, -2 * length - outputs)
    width = min(slide.origin + sliding.taps_along(axis), 3 * length) - first

    def chained(links: Sequence[Link]) -> Candidate:
        work, values, step, reach = NOTHING, source, slide._replace(origin=first), width - 1
        for taps, dilation in links:
            reach -= (taps - 1) * dilation
            shape = (*target.shape[:axis], outputs + reach, *target.shape[axis + 1 :])
            result, dtype = target, sliding.result
            if reach:
                dtype = sliding.working
                result = PlanBuilder().scratch(shape, memory_order(source), dtype)
                work = work.then(Candidate(costs.handing_on(hardware, result), ()))
            step = step._replace(dimension=0, dilation=dilation)
            slides = (*sliding.slides[:axis], step, *sliding.slides[axis + 1 :])
            link = sliding._replace(shape=(taps,), slides=slides, result=dtype)
            ways = candidates(hardware, body, (), arrangements(values, result, link))
            work, values = work.then(cheapest(ways)), result
            step = step._replace(origin=0, boundary=CONSTANT)
        return work

    fewest = 2 if width == sliding.taps_along(axis) else 1
    most = max(1, int(math.log(width, tuning.FEWEST_LINK_TAPS)))
    yield from (chained(_links(width, count)) for count in range(fewest, most + 1))


def _links(width: int, count: int) -> list[Link]:
    """Of about equal taps. Where the width does not divide, the last window's taps overlap."""
    if count == 1:
        return [(width, 1)]
    taps = round(width ** (1 / count))
    dilation = width // taps
    return [*_links(width - (taps - 1) * dilation, count - 1), (taps, dilation)]
