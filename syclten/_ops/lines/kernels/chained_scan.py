"""Scans long lines in one pass: a group takes one tile, and looks back at the totals before it.

The totals form a tree with a child for each work-item, and the last tile under a node posts that
node's total. The order of operations is thus fixed, whichever group is first.

No device promises to run groups in order, so a group that waits too long abandons its tile
untouched. A second launch has one group, which takes any such tiles in order and so never waits.
"""

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._core.launches import Scalar
from syclten._device.access import prefetcher, writer
from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    collect,
    device_func,
    divide,
    group_barrier,
    in_32_bits,
    integer,
    kernel,
    load,
    post,
    registers,
    replace,
    rolled,
    splat,
    store,
    unravel,
)
from syclten._ops.lines.kernels.algebras import monoid
from syclten._ops.lines.kernels.block_scan import (
    exchanger,
    private_scanner,
    team_reducer,
    team_scanner,
)
from syclten._ops.lines.kernels.checks import UNKEPT, retracer, seam_keeper
from syclten._ops.lines.kernels.lines import tile_loader, tile_storer
from syclten._ops.lines.kernels.scan import finisher, seed_reader
from syclten._ops.lines.specs import ChainedScanSpec, Ledger, Lines, Seams

FLAG = PacketType("i4")


def _back_looker(spec: ChainedScanSpec) -> Kernel:
    radix, words = spec.sweep.items, spec.algebra.words
    element, reduce_team = PacketType(spec.algebra.element), team_reducer(spec.algebra)
    combine = monoid(spec.algebra, 1).combine

    @device_func
    def await_total(ledger: Ledger, node: int, neutral: Packet) -> Packet:
        for _ in rolled(ledger.patience):
            total, arrived = collect(element, ledger.totals, node * words)
            if arrived:
                return total
        store(ledger.gave_up, 0, splat(FLAG, 1))
        return neutral

    @device_func
    def look_back(
        item: Item,
        ledger: Ledger,
        lines: Lines,
        line: int,
        place: int,
        total: Packet,
        neutral: Packet,
        tree: Memory,
    ) -> tuple[Packet, bool]:
        """What precedes the tile at `place` in its line, and whether all of that arrived."""
        group, worker = item.get_group(), item.get_local_id(0)
        level, nodes, earlier, is_last = (
            line * ledger.nodes,
            in_32_bits(lines.grid[-2]),
            neutral,
            True,
        )
        while nodes > 1:
            if is_last and worker == 0:
                post(ledger.totals, (level + place) * words, total)
            older = place % radix
            sibling = neutral
            if worker < older:
                sibling = await_total(ledger, level + place - older + worker, neutral)
            group_barrier(group)
            if integer(load(FLAG, ledger.gave_up, 0)):
                return earlier, False
            siblings = reduce_team(item, sibling, lines, worker, tree)
            if older:
                earlier, total = combine(siblings, earlier), combine(siblings, total)
            level, is_last = level + nodes, is_last and older == radix - 1
            nodes, place = (
                in_32_bits(divide(nodes + radix - 1, radix)),
                in_32_bits(divide(place, radix)),
            )
        return earlier, True

    return look_back


def chained_scan(spec: ChainedScanSpec) -> Kernel:
    sweep, algebra, count, items = spec.sweep, spec.algebra, spec.sweep.count, spec.sweep.items
    element = PacketType(algebra.element)
    shown = element if algebra.is_tagged(spec.result) else PacketType(algebra.dtype)
    neutral_of, _, _, combine, _, _ = monoid(algebra, 1)
    load_tile = tile_loader(sweep, algebra, spec.source)
    store_tile = tile_storer(sweep, spec.target, spec.result)
    to_runs, from_runs = exchanger(element, count, True), exchanger(shown, count, False)
    scan_privately, scan_team = private_scanner(sweep, algebra), team_scanner(algebra)
    ask_for = prefetcher(spec.source)
    checks = spec.checks
    read_seed, look_back, finish = seed_reader(spec), _back_looker(spec), finisher(spec, checks)
    retrace = checks and retracer(sweep, algebra)
    trust, check, close = seam_keeper(algebra, 1) if checks else UNKEPT
    write_start = writer(ArraySpec(algebra.element, step=None), algebra.element, 1)

    @kernel
    def scan_tile(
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
        starts: ArrayArguments,
        ledger: Ledger,
    ) -> None:
        worker, neutral, repairs = item.get_local_id(0), neutral_of(identity), ledger.repairs
        if repairs and not collect(FLAG, ledger.abandoned, 0)[1]:
            return
        values, sums = registers(element, count), registers(element, count)
        results, team = registers(shown, count), Lines(*lines[:3], items, 1, 1)
        if worker == 0:
            store(ledger.gave_up, 0, splat(FLAG, 0))

        for turn in rolled(lines.turns):
            piece = in_32_bits(item.get_group().get_group_id(0) + turn)
            if repairs and not collect(FLAG, ledger.abandoned, 1 + piece)[1]:
                continue
            cell = in_32_bits(unravel(piece, lines.grid))
            line, place = divide(piece, in_32_bits(lines.grid[-2])), cell[-2]
            first = replace(cell, -2, place * count * items + worker)
            left = lines.shape[-2] - first[-2]

            # A later group then has its total sooner, and those after it wait less.
            later = ((place + ledger.lead) * items + worker) * count
            if later < lines.shape[-2]:
                ask_for(source, replace(first, -2, later))
            if checks and worker == 0:
                trust(seams, cell)
            load_tile(values, source, first, left, 1, items, neutral)
            to_runs(item, values, team, worker, tile)
            total = scan_privately(sums, values, neutral)
            before, through, total = scan_team(item, total, neutral, team, worker, tree)
            earlier, arrived = look_back(item, ledger, team, line, place, total, neutral, tree)
            if arrived:
                start = read_seed(seeds, replace(cell, -2, 0), 1, neutral)
                start = combine(start, earlier) if place else start
                base = combine(start, before) if worker else start
                if checks:
                    state, scale = retrace(sums, values, base, neutral)
                    check(seams, cell, state, combine(start, through), scale)
                    if worker == items - 1:
                        write_start(starts, cell, start, 1)
                        close(seams, cell, state, scale, 1)
                finish(results, values, sums, base, neutral, exclusive)
                from_runs(item, results, team, worker, tile)
                store_tile(results, target, first, left, 1, items)
            elif worker == 0:
                post(ledger.abandoned, 0, splat(FLAG, 1))
                post(ledger.abandoned, 1 + piece, splat(FLAG, 1))

    return scan_tile
