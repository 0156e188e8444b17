"""Plans a change of rate: a tuned kernel where every tap is inside, and a plain one elsewhere."""

import math

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan
from syclten._core.views import Axis, Source, ceil_div, memory_order, merged, sliced, with_entry
from syclten._ops.correlate.planning import plan_line_convolution
from syclten._ops.polyphase import tuning
from syclten._ops.polyphase.specs import Bank, DirectSpec, Ends, Outputs, TiledSpec
from syclten._ops.strands.planning import Bundling, during, in_pieces, time_last, transposed
from syclten._ops.strands.tuning import staging
from syclten._ops.tuning import group_size, resident_groups


def plan_polyphase(
    hardware: Hardware,
    source: Source,
    table: Source,
    target: Source,
    axis: int,
    bank: Bank,
    ends: Ends,
) -> Plan:
    count, dtype = target.shape[axis], table.dtype
    first = min(count, max(0, ceil_div((bank.depth - 1) * bank.up - bank.offset, bank.down)))
    stop = max(first, min(count, ceil_div(ends.length * bank.up - bank.offset, bank.down)))
    if bank.up == 1 and ends.is_silent and source.size:
        first, stop = 0, count
    launches: list[Launch] = []
    inner, inner_bank = sliced(target, axis, first, stop - first), _advanced(bank, first)
    if not tuning.repays_tuned_kernel(hardware, inner.size * bank.depth):
        stop = first
    elif bank.up == 1:
        taps, step = table.remap([Axis(bank.depth, 0)]), min(bank.down, ends.length + bank.depth)
        launches += plan_line_convolution(
            hardware, source, taps, inner, axis, inner_bank.offset, dtype, step
        ).launches
    else:
        order = time_last(source, axis)
        lines = transposed(source, order), transposed(inner, order)
        stop = first + _add_strands(hardware, launches, *lines, inner_bank, dtype)
    if stop - first < count:
        launches.append(
            _direct(hardware, source, target, axis, bank, ends, dtype, range(first, stop))
        )
    return Plan(tuple(launches))


def _advanced(bank: Bank, outputs: int) -> Bank:
    return bank._replace(offset=bank.offset + outputs * bank.down, turn=bank.turn + outputs)


def _add_strands(
    hardware: Hardware,
    launches: list[Launch],
    source: Source,
    target: Source,
    bank: Bank,
    dtype: DType,
) -> int:
    """It gives how many of each line's outputs these launches compute."""
    lines, count, done = math.prod(target.shape[:-1]), target.shape[-1], 0
    period = bank.up // math.gcd(bank.up, bank.down)
    piece = period * tuning.piece_periods(staging(hardware, dtype).width, lines, count, period)
    pieces = count // piece if piece else 0
    if pieces > 1 and tuning.takes_strands(hardware, lines * pieces):
        step, done = piece * bank.down // bank.up, pieces * piece
        reach = ((piece - 1) * bank.down + bank.offset) // bank.up + 1
        cut = in_pieces(source, 0, pieces, step, reach), in_pieces(target, 0, pieces, piece, piece)
        launches.append(_tiled(hardware, *cut, bank, dtype))
    if done == count or not tuning.takes_strands(hardware, lines):
        return done
    rest = during(target, done, count - done)
    launches.append(_tiled(hardware, source, rest, _advanced(bank, done), dtype))
    return count


def _tiled(hardware: Hardware, source: Source, target: Source, bank: Bank, dtype: DType) -> Launch:
    bundling = Bundling.of(staging(hardware, dtype), [source, target])
    spans = tuning.spans(hardware, bundling.staging.width, dtype, bank, target.shape[-1])
    source, target = bundling.arranged(source), bundling.arranged(target)
    tiles = (bundling.tile(dtype, n) for n in (spans.tile_samples, spans.tile_outputs))
    arguments = source.arguments(), target.arguments(), bank, bundling.bundles, spans
    spec = TiledSpec(source.spec(), target.spec(), dtype, bundling.staging)
    return Launch(
        spec, bundling.groups * spans.per_bundle, 1, (*arguments, *tiles, bundling.rows(dtype))
    )


def _direct(
    hardware: Hardware,
    source: Source,
    target: Source,
    axis: int,
    bank: Bank,
    ends: Ends,
    dtype: DType,
    skipped: range,
) -> Launch:
    order = memory_order(target)
    turn = order.index(axis)
    before, after = (merged(some, [target, source]) for some in (order[:turn], order[turn + 1 :]))
    after = after or [Axis(1)]
    before = [*[Axis(1)] * (2 - len(before) - len(after)), *before]
    source, target = (
        x.remap([*before, Axis(x.shape[axis], axis), *after]) for x in (source, target)
    )
    axis = len(before)
    shape = Index(with_entry(target.shape, axis, target.shape[axis] - len(skipped)))
    outputs = Outputs(shape, skipped.start, len(skipped))
    items, turns = group_size(hardware), tuning.direct_turns(hardware)
    resident = resident_groups(hardware, items, tuning.DIRECT_RESIDENT)
    spec = DirectSpec(source.spec(False), target.spec(False), dtype, items, turns, axis, resident)
    arguments = source.arguments(), target.arguments(), bank, ends, outputs
    return Launch(spec, ceil_div(math.prod(shape), items * turns), items, arguments)
