"""Where the outputs lie in the source, and what lies past its ends."""

import bisect
import math
from typing import Any, NamedTuple

import numpy as np

from syclten._core.boundaries import CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP
from syclten._core.views import Shape
from syclten._ops.resample.specs import KEPT, MIRRORED, WRAPPED, Bounce, Folding

SHORT = 8  # an axis from which a tap may bounce more than once


class Edges(NamedTuple):
    kind: int
    gap: int
    """Both as in `Folding`."""
    taps: int
    """The boundary for the taps that still lie past an end."""

    def folding(self, length: int) -> Folding:
        if self.kind not in (WRAPPED, MIRRORED):
            return Folding(self.kind, 0, 0)
        period = (length - 1 + self.gap) * (2 if self.kind == MIRRORED else 1)
        return Folding(self.kind if length > 1 else KEPT, period, self.gap)

    def bounce(self, length: int) -> Bounce:
        slope, low, high = {
            REFLECT: (-1, 0, 2 * length - 2),
            SYMMETRIC: (-1, -1, 2 * length - 1),
            WRAP: (1, length, -length),
        }.get(self.taps, (0, 0, 0))
        is_clamped = length == 1 or self.taps in (CONSTANT, EDGE)
        return Bounce(slope, low, high, 0 if is_clamped else 1 if length > SHORT else SHORT)

    def reached(self, low: float, high: float, length: int, order: int) -> range:
        """All that the taps of coordinates from `low` to `high` may read."""
        _, period, gap = folding = self.folding(length)
        margin = order // 2 + 2
        if not (abs(low) + abs(high) < 2**52 and high - low < 2 * length):
            return range(length)
        places: Any = np.arange(math.floor(low) - margin, math.ceil(high) + margin + 1)
        if folding.kind in (WRAPPED, MIRRORED):
            places = np.where((places >= 0) & (places < length), places, places % period)
            places = np.where(places < length, places, period - gap - places)
        first, last = (min(max(0, int(x)), length - 1) for x in (places.min(), places.max()))
        return range(max(0, first - margin), min(length, last + margin + 1))


class Stretch(NamedTuple):
    """Along one axis, output `i` lies at `offset + (i + lead) * step`."""

    axis: int
    step: float
    lead: float = 0
    offset: float = 0

    def at(self, i: int) -> float:
        return self.offset + (i + self.lead) * self.step

    def within(self, outputs: range, length: int) -> range:
        """Those that lie from the first element to the last."""
        if not math.isfinite(self.at(outputs.start) + self.at(outputs.stop)):
            return outputs[:0]
        sign = -1 if self.step < 0 else 1
        low, high = sorted((0.0, sign * (length - 1)))
        start = bisect.bisect_left(outputs, low, key=lambda i: sign * self.at(i))
        return outputs[start : bisect.bisect_right(outputs, high, key=lambda i: sign * self.at(i))]


class Warp(NamedTuple):
    """Along `axes` of the source, the outputs lie at `offset + matrix @ (index[terms] + lead)`.

    The other axes of both are batch axes, which correspond in their order.
    """

    axes: Shape
    terms: Shape
    matrix: tuple[tuple[float, ...], ...]
    offset: tuple[float, ...]
    lead: float = 0

    @classmethod
    def of(cls, stretch: Stretch) -> "Warp":
        axis, step, lead, offset = stretch
        return cls((axis,), (axis,), ((step,),), (offset,), lead)

    def in_order(self, order: Shape) -> "Warp":
        """The same, with its axes in this order."""
        rows = sorted(
            zip(self.axes, self.matrix, self.offset, strict=True),
            key=lambda row: order.index(row[0]),
        )
        axes, matrix, offset = zip(*rows, strict=True)
        return self._replace(axes=axes, matrix=matrix, offset=offset)

    def bounds(self, outputs: tuple[range, ...]) -> list[tuple[float, float]]:
        """The least and the greatest coordinate of these outputs, along each of the axes."""
        ends = np.array([[outputs[term][0], outputs[term][-1]] for term in self.terms]) + self.lead
        with np.errstate(all="ignore"):
            reaches = np.array(self.matrix)[..., None] * ends
            low, high = (pick(reaches, 2).sum(1) + self.offset for pick in (np.min, np.max))
        return list(zip(low.tolist(), high.tolist(), strict=True))
