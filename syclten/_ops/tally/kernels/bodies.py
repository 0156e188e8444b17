"""What a run adds to its label's row, for all but sums. Values are int64 keys, but for bins."""

from typing import Any

from syclten._device.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    atomic_add,
    atomic_min,
    convert,
    device_func,
    dot,
    greater,
    integer,
    lesser,
    load,
    moved,
    rolled,
    splat,
    store,
    unrolled,
)
from syclten._ops.tally.kernels.runs import Body
from syclten._ops.tally.specs import BodySpec, Table

INT64, UINT64, MOST = PacketType("i8"), PacketType("u8"), 2**63 - 1

_stateless = device_func(lambda table, run: 0)
_unchanged = device_func(lambda state, value, index, table, run: state)


@device_func
def _lower(table: Table, at: int, value: Packet) -> None:
    """A stale look can only cost an atomic that was not needed."""
    if value < load(INT64, table.rows, at):
        atomic_min(table.rows, at, value)


def extremes(spec: BodySpec, rank: int) -> Body:
    """The least, and the complement of the greatest, so that tables combine by their minimum."""

    @device_func
    def include(state: Any, key: Packet, index: Index, table: Table, run: Any) -> Any:
        return lesser(key, state[0]), greater(key, state[1])

    @device_func
    def end(state: Any, first: Index, length: int, table: Table, run: Any) -> None:
        _lower(table, run[1], state[0])
        _lower(table, run[1] + 1, ~state[1])

    return Body(
        device_func(lambda table, run: (splat(INT64, MOST), ~splat(INT64, MOST))), include, end
    )


def first_match(spec: BodySpec, rank: int) -> Body:
    """The first position of the key that is given for the slot."""

    @device_func
    def include(state: Any, key: Packet, index: Index, table: Table, run: Any) -> Any:
        wanted, found = state
        return wanted, dot(
            index + table.start, table.steps
        ) if key == wanted and found == MOST else found

    @device_func
    def end(state: Any, first: Index, length: int, table: Table, run: Any) -> None:
        _lower(table, run[1], splat(INT64, state[1]))

    return Body(
        device_func(lambda table, run: (load(INT64, table.given, run[0]), MOST)), include, end
    )


def bounds(spec: BodySpec, rank: int) -> Body:
    """For each axis, the first index and the complement of the last. A step names its column."""

    @device_func
    def end(state: int, first: Index, length: int, table: Table, run: Any) -> None:
        low, high = first + table.start, moved(first + table.start, length - 1)
        for axis in unrolled(rank):
            if table.steps[axis] >= 0:
                _lower(table, run[1] + 2 * table.steps[axis], splat(INT64, low[axis]))
                _lower(table, run[1] + 2 * table.steps[axis] + 1, ~splat(INT64, high[axis]))

    return Body(_stateless, _unchanged, end)


def _counter(bin_of: Kernel) -> Body:
    """Neighbours in one bin are added together. The last bin takes what fits no other."""

    @device_func
    def end(state: Any, first: Index, length: int, table: Table, run: Any) -> None:
        if state[1]:
            atomic_add(table.rows, run[1] + state[0], splat(INT64, state[1]))

    @device_func
    def include(state: Any, value: Packet, index: Index, table: Table, run: Any) -> Any:
        own = bin_of(value, table, run[0])
        if own == state[0]:
            return own, state[1] + 1
        end(state, index, 0, table, run)
        return own, 1

    return Body(device_func(lambda table, run: (table.width - 1, table.width * 0)), include, end)


def digits(spec: BodySpec, rank: int) -> Body:
    """Counts the keys by their distance above the slot's own."""

    @device_func
    def digit_of(key: Packet, table: Table, slot: int) -> int:
        distance = convert(UINT64, key - load(INT64, table.given, slot))
        return integer(lesser(distance >> table.shift, splat(UINT64, table.width - 1)))

    return _counter(digit_of)


def bins(spec: BodySpec, rank: int) -> Body:
    """Between edges that are about evenly spaced. The last of them belongs to the bin before it."""
    real = PacketType(spec.real)

    @device_func
    def bin_of(value: Packet, table: Table, slot: int) -> int:
        count, value = table.width - 1, convert(real, value)
        low, high = load(real, table.given, 0), load(real, table.given, count)
        if not low <= value <= high:
            return count
        guess = lesser((value - low) / (high - low) * count, splat(real, count - 1))
        own = integer(guess)
        while value < load(real, table.given, own):
            own -= 1
        while own < count - 1 and value >= load(real, table.given, own + 1):
            own += 1
        return own

    return _counter(bin_of)


def places(spec: BodySpec, rank: int) -> Body:
    """Lists positions, from where `given` says that the worker's own for the slot begin."""

    @device_func
    def end(state: int, first: Index, length: int, table: Table, run: Any) -> None:
        cursor, position = run[0] * table.copies + run[2], dot(first, table.steps)
        at = integer(load(INT64, table.given, cursor))
        for n in rolled(length):
            store(table.rows, at + n, splat(INT64, position + n))
        store(table.given, cursor, splat(INT64, at + length))

    return Body(_stateless, _unchanged, end)
