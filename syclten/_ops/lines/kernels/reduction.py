"""Reduces pieces of lines, a tile at a time.

An operator that commutes takes elements as memory offers them, and the lanes and work-items meet
once, at the end. Any other takes them in order, with the scan's building block.
"""

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import writer
from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    PacketType,
    divide,
    kernel,
    registers,
    replace,
    rolled,
    unrolled,
)
from syclten._ops.lines.kernels.algebras import carrier, monoid
from syclten._ops.lines.kernels.block_scan import (
    exchanger,
    lane_scanner,
    part_of,
    private_scanner,
    team_reducer,
)
from syclten._ops.lines.kernels.lines import advancer, piece_finder, tile_loader
from syclten._ops.lines.kernels.summaries import summary_lanes, tile_summariser
from syclten._ops.lines.specs import Lines, ReductionSpec, Summary, is_totals


def reduction(spec: ReductionSpec) -> Kernel:
    sweep, algebra = spec.sweep, spec.algebra
    count = sweep.count
    lanes = sweep.lanes
    depth = sweep.depth
    along = sweep.along
    axis = sweep.axis
    strip, has_teams, commutes = sweep.strip, sweep.items > 1, algebra.commutes
    summarises = isinstance(algebra.operator, Summary) and not is_totals(algebra, spec.source)
    carried = summary_lanes(spec) if summarises else lanes
    element, value = PacketType(algebra.element, carried), PacketType(algebra.dtype, carried)
    neutral_of, _, _, combine, value_of, _ = monoid(algebra, carried)
    carry_on, find_piece, advance = carrier(algebra, carried), piece_finder(sweep), advancer(sweep)
    load_tile, to_runs = tile_loader(sweep, algebra, spec.source), exchanger(element, count, True)
    scan_privately, scan_lanes = private_scanner(sweep, algebra), lane_scanner(algebra, carried)
    reduce_team, summarise_tile = team_reducer(algebra), summarises and tile_summariser(spec)
    write = writer(spec.target, spec.result, 1 if along else lanes)
    backwards = commutes and has_teams

    @kernel
    def reduce_pieces(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        lines: Lines,
        identity: Scalar,
        tile: Memory,
        tree: Memory,
    ) -> None:
        worker, neutral = item.get_local_id(0), neutral_of(identity)
        part, parts = (part_of(worker, lines), lines.parts) if has_teams else (0, 1)
        carries, lost = registers(element, strip), registers(value, strip)
        values = registers(element, count)

        for turn in rolled(1 if has_teams else lines.turns):
            cell, start, length, width = find_piece(
                lines, item.get_group().get_group_id(0), worker, turn
            )
            packets = 1 if strip == 1 else (width + lanes - 1) // lanes
            for p in rolled(packets):
                carries[p], lost[p] = neutral, value_of(neutral)

            reach, tile_length = lines.piece[axis] if has_teams else length, parts * count * depth
            last = divide(max(0, reach - 1), tile_length) * tile_length
            for swept in rolled(0, reach, tile_length):
                # Ending at a piece's start leaves that in the cache, for the scan that follows.
                done = last - swept if backwards else swept
                for p in rolled(packets):
                    first = advance(start, done + part * depth, p * lanes)
                    left = length - done - part * depth
                    across = width - p * lanes
                    if summarises:
                        total = summarise_tile(source, first, left, across, parts, neutral)
                    elif commutes:
                        load_tile(values, source, first, left, across, parts, neutral)
                        total = values[0]
                        for k in unrolled(count - 1):
                            total = combine(total, values[k + 1])
                    else:
                        load_tile(values, source, first, left, across, parts, neutral)
                        if has_teams:
                            to_runs(item, values, lines, part, tile)
                        total = scan_privately(values, values, neutral)
                        if has_teams:
                            total = reduce_team(item, total, lines, part, tree)
                    carries[p], lost[p] = carry_on(carries[p], lost[p], total)

            for p in rolled(packets):
                total = carries[p]
                if commutes and along:
                    total = scan_lanes(total, neutral)
                result = total[carried - 1] if along else total
                if commutes and has_teams:
                    result = reduce_team(item, result, lines, part, tree)
                at = advance(replace(start, axis, cell[axis]), 0, p * lanes)
                write(target, at, result, 0 if part else width - p * lanes)

    return reduce_pieces
