"""The first of the best values, and its position. As in NumPy, a NaN is better than any number."""

import functools

import numpy as np

from syclten._core.dtypes import members_of
from syclten._device.language import (
    Memory,
    Packet,
    PacketType,
    convert,
    device_func,
    members,
    record,
    splat,
    unrolled,
    where,
)
from syclten._ops.lines.kernels.algebras import Summariser
from syclten._ops.lines.specs import Algebra


def _extreme(is_no_better: np.ufunc, algebra: Algebra, lanes: int, count: int) -> Summariser:
    values, positions = members_of(algebra.dtype)
    # Turns are as wide as the values, so that one mask selects both.
    turns = PacketType(f"u{np.zeros((), values).real.itemsize}", lanes)
    position, has_others = PacketType(positions, lanes), count > 1

    @device_func
    def beats(challenger: Packet, best: Packet) -> Packet:
        return ~(is_no_better(challenger, best) | np.isnan(best))

    @device_func
    def combine(one: Packet, other: Packet) -> Packet:
        (a, a_at), (b, b_at) = members(one), members(other)
        return where(beats(b, a) | (~beats(a, b) & (b_at < a_at)), other, one)

    @device_func
    def summarise(tile: Memory, present: Memory) -> Packet:
        (best, first), turn = members(tile[0]), splat(turns, 0)
        if not has_others:
            return tile[0]
        for k in unrolled(count - 1):
            value = members(tile[k + 1])[0]
            wins = beats(value, best) & present[k + 1]
            best, turn = where(wins, value, best), where(wins, splat(turns, k + 1), turn)
        # Positions are evenly spaced, so only the first two are ever computed.
        return record(best, first + convert(position, turn) * (members(tile[1])[1] - first))

    return Summariser(combine, summarise)


minimum = functools.partial(_extreme, np.greater_equal)
maximum = functools.partial(_extreme, np.less_equal)
