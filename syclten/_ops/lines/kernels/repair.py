"""Follows a checked scan, and takes a serial loop through each piece in which a guess failed.

Each piece has a work-item, which as a rule finds nothing wrong. The one at the first fault of a
line goes on to its end, and skips any piece that began from the right state after all.
"""

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import reader
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    device_func,
    kernel,
    members,
    registers,
    replace,
    rolled,
    unravel,
    volume,
)
from syclten._ops.lines.kernels.algebras import monoid
from syclten._ops.lines.kernels.checks import retracer, serial_loop
from syclten._ops.lines.kernels.lines import tile_loader, tile_storer
from syclten._ops.lines.kernels.scan import finisher, seed_reader
from syclten._ops.lines.specs import FLAGS, Lines, RepairSpec, Seams


def repair(spec: RepairSpec) -> Kernel:
    sweep, algebra, axis = spec.sweep, spec.algebra, spec.sweep.axis
    count, items, has_doubts = sweep.count, sweep.items, sweep.items > 1
    element = PacketType(algebra.element)
    shown = element if algebra.is_tagged(spec.result) else PacketType(algebra.dtype)
    neutral_of, agree = monoid(algebra, 1).neutral, serial_loop(algebra, 1).agree
    read_flag = reader(FLAGS, PacketType(FLAGS.dtype))
    read_end, read_seed = reader(algebra.ends, PacketType(algebra.ends.dtype)), seed_reader(spec)
    load_tile = tile_loader(sweep, algebra, spec.source)
    store_tile = tile_storer(sweep, spec.target, spec.result)
    retrace, finish = retracer(sweep, algebra), finisher(spec, True)

    @device_func
    def is_doubted(seams: Seams, cell: Index) -> bool:
        return bool(read_flag(seams.doubts, cell)) if has_doubts else False

    @device_func
    def is_faulty(
        seams: Seams, seeds: ArrayArguments, cell: Index, length: int, neutral: Packet
    ) -> bool:
        if cell[axis]:
            state, scale = members(read_end(seams.ends, replace(cell, axis, cell[axis] - 1)))
            if not agree(state, read_seed(seeds, cell, 1, neutral), scale, length):
                return True
        return is_doubted(seams, cell)

    @kernel
    def repair_lines(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        lines: Lines,
        identity: Scalar,
        seeds: ArrayArguments,
        exclusive: int,
        seams: Seams,
    ) -> None:
        number = item.get_group().get_group_id(0) * items + item.get_local_id(0)
        cell, neutral, length = unravel(number, lines.grid), neutral_of(identity), lines.piece[axis]
        if number >= volume(lines.grid) or not is_faulty(seams, seeds, cell, length, neutral):
            return
        first = cell[axis]
        for back in rolled(first):
            if is_faulty(seams, seeds, replace(cell, axis, first - 1 - back), length, neutral):
                return

        values, states = registers(element, count), registers(element, count)
        results = registers(shown, count)
        state, scale = members(read_end(seams.ends, replace(cell, axis, max(0, first - 1))))
        state = state if first else read_seed(seeds, cell, 1, neutral)
        for piece in rolled(first, lines.grid[axis]):
            cell = replace(cell, axis, piece)
            guess = read_seed(seeds, cell, 1, neutral)
            if piece > first and agree(state, guess, scale, length) and not is_doubted(seams, cell):
                state, scale = members(read_end(seams.ends, cell))
                continue
            stop = min(lines.shape[axis], (piece + 1) * length)
            for start in rolled(piece * length, stop, count):
                at, base = replace(cell, axis, start), state
                load_tile(values, source, at, stop - start, 1, 1, neutral)
                state, scale = retrace(states, values, base, neutral)
                finish(results, values, states, base, neutral, exclusive)
                store_tile(results, target, at, stop - start, 1, 1)

    return repair_lines
