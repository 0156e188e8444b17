"""How the work-items of a scan or reduction find their piece of a line, and move its tiles."""

from functools import cache

from syclten._core.access import ArrayArguments, SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._device.access import aligned_reader, prefetcher, ragged_reader, reader, writer
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    divide,
    in_32_bits,
    moved,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.lines.kernels.algebras import monoid
from syclten._ops.lines.specs import Algebra, Lines, Sweep, is_totals

# The processor's own prefetcher stops at the end of each page.
PREFETCH_BYTES = 32768
CACHE_LINE = 64


@cache
def piece_finder(sweep: Sweep) -> Kernel:
    """A work-item's cell in the grid, first index, length along the line, and width across."""
    items, lanes, axis, along = sweep.items, sweep.lanes, sweep.axis, sweep.along

    @device_func
    def find_piece(
        lines: Lines, group: int, worker: int, turn: int
    ) -> tuple[Index, Index, int, int]:
        team_size = in_32_bits(lines.parts * lines.columns)
        piece = (group * divide(items, team_size) + divide(worker, team_size)) * lines.turns + turn
        cell = unravel(piece, lines.grid)
        start = moved(cell * lines.piece, worker & (lines.columns - 1))
        length = min(lines.piece[axis], lines.shape[axis] - start[axis])
        width = lanes if along else min(lines.piece[-1], lines.shape[-1] - start[-1])
        if piece >= volume(lines.grid) or width <= 0:
            return cell, start, 0, 0
        return cell, start, length, width

    return find_piece


@cache
def advancer(sweep: Sweep) -> Kernel:
    """(index, steps along the line, columns across) -> index."""
    if sweep.along:
        return device_func(lambda index, down, across: moved(index, down))
    return device_func(lambda index, down, across: moved(index, down, across))


@cache
def tile_loader(sweep: Sweep, algebra: Algebra, spec: SourceSpec, raw: bool = False) -> Kernel:
    """Fills `values` with packets `parts` apart, so that work-items read side by side.

    They are elements, unless they stay `raw`.
    """
    packet = PacketType(spec.dtype if raw else algebra.element, sweep.lanes)
    read, read_some, advance = reader(spec, packet), ragged_reader(spec, packet), advancer(sweep)
    are_aligned, read_aligned = aligned_reader(spec, packet)
    admit = monoid(algebra, sweep.lanes).admit
    from_user = algebra.kind != "plain" and not is_totals(algebra, spec)
    count, lanes, depth, along = sweep.count, sweep.lanes, sweep.depth, sweep.along
    ask_for, prefetches, in_teams = prefetcher(spec), sweep.prefetch, along and sweep.items > 1
    ahead = PREFETCH_BYTES // algebra.widest.itemsize if along or lanes == 1 else count
    per_line = max(1, CACHE_LINE // (depth * algebra.widest.itemsize)) if along else 1

    @device_func
    def load_tile(
        values: Memory,
        source: ArrayArguments,
        first: Index,
        length: int,
        width: int,
        parts: int,
        neutral: Packet,
    ) -> None:
        is_whole = width >= lanes and length >= (count - 1) * parts * depth + depth
        if in_teams and is_whole and are_aligned(source, first):
            for k in unrolled(count):
                values[k] = read_aligned(source, advance(first, k * parts * depth, 0))
        elif is_whole:
            for k in unrolled(count):
                values[k] = read(source, advance(first, k * parts * depth, 0))
                if prefetches and k % per_line == 0:
                    ask_for(source, advance(first, k * depth + ahead, 0))
        else:
            for k in unrolled(count):
                left = length - k * parts * depth
                present = left if along or left <= 0 else width
                values[k] = read_some(
                    source, advance(first, k * parts * depth, 0), present, neutral
                )
        if from_user:
            for k in unrolled(count):
                values[k] = admit(values[k])

    return load_tile


@cache
def tile_storer(sweep: Sweep, spec: TargetSpec, result: DType) -> Kernel:
    write, advance = writer(spec, result, sweep.lanes), advancer(sweep)
    count, lanes, depth, along = sweep.count, sweep.lanes, sweep.depth, sweep.along

    @device_func
    def store_tile(
        values: Memory, target: ArrayArguments, first: Index, length: int, width: int, parts: int
    ) -> None:
        if width >= lanes and length >= (count - 1) * parts * depth + depth:
            for k in unrolled(count):
                write(target, advance(first, k * parts * depth, 0), values[k], lanes)
        else:
            for k in unrolled(count):
                left = length - k * parts * depth
                present = left if along or left <= 0 else width
                write(target, advance(first, k * parts * depth, 0), values[k], present)

    return store_tile
