"""A kernel for each part of the language. Only the compiler's process imports this."""

import math

import numpy as np

from syclten._core.dtypes import record_dtype
from syclten._device.access import ragged_reader, writer
from syclten._device.language import (
    PacketType,
    appended,
    atomic_add,
    atomic_load,
    atomic_max,
    atomic_min,
    await_copies,
    batched,
    clip,
    collect,
    compare_exchange,
    conjugate,
    constant,
    convert,
    copy_async,
    device_func,
    divide,
    dot,
    fma,
    gather,
    greater,
    group_barrier,
    in_32_bits,
    inside,
    integer,
    is_aligned,
    joined,
    kernel,
    lane_numbers,
    lesser,
    load,
    members,
    moved,
    post,
    prefetch,
    record,
    registers,
    replace,
    reversed_lanes,
    rolled,
    scatter,
    shifted,
    splat,
    store,
    uniform,
    unravel,
    unravel_by,
    unrolled,
    volume,
    where,
    with_lane,
)

INT32, INT64, FLOAT32 = PacketType("i4"), PacketType("i8"), PacketType("f4")


@device_func
def group_of(item):
    return item.get_group().get_group_id(0)


@device_func
def put(memory, at, number):
    store(memory, at, splat(INT64, number))


def in_turn(steps):
    """One device function that does all the `steps`, each of which takes the same arguments."""
    *earlier, last = steps
    if not earlier:
        return last
    before = in_turn(earlier)

    @device_func
    def both(source, target, at):
        before(source, target, at)
        last(source, target, at)

    return both


def each_group(steps):
    run = in_turn(steps)

    @kernel
    def run_steps(item, source, target):
        run(source, target, group_of(item))

    return run_steps


def packets(spec):
    dtype, lanes = spec.options
    packet = PacketType(dtype, lanes)

    @kernel
    def rearrange(item, source, target, scalar):
        a, b, c = load(packet, source, 0), load(packet, source, lanes), constant(packet, scalar)
        store(target, 0, a * b - c)
        store(target, lanes, fma(a, b, c))
        store(target, 2 * lanes, where(a < b, a, c))
        store(target, 3 * lanes, shifted(a, b, 3))
        store(target, 4 * lanes, reversed_lanes(conjugate(a)))
        store(target, 5 * lanes, with_lane(splat(packet, 7), 1, b[lanes - 1]))
        store(target, 6 * lanes, lane_numbers(packet))
        store(target, 7 * lanes, np.maximum(a, b) + 1)
        store(target, 8 * lanes, convert(packet, lesser(a.real, b.real) - greater(a.real, b.real)))

    return rearrange


