"""Runs a cascade of second-order sections along pieces of lines, each from a warm-up."""

from syclten._core.access import ArrayArguments
from syclten._device.access import ragged_reader, writer
from syclten._device.boundaries import inward
from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    batched,
    clip,
    constant,
    device_func,
    fma,
    kernel,
    moved,
    registers,
    replace,
    rolled,
    splat,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.fading.specs import Extension, Pieces, RecursionSpec, Section


def cascade(packet: PacketType, count: int) -> Kernel:
    """In the transposed second direct form, which keeps two states for each section."""

    @device_func
    def step(sections: tuple[Section, ...], states: Memory, first: int, x: Packet) -> Packet:
        for n in unrolled(count):
            section, at = sections[n], first + 2 * n
            y = fma(constant(packet, section.b0), x, states[at])
            carried = fma(constant(packet, section.b1), x, states[at + 1])
            states[at] = fma(-constant(packet, section.a1), y, carried)
            states[at + 1] = fma(-constant(packet, section.a2), y, constant(packet, section.b2) * x)
            x = y
        return x

    return step


def sweep(spec: RecursionSpec) -> Kernel:
    (lanes, strip, items), per_line, ways = spec.schedule, 2 * spec.sections, 1 + spec.both_ways
    packet, room = PacketType(spec.state, lanes), strip * per_line
    read_some, read_back = ragged_reader(spec.source, packet), ragged_reader(spec.target, packet)
    write, step = writer(spec.target, spec.target.dtype, lanes), cascade(packet, spec.sections)
    along, clearing = batched if items > 1 else rolled, rolled if strip > 1 else unrolled

    @kernel
    def sweep_pieces(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        sections: tuple[Section, ...],
        line: Extension,
        pieces: Pieces,
    ) -> None:
        n = item.get_group().get_group_id(0) * items + item.get_local_id(0)
        if n >= volume(pieces.grid):
            return
        corner, zero = unravel(n, pieces.grid) * pieces.piece, splat(packet, 0)
        size, states = clip(pieces.shape - corner, 0, pieces.piece), registers(packet, room)
        packets = 1 if strip == 1 else (size[-1] + lanes - 1) // lanes
        for backwards in rolled(ways):
            for at in clearing(packets * per_line):
                states[at] = zero
            for turn in along(pieces.warm_up + size[-2]):
                done = turn - pieces.warm_up
                i = corner[-2] + (size[-2] - 1 - done if backwards else done)
                if not 0 <= i < pieces.shape[-2]:
                    i = inward(i, pieces.shape[-2], line.boundary)
                own = clip(i - line.pad, 0, line.length - 1)
                is_filled = line.fills_pad and own != i - line.pad
                for p in rolled(packets):
                    first, left = moved(corner, p * lanes), size[-1] - p * lanes
                    x = read_some(source, replace(first, -2, own), left, zero)
                    y = step(
                        sections,
                        states,
                        p * per_line,
                        constant(packet, line.fill) if is_filled else x,
                    )
                    if done >= 0:
                        if backwards:
                            y += read_back(target, replace(first, -2, i), left, zero)
                        write(target, replace(first, -2, i), y, left)

    return sweep_pieces
