"""The device functions of `Census`."""

from syclten._device.language import (
    PacketType,
    device_func,
    integer,
    load,
    rolled,
    splat,
    store,
    unravel,
    unrolled,
    volume,
    where,
)
from syclten._ops.window.kernels.bodies import BlockBody, tap_locator, tap_reader

INT32 = PacketType("i4")


def census(spec):
    tiling, dtype = spec.tiling, spec.operands.working
    packet, scalar = PacketType(dtype, tiling.lanes), PacketType(dtype)
    rows, row_distance, group_size = tiling.rows, tiling.row_distance, tiling.group_size
    distance, read_tap = tap_locator(tiling.pitch), tap_reader(spec.operands)

    @device_func
    def prepare(centre, window, corner, plane, memory, worker):
        for n in rolled(worker, volume(window.taps), group_size):
            store(memory[0], n, splat(INT32, distance(window, unravel(n, window.taps), plane)))
        return distance(window, centre, plane)

    @device_func
    def block(counts, tile, top, plane, centre, window, memory, to_centre):
        for r in unrolled(rows):
            counts[r] = splat(packet, 0)
        for n in rolled(volume(window.taps)):
            to_tap = integer(load(INT32, memory[0], n))
            for r in unrolled(rows):
                at = top + r * row_distance
                is_less = load(packet, tile, at + to_tap) < load(packet, tile, at + to_centre)
                counts[r] = where(is_less, counts[r] + 1, counts[r])

    @device_func
    def single(centre, window, around):
        count, middle = splat(scalar, 0), read_tap(around, centre)
        for n in rolled(volume(window.taps)):
            if read_tap(around, unravel(n, window.taps)) < middle:
                count += 1
        return count

    return BlockBody(prepare, block, single)