def casts(spec):
    lanes, row_bytes, pairs = spec.options

    def caster(row, old, new):
        old, new = PacketType(old, lanes), PacketType(new, lanes)
        start, end = (row * row_bytes // packet.element.itemsize for packet in (old, new))
        return device_func(
            lambda source, target, at: store(
                target, end + at * lanes, convert(new, load(old, source, start + at * lanes))
            )
        )

    return each_group([caster(row, *pair) for row, pair in enumerate(pairs)])


def functions(spec):
    """Each function has a row of the source and of the target."""
    dtype, lanes, length, names = spec.options
    packet = PacketType(dtype, lanes)

    def applier(row, name):
        function, start = getattr(np, name, None) or getattr(math, name), row * length
        unary = getattr(function, "nin", 1) == 1

        @device_func
        def apply(source, target, at):
            x = load(packet, source, start + at * lanes)
            y = function(x) if unary else function(x, reversed_lanes(x))
            store(target, start + at * lanes, y)

        return apply

    return each_group([applier(row, name) for row, name in enumerate(names)])


def indices(spec):
    @kernel
    def compute(item, flats, target, shape, radix, word):
        flat, at = integer(load(INT64, flats, group_of(item))), 16 * group_of(item)
        index = unravel(flat, shape)
        for axis in unrolled(3):
            put(target, at + axis, index[axis])
            put(target, at + 3 + axis, unravel(flat + 2**33 * volume(shape), shape)[axis])
            put(target, at + 6 + axis, unravel_by(flat, radix)[axis])
        put(target, at + 9, inside(moved(index, 1, -2), shape))
        put(target, at + 10, dot(replace(index, -1, 5) * 2 - 1, shape))
        put(target, at + 11, volume(joined(clip(index, 1, shape - 2), uniform(2, word))))
        put(target, at + 12, divide(flat * 2**20, shape[1]))
        put(target, at + 13, divide(index + 9, shape)[2])
        put(target, at + 14, in_32_bits(flat))
        put(target, at + 15, index[flat % 3])

    return compute


def loops(spec):
    @kernel
    def count(item, target, start, stop, step):
        totals = registers(INT64, 5)
        for k in unrolled(5):
            totals[k] = splat(INT64, 0)
        for i in rolled(start, stop, step):
            totals[0] += i
            for j in batched(i):
                totals[1] += j
        for i in rolled(start, stop):
            if i % 3 == 0:
                continue
            if i > 20:
                break
            totals[2] += i
        for i in rolled(stop):
            totals[3 + i % 3 % 2] += 1
        for k in unrolled(5):
            store(target, k, totals[k])

    return count


def records(spec):
    packet = PacketType(record_dtype(*map(np.dtype, spec.options)), 4)
    floats = PacketType("f4", 4)

    @kernel
    def rebuild(item, source, target, sums, scalars):
        a, b, c = members(load(packet, source, 0))
        store(target, 0, record(a + a, reversed_lanes(b), c * c))
        store(target, 4, where(a > 1, load(packet, source, 0), constant(packet, scalars)))
        store(target, 8, convert(packet, record(b, a, a)))
        pair = appended((convert(floats, a),), b)
        store(sums, 0, pair[0] + pair[1])

    return rebuild


def memory(spec):
    packet = PacketType("f4", 4)

    @kernel
    def move(item, source, target, first, second, stride):
        prefetch(packet, source, 2**40)
        store(target, 1, gather(packet, source, 20, stride))
        scatter(target, 12, -2, load(packet, source, 3))
        copy_async(packet, first, 0, source, 5)
        copy_async(FLOAT32, second, 0, source, 30)
        await_copies()
        value = load(packet, first, 0) + load(FLOAT32, second, 0)
        if is_aligned(target, 16, value):
            store(target, 16, value, True)
        else:
            store(target, 16, value)

    return move


def doubler(spec):
    source_spec, target_spec, lanes = spec.options
    packet = PacketType(source_spec.dtype, lanes)
    read_some, write = (
        ragged_reader(source_spec, packet),
        writer(target_spec, packet.element, lanes),
    )

    @kernel
    def double(item, _source, _target, source, target, length):
        x = group_of(item) * lanes
        value = read_some(source, uniform(1, x), length - x, splat(packet, 0))
        write(target, uniform(1, x), value + value, length - x)

    return double


def atomics(spec):
    packet = PacketType(spec.options[0])

    @kernel
    def contend(item, values, cells, tickets, scratch):
        me = group_of(item)
        value = load(packet, values, me)
        store(tickets, me, atomic_add(cells, 0, splat(packet, 1)))
        atomic_min(cells, 1, value)
        atomic_max(cells, 2, value)
        seen = atomic_load(packet, cells, 3)
        while True:
            found = compare_exchange(cells, 3, seen, seen ^ value)
            if found == seen:
                break
            seen = found
        store(scratch, 0, value)
        atomic_add(scratch, 0, value)
        atomic_add(cells, 4, load(packet, scratch, 0))

    return contend


def messages(spec):
    packet = PacketType(spec.options[0])

    @kernel
    def relay(item, source, mailbox, target, arrivals):
        put(arrivals, 0, collect(packet, mailbox, 1)[1])
        post(mailbox, 1, load(packet, source, 0))
        value, arrived = collect(packet, mailbox, 1)
        store(target, 0, value)
        put(arrivals, 1, arrived)

    return relay


def barriers(spec):
    items = spec.items

    @kernel
    def reverse(item, source, target, tile):
        me, first = item.get_local_id(0), group_of(item) * items
        store(tile, me, load(INT32, source, first + me))
        group_barrier(item.get_group())
        store(target, first + me, load(INT32, tile, items - 1 - me))

    return reverse
