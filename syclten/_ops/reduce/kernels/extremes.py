"""The first of the best values, and its position. As in NumPy, a NaN is better than any number."""

import functools

import numpy as np

from syclten._core.dtypes import members_of
from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    convert,
    device_func,
    lane_numbers,
    members,
    record,
    splat,
    unrolled,
    where,
)
from syclten._device.language.lanes import maximum_of_lanes, minimum_of_lanes, one_of_lanes
from syclten._ops.lines.specs import Algebra


class _Best:
    def __init__(self, is_no_better: np.ufunc, best_of_lanes: Kernel, algebra: Algebra) -> None:
        self.values, self.positions = members_of(algebra.dtype)
        self.best_of_lanes = best_of_lanes
        self.beats = device_func(lambda new, best: ~(is_no_better(new, best) | np.isnan(best)))

    def combiner(self, lanes: int) -> Kernel:
        beats = self.beats

        @device_func
        def combine(one: Packet, other: Packet) -> Packet:
            (a, a_at), (b, b_at) = members(one), members(other)
            return where(beats(b, a) | (~beats(a, b) & (b_at < a_at)), other, one)

        return combine

    def summariser(self, lanes: int, count: int, along: bool) -> Kernel:
        """Positions are evenly spaced, so a tile needs only two of them."""
        # Turns are as wide as the values, so that one mask selects both.
        width = np.zeros((), self.values).real.itemsize
        turns, places = PacketType(f"i{width}", lanes), PacketType(f"i{max(2, width)}", lanes)
        packet, position = PacketType(self.values, lanes), PacketType(self.positions)
        beats, best_of_lanes = self.beats, self.best_of_lanes

        @device_func
        def best_of_turns(tile: Memory, present: Memory) -> tuple[Packet, Packet]:
            best, turn = members(tile[0])[0], splat(turns, 0)
            for k in unrolled(count - 1):
                value = members(tile[k + 1])[0]
                wins = beats(value, best) & present[k + 1]
                best, turn = where(wins, value, best), where(wins, splat(turns, k + 1), turn)
            return best, turn

        @device_func
        def in_each_lane(tile: Memory, present: Memory) -> Packet:
            (best, turn), first = best_of_turns(tile, present), members(tile[0])[1]
            step = members(tile[min(1, count - 1)])[1] - first
            return record(best, first + convert(position, turn) * step)

        @device_func
        def in_all_lanes(tile: Memory, present: Memory) -> Packet:
            (best, turn), at = best_of_turns(tile, present), members(tile[0])[1]
            top = best_of_lanes(where(present[0], best, one_of_lanes(best, present[0])))
            is_top = present[0] & ~beats(splat(packet, top), best)
            place = convert(places, turn) * lanes + lane_numbers(places)
            place = minimum_of_lanes(where(is_top, place, splat(places, count * lanes)))
            return record(top, at[0] + convert(position, place) * (at[1] - at[0]))

        return in_all_lanes if along else in_each_lane


minimum = functools.partial(_Best, np.greater_equal, minimum_of_lanes)
maximum = functools.partial(_Best, np.less_equal, maximum_of_lanes)
