"""Moves between rows of local memory and packets that have a lane for each row.

Shuffles are cheap only within 16 bytes. So a packet is loaded in such segments, from rows that lie
apart, and all the segments are transposed at once.
"""

from llvmlite import ir

from syclten._device.language import PacketType, load, store
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import I64, Vector
from syclten._ops.window.boxes.specs import segment_lanes


def _transposed(packets: list[Vector]) -> list[Vector]:
    count, half = len(packets), len(packets) // 2
    starts = range(0, packets[0].lanes, count)

    def woven(a: Vector, b: Vector, first: int) -> Vector:
        picks = (start + first + i for start in starts for i in range(half))
        return a.shuffle(b, [lane for pick in picks for lane in (pick, pick + a.lanes)])

    for _ in range(count.bit_length() - 1):
        pairs = zip(packets[:half], packets[half:], strict=True)
        packets = [woven(a, b, first) for a, b in pairs for first in (0, half)]
    return packets


def _place(builder: ir.IRBuilder, at: ir.Value, distance: ir.Value, count: int) -> ir.Value:
    return builder.add(at, builder.mul(distance, I64(count)))


@primitive
def rows_to_lanes(
    builder: ir.IRBuilder,
    packet: PacketType,
    rows: ir.Value,
    at: ir.Value,
    distance: ir.Value,
    packets: ir.Value,
    first: ir.Value,
) -> None:
    """A segment of each row becomes as many packets as it has elements, from number `first`."""
    segment = PacketType(packet.element, segment_lanes(packet.element, packet.lanes))
    loaded = []
    for first_row in range(segment.lanes):
        its_rows = range(first_row, packet.lanes, segment.lanes)
        parts = [load(builder, segment, rows, _place(builder, at, distance, r)) for r in its_rows]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [a.shuffle(b, range(2 * a.lanes)) for a, b in pairs]
        loaded += parts
    start = builder.mul(first, I64(packet.lanes))
    for n, value in enumerate(_transposed(loaded)):
        store(builder, packets, builder.add(start, I64(n * packet.lanes)), value)


@primitive
def lanes_to_rows(
    builder: ir.IRBuilder,
    packet: PacketType,
    rows: ir.Value,
    at: ir.Value,
    distance: ir.Value,
    packets: ir.Value,
    first: ir.Value,
) -> None:
    """The reverse."""
    count, start = (
        segment_lanes(packet.element, packet.lanes),
        builder.mul(first, I64(packet.lanes)),
    )
    places = (builder.add(start, I64(n * packet.lanes)) for n in range(count))
    loaded = [load(builder, packet, packets, place) for place in places]
    for n, value in enumerate(_transposed(loaded)):
        for lane in range(0, packet.lanes, count):
            segment = value.shuffle(value, range(lane, lane + count))
            store(builder, rows, _place(builder, at, distance, n + lane), segment)
