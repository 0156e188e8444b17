"""One output at a time, straight from the source and what lies past its ends."""

from syclten._core.access import ArrayArguments
from syclten._core.boundaries import CONSTANT, SYMMETRIC, WRAP
from syclten._device.access import reader, writer
from syclten._device.boundaries import floor_divide, inward
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    batched,
    clip,
    constant,
    device_func,
    divide,
    fma,
    kernel,
    load,
    replace,
    rolled,
    splat,
    unravel,
    volume,
)
from syclten._ops.polyphase.specs import (
    ANTISYMMETRIC,
    LINE,
    SMOOTH,
    Bank,
    DirectSpec,
    Ends,
    Outputs,
)


def _extension(read: Kernel, scalar: PacketType, axis: int) -> Kernel:
    @device_func
    def beyond(source: ArrayArguments, index: Index, ends: Ends, i: int) -> Packet:
        length, mode, last = ends.length, ends.mode, ends.length - 1
        if mode == CONSTANT:
            return constant(scalar, ends.fill)
        if mode <= WRAP or mode == ANTISYMMETRIC or not last:
            at = inward(i, length, mode if mode <= WRAP else SYMMETRIC)
            value = read(source, replace(index, axis, at))
            return -value if mode == ANTISYMMETRIC and floor_divide(i, length) & 1 else value
        end, inwards, distance = (0, 1, -i) if i < 0 else (last, -1, i - last)
        near = read(source, replace(index, axis, end))
        if mode == SMOOTH:
            return near + (near - read(source, replace(index, axis, end + inwards))) * distance
        rise = near - read(source, replace(index, axis, last - end))
        if mode == LINE:
            return near + rise / last * distance
        turns = divide(distance - 1, last)
        into = (distance - turns * last) * inwards
        if turns & 1:
            return read(source, replace(index, axis, last - end - into)) + rise * (turns + 1)
        turned = near + (near - read(source, replace(index, axis, end + into)))
        return turned + rise * turns if turns else turned

    return beyond


def one_by_one(spec: DirectSpec) -> Kernel:
    scalar, items, turns, axis = PacketType(spec.dtype), spec.items, spec.turns, spec.axis
    read, write = reader(spec.source, scalar), writer(spec.target, spec.dtype, 1)
    beyond = _extension(read, scalar, axis)

    @kernel
    def resample(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        bank: Bank,
        ends: Ends,
        outputs: Outputs,
    ) -> None:
        first = item.get_group().get_group_id(0) * items * turns
        stop = min(first + items * turns, volume(outputs.shape))
        for n in rolled(first + item.get_local_id(0), stop, items):
            index = unravel(n, outputs.shape)
            m = index[axis] + outputs.skipped * (index[axis] >= outputs.gap)
            place = m * bank.down + bank.offset
            latest = divide(place, bank.up)
            taps = bank.depth - (place - latest * bank.up >= bank.deep)
            column = m + bank.turn - divide(m + bank.turn, bank.period) * bank.period
            low, high = clip(latest - ends.length + 1, 0, taps), clip(latest + 1, 0, taps)
            total = splat(scalar, 0)
            for turn in batched(high - low):
                weight = load(scalar, bank.columns, (low + turn) * bank.period + column)
                total = fma(weight, read(source, replace(index, axis, latest - low - turn)), total)
            for turn in rolled(0 if ends.is_silent else taps - high + low):
                tap = turn if turn < low else turn + high - low
                weight = load(scalar, bank.columns, tap * bank.period + column)
                total = fma(weight, beyond(source, index, ends, latest - tap), total)
            write(target, replace(index, axis, m), total, 1)

    return resample
