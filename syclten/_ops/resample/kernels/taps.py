"""From a coordinate along one axis to its taps: where they lie, and their weights."""

import numpy as np

from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    convert,
    device_func,
    fma,
    greater,
    lesser,
    rolled,
    splat,
    unrolled,
    where,
)
from syclten._device.language.lanes import in_every_lane
from syclten._ops.resample.specs import (
    CLAMPED,
    KEPT,
    LOST,
    MIRRORED,
    WRAPPED,
    InterpolationSpec,
    Line,
)

BEYOND = 4  # elements past an end, from where no spline reaches back


def _folder(real: PacketType) -> Kernel:
    @device_func
    def fold(at: Packet, line: Line) -> Packet:
        """NaN for a coordinate that has no value. A tie then goes to the same side as SciPy's."""
        kind, gap, last = line.folding.kind, line.folding.gap, splat(real, line.length - 1)
        if kind == LOST:
            return where((at >= 0) & (at <= last), at, splat(real, np.nan))
        if kind == CLAMPED:
            return lesser(last, greater(splat(real, 0), at))
        if kind != KEPT:
            period, is_low = splat(real, line.folding.period), at < 0
            lag = splat(real, gap if kind == WRAPPED else 0)
            laps = period * np.trunc(where(is_low, -lag - at, at) / period)
            low, high = at + (laps + period), at - laps
            if kind == MIRRORED:
                low = at + laps
                low = where(low <= -last - gap, low + period, -low - gap)
                high = where(high >= last + 1, period - high - gap, high)
            return where(is_low, low, where(at > last, high, at))
        return at

    return fold


def _weigher(weight: PacketType, order: int) -> Kernel:
    @device_func
    def weigh(t: Packet, weights: Memory, first: int) -> None:
        """By de Boor's recurrence. Two weights sum to exactly 1, which keeps a plateau's value."""
        weights[first] = 1 - t
        weights[first + 1] = 1 - weights[first] if order == 1 else t
        for turn in unrolled(order - 1):
            degree, risen = turn + 2, splat(weight, 0)
            for j in unrolled(order):
                if j < degree:
                    share = weights[first + j] * (1 / splat(weight, degree))
                    weights[first + j] = fma(j + 1 - t, share, risen)
                    risen = (t + (degree - 1 - j)) * share
            weights[first + degree] = risen

    return weigh


def splitter(spec: InterpolationSpec) -> Kernel:
    order, has_weights = spec.order, spec.order > 0
    place, weight = PacketType(spec.offset, spec.spread), PacketType(spec.working, spec.spread)
    weigh = _weigher(weight, order)

    @device_func
    def split(at: Packet, weights: Memory, first: int) -> Packet:
        """A coordinate's first tap. The weights go in the registers from `first` on."""
        at = at if order % 2 else at + 0.5
        whole = np.floor(at)
        if has_weights:
            weigh(convert(weight, at - whole), weights, first)
        return convert(place, whole) - order // 2

    return split


def tap_finder(spec: InterpolationSpec) -> Kernel:
    order, taps, fills_taps = spec.order, spec.order + 1, spec.fills_taps
    real, place = PacketType(spec.coordinate, spec.spread), PacketType(spec.offset, spec.spread)
    flags, fold, split = PacketType(bool, spec.spread), _folder(real), splitter(spec)
    reach = (order + 1) / 2

    @device_func
    def find_taps(
        at: Packet, line: Line, first: int, offsets: Memory, weights: Memory, absent: Memory
    ) -> Packet:
        """Fills the registers from `first` on, and returns whether there is a value at all."""
        low, high = line.first, line.first + line.held - 1
        at, has_value = at + line.pad, splat(flags, 1)
        is_inner = in_every_lane(
            (at >= splat(real, low) + reach) & (at < splat(real, high) - reach)
        )
        if not is_inner:
            at = fold(at, line)
            has_value = at == at
            at = lesser(greater(at, splat(real, -BEYOND)), splat(real, line.length + BEYOND))
        start = split(at, weights, first)
        if is_inner:
            for j in unrolled(taps):
                offsets[first + j] = (start - low) * line.stride + splat(place, j * line.stride)
                absent[first + j] = splat(flags, 0)
            return has_value
        for j in unrolled(taps):
            tap, last = start + j, splat(place, line.length - 1)
            if fills_taps:
                absent[first + j] = (tap < 0) | (tap > last)
            for _ in rolled(line.bounce.times):
                bounced = tap * line.bounce.slope
                tap = where(
                    tap > last,
                    bounced + line.bounce.high,
                    where(tap < splat(place, 0), bounced + line.bounce.low, tap),
                )
            tap = lesser(greater(tap, splat(place, low)), splat(place, high))
            offsets[first + j] = (tap - low) * line.stride
        return has_value

    return find_taps
