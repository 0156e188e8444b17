"""Sums that are the same in any order: each run's goes into a long fixed-point number."""

from typing import Any

import numpy as np

from syclten._core.access import ArrayArguments
from syclten._device.access import writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    atomic_add,
    atomic_max,
    convert,
    device_func,
    divide,
    greater,
    integer,
    kernel,
    load,
    rolled,
    splat,
    uniform,
    viewed,
    where,
)
from syclten._ops.tally.kernels.runs import Body
from syclten._ops.tally.specs import (
    ANCHORED_BITS,
    COUNT,
    FALLS,
    LARGEST,
    LIMB_BITS,
    LIMBS,
    RISES,
    BodySpec,
    SumsSpec,
    Table,
)

INT64, LIMB = PacketType("i8"), 2**LIMB_BITS


def _format(real: PacketType) -> tuple[PacketType, int, int]:
    """Its bits as an integer, those of its fraction, and the bias of its exponent."""
    limits = np.finfo(real.element)
    return PacketType(f"i{real.element.itemsize}"), int(limits.nmant), int(limits.maxexp) - 1


def _scale_finder(real: PacketType) -> Kernel:
    _, fraction, bias = _format(real)

    @device_func
    def lowest_exponent(table: Table, row: int) -> int:
        if table.is_anchored:
            largest = integer(load(INT64, table.rows, row + LARGEST))
            return max(table.shift, (largest >> fraction) - bias - ANCHORED_BITS)
        return table.shift

    return lowest_exponent


def _terms(spec: BodySpec) -> tuple[Kernel, Kernel]:
    """A state is a total, and the slot's given value."""
    real, is_given = PacketType(spec.real), spec.is_given

    @device_func
    def begin(table: Table, run: Any) -> tuple[Packet, Packet]:
        return splat(real, 0), load(real, table.given, run[0]) if is_given else splat(real, 0)

    @device_func
    def term(value: Packet, centre: Packet) -> Packet:
        return np.square(convert(real, value) - centre) if is_given else convert(real, value)

    return begin, term


def peaking(spec: BodySpec, rank: int) -> Body:
    """The largest finite term, from which an anchored sum takes its scale."""
    (begin, term), (bits, _, _) = _terms(spec), _format(PacketType(spec.real))

    @device_func
    def include(state: Any, value: Packet, index: Index, table: Table, run: Any) -> Any:
        size = abs(term(value, state[1]))
        return where(np.isfinite(size), greater(size, state[0]), state[0]), state[1]

    @device_func
    def end(state: Any, first: Index, length: int, table: Table, run: Any) -> None:
        atomic_max(table.rows, run[1] + LARGEST, convert(INT64, viewed(bits, state[0])))

    return Body(begin, include, end)


def summing(spec: BodySpec, rank: int) -> Body:
    real, (begin, term) = PacketType(spec.real), _terms(spec)
    (bits, fraction, bias), lowest_exponent = _format(real), _scale_finder(real)

    @device_func
    def include(state: Any, value: Packet, index: Index, table: Table, run: Any) -> Any:
        return state[0] + term(value, state[1]), state[1]

    @device_func
    def add_limb(table: Table, at: int, part: int) -> None:
        if part:
            atomic_add(table.rows, at, splat(INT64, part))

    @device_func
    def end(state: Any, first: Index, length: int, table: Table, run: Any) -> None:
        total, row = state[0], run[1]
        atomic_add(table.rows, row + COUNT, splat(INT64, length))
        if not np.isfinite(total):  # a NaN goes both ways
            add_limb(table, row + RISES, integer(~(total < 0)))
            add_limb(table, row + FALLS, integer(~(total > 0)))
            return
        word, sign = integer(viewed(bits, abs(total))), -1 if total < 0 else 1
        exponent = max(1, word >> fraction)
        digits = word - (exponent - 1 << fraction)
        place = exponent - bias - fraction - lowest_exponent(table, row)
        digits, place = digits >> min(63, max(0, -place)), max(0, place)
        limb = divide(place, LIMB_BITS)
        room, at = (limb + 1) * LIMB_BITS - place, row + LIMBS + limb
        add_limb(table, at, sign * ((digits & (1 << room) - 1) << LIMB_BITS - room))
        add_limb(table, at + 1, sign * (digits >> room & LIMB - 1))
        add_limb(table, at + 2, sign * (digits >> room + LIMB_BITS))

    return Body(begin, include, end)


def conclusion(spec: SumsSpec) -> Kernel:
    real, items = PacketType(spec.real), spec.items
    (bits, fraction, bias), lowest_exponent = _format(real), _scale_finder(real)
    write = writer(spec.target, spec.real, 1)

    power = device_func(lambda n: viewed(real, splat(bits, min(n, bias) + bias << fraction)))

    @device_func
    def scaled(number: int, exponent: int) -> Packet:
        """In two steps, each of which is by a normal power of two."""
        return splat(real, number) * power(exponent >> 1) * power(exponent - (exponent >> 1))

    @kernel
    def round_sums(
        item: Item, table: Table, target: ArrayArguments, count: int, share: int
    ) -> None:
        first = (item.get_group().get_group_id(0) * items + item.get_local_id(0)) * share
        for slot in rolled(first, min(count, first + share)):
            row, total, carry = slot * table.width, splat(real, 0), 0
            lowest, limbs = lowest_exponent(table, row), table.width - LIMBS
            for n in rolled(limbs):
                limb = integer(load(INT64, table.rows, row + LIMBS + n)) + carry
                # To the nearest, so that limbs of opposite signs cannot cancel.
                carry = (limb + LIMB // 2) >> LIMB_BITS if n < limbs - 1 else 0
                if limb != carry * LIMB:
                    total += scaled(limb - carry * LIMB, lowest + n * LIMB_BITS)
            if load(INT64, table.rows, row + RISES):
                total = splat(real, np.inf)
            if load(INT64, table.rows, row + FALLS):
                total -= np.inf
            write(target, uniform(1, slot), total, 1)

    return round_sums
