"""Scans pieces of lines, a tile at a time, each piece from its own seed."""

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import ragged_reader, reader
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    batched,
    device_func,
    divide,
    in_32_bits,
    kernel,
    registers,
    replace,
    rolled,
    shifted,
    splat,
    unrolled,
    where,
)
from syclten._ops.lines.kernels.algebras import carrier, monoid
from syclten._ops.lines.kernels.block_scan import (
    exchanger,
    part_of,
    private_scanner,
    team_reducer,
    team_scanner,
)
from syclten._ops.lines.kernels.checks import UNKEPT, retracer, seam_keeper
from syclten._ops.lines.kernels.lines import advancer, piece_finder, tile_loader, tile_storer
from syclten._ops.lines.specs import ChainedScanSpec, Lines, LineSpec, RepairSpec, ScanSpec, Seams


def seed_reader(spec: ScanSpec | ChainedScanSpec | RepairSpec) -> Kernel:
    """Seeds are the scanned totals of earlier pieces, or the values that start a recurrence."""
    if spec.seeds is None:
        return device_func(lambda seeds, index, width, neutral: neutral)
    algebra, lanes = spec.algebra, 1 if spec.sweep.along else spec.sweep.lanes
    packet = PacketType(algebra.element, spec.sweep.lanes)
    whole = spec.seeds.dtype == algebra.element
    stored = PacketType(algebra.element if whole else algebra.dtype, lanes)
    read_some, start_from = ragged_reader(spec.seeds, stored), monoid(algebra, lanes).start_from
    value_of, along = monoid(algebra, lanes).value_of, spec.sweep.along

    @device_func
    def read_seed(seeds: ArrayArguments, index: Index, width: int, neutral: Packet) -> Packet:
        padding = neutral[0] if along else neutral
        if whole:
            seed = read_some(seeds, index, width, padding)
        else:
            seed = start_from(read_some(seeds, index, width, value_of(padding)))
        return splat(packet, seed)

    return read_seed


def _seed_gatherer(spec: ScanSpec) -> Kernel:
    read, reduce_team = (
        reader(spec.seeds, PacketType(spec.algebra.element)),
        team_reducer(spec.algebra),
    )
    combine = monoid(spec.algebra, 1).combine

    @device_func
    def gather_seed(
        item: Item,
        totals: ArrayArguments,
        index: Index,
        neutral: Packet,
        lines: Lines,
        part: int,
        tree: Memory,
    ) -> Packet:
        seed, parts = neutral, in_32_bits(lines.parts)
        for turn in batched(divide(in_32_bits(index[-2] - part + parts - 1), parts)):
            seed = combine(seed, read(totals, replace(index, -2, part + turn * parts)))
        return reduce_team(item, seed, lines, part, tree)

    return gather_seed


def finisher(spec: LineSpec, retraced: bool) -> Kernel:
    """Turns a work-item's own `sums` into results, given the `base` that precedes them.

    Those that were `retraced` include it already.
    """
    count, lanes, along = spec.sweep.count, spec.sweep.lanes, spec.sweep.along
    _, _, _, combine, value_of, is_cut = monoid(spec.algebra, lanes)
    keeps_tags = spec.algebra.is_tagged(spec.result)

    @device_func
    def finish(
        results: Memory, values: Memory, sums: Memory, base: Packet, neutral: Packet, exclusive: int
    ) -> None:
        previous = base
        for k in unrolled(count):
            result = inclusive = sums[k] if retraced else combine(base, sums[k])
            if exclusive:
                result = shifted(previous, inclusive, lanes - 1) if along else previous
                if not keeps_tags:
                    result = where(is_cut(result, values[k]), neutral, result)
            results[k], previous = result if keeps_tags else value_of(result), inclusive

    return finish


def scan(spec: ScanSpec) -> Kernel:
    sweep, algebra = spec.sweep, spec.algebra
    count = sweep.count
    lanes = sweep.lanes
    depth = sweep.depth
    axis = sweep.axis
    strip, has_teams, keeps_tags = sweep.strip, sweep.items > 1, algebra.is_tagged(spec.result)
    element, value = PacketType(algebra.element, lanes), PacketType(algebra.dtype, lanes)
    shown = element if keeps_tags else value
    neutral_of, _, _, combine, value_of, _ = monoid(algebra, lanes)
    checks, along, carried = spec.checks, sweep.along, 1 if sweep.along else lanes
    carry_on, read_seed, finish = carrier(algebra, lanes), seed_reader(spec), finisher(spec, checks)
    retrace = checks and retracer(sweep, algebra)
    trust, check, close = seam_keeper(algebra, carried) if checks else UNKEPT
    gathers, gather_seed = spec.gathers, spec.gathers and _seed_gatherer(spec)
    find_piece, advance = piece_finder(sweep), advancer(sweep)
    load_tile = tile_loader(sweep, algebra, spec.source)
    store_tile = tile_storer(sweep, spec.target, spec.result)
    to_runs, from_runs = exchanger(element, count, True), exchanger(shown, count, False)
    scan_privately, scan_team = private_scanner(sweep, algebra), team_scanner(algebra)

    @kernel
    def scan_pieces(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        lines: Lines,
        identity: Scalar,
        tile: Memory,
        tree: Memory,
        seeds: ArrayArguments,
        exclusive: int,
        seams: Seams,
    ) -> None:
        worker, neutral = item.get_local_id(0), neutral_of(identity)
        part, parts = (part_of(worker, lines), lines.parts) if has_teams else (0, 1)
        carries, lost = registers(element, strip), registers(value, strip)
        values = registers(element, count)
        sums = registers(element, count)
        results = registers(shown, count)

        for turn in rolled(1 if has_teams else lines.turns):
            cell, start, length, width = find_piece(
                lines, item.get_group().get_group_id(0), worker, turn
            )
            packets = 1 if strip == 1 else (width + lanes - 1) // lanes
            for p in rolled(packets):
                seed_at = advance(replace(start, axis, cell[axis]), 0, p * lanes)
                if gathers:
                    earlier = seed_at if width else seed_at * 0  # an idle team has none
                    carries[p] = gather_seed(item, seeds, earlier, neutral, lines, part, tree)
                else:
                    carries[p] = read_seed(seeds, seed_at, width - p * lanes, neutral)
                lost[p] = value_of(neutral)
                if checks and has_teams and width and not part:
                    trust(seams, seed_at)

            # Teams meet at barriers, so even one with nothing left goes the whole way.
            reach, tile_length = lines.piece[axis] if has_teams else length, parts * count * depth
            is_cut = lines.grid[axis] > 1
            for done in rolled(0, reach, tile_length):
                for p in rolled(packets):
                    first, left = advance(start, done + part, p * lanes), length - done - part
                    load_tile(values, source, first, left, width - p * lanes, parts, neutral)
                    if has_teams:
                        to_runs(item, values, lines, part, tile)
                    base, total = carries[p], scan_privately(sums, values, neutral)
                    if has_teams:
                        before, through, total = scan_team(item, total, neutral, lines, part, tree)
                        base = combine(base, before) if part else base
                    if checks:
                        state, scale = retrace(sums, values, base, neutral)
                        at = advance(replace(start, axis, cell[axis]), 0, p * lanes)
                        if has_teams and width:
                            check(seams, at, state, combine(carries[p], through), scale)
                        if done + tile_length >= reach and part == parts - 1 and is_cut:
                            if along:
                                close(seams, at, state[0], scale[0], 1)
                            else:
                                close(seams, at, state, scale, width - p * lanes)
                    finish(results, values, sums, base, neutral, exclusive)
                    if checks and not has_teams:
                        carries[p] = state
                    else:
                        carries[p], lost[p] = carry_on(carries[p], lost[p], total)
                    if has_teams:
                        from_runs(item, results, lines, part, tile)
                    store_tile(results, target, first, left, width - p * lanes, parts)

    return scan_pieces
