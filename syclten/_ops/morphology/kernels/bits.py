"""Packs the strips of a binary array into the bits of words, and unpacks them."""

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._device.access import ragged_reader, reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    batched,
    convert,
    device_func,
    divide,
    kernel,
    moved,
    replace,
    rolled,
    splat,
    uniform,
    unravel,
    volume,
    with_lane,
)
from syclten._ops.morphology.specs import BitsSpec, Cutting, Recoding


def _stretch_finder(spec: BitsSpec) -> Kernel:
    items, length, rank = spec.items, spec.lanes * spec.turns, spec.rank

    @device_func
    def find_stretch(item: Item, shape: Index) -> tuple[Index, int]:
        """A work-item's first word, and how many follow along the row."""
        grid = replace(shape, -1, divide(shape[-1] + length - 1, length))
        n = item.get_group().get_group_id(0) * items + item.get_local_id(0)
        first = unravel(n, grid) * replace(uniform(rank, 1), -1, length)
        return first, min(length, shape[-1] - first[-1]) if n < volume(grid) else 0

    return find_stretch


def pack(spec: BitsSpec) -> Kernel:
    lanes, bits, last = spec.lanes, 8 * spec.word.itemsize, spec.rank - 1
    words, flags, flag = PacketType(spec.word, lanes), PacketType(bool, lanes), PacketType(bool)
    read_some, read_one = ragged_reader(spec.array, flags), reader(spec.array, flag)
    write, find_stretch = writer(ArraySpec(spec.word, 1), spec.word, lanes), _stretch_finder(spec)

    @kernel
    def pack_strips(
        item: Item, source: ArrayArguments, target: ArrayArguments, cut: Cutting, how: Recoding
    ) -> None:
        first, length = find_stretch(item, cut.shape)
        for x in rolled(0, length, lanes):
            index, word, within = moved(first, x), splat(words, 0), splat(words, 0)
            spread = lanes if cut.axis == last else 1
            for bit in batched(bits):
                at = index[cut.axis] + (bits - 1 - bit) * cut.height - cut.before
                place, value, is_in = replace(index, cut.axis, at), splat(flags, 0), splat(flags, 0)
                if 0 <= at <= cut.length - spread:
                    value, is_in = read_some(source, place, length - x, value), splat(flags, 1)
                elif lanes > 1:
                    for lane in rolled(max(0, -at), min(spread, cut.length - at)):
                        value = with_lane(value, lane, read_one(source, moved(place, lane)))
                        is_in = with_lane(is_in, lane, splat(flag, 1))
                word = word + word + convert(words, value)
                within = within + within + convert(words, is_in)
            word = (word | splat(words, how.forced)) ^ splat(words, how.flipped)
            write(target, index, word & within | splat(words, how.outside) & ~within, length - x)

    return pack_strips


def unpack(spec: BitsSpec) -> Kernel:
    lanes, bits, last = spec.lanes, 8 * spec.word.itemsize, spec.rank - 1
    words, flags = PacketType(spec.word, lanes), PacketType(bool, lanes)
    read_some = ragged_reader(ArraySpec(spec.word, 1), words)
    write, find_stretch = writer(spec.array, flags.element, lanes), _stretch_finder(spec)

    @kernel
    def unpack_strips(
        item: Item, target: ArrayArguments, source: ArrayArguments, cut: Cutting, how: Recoding
    ) -> None:
        first, length = find_stretch(item, cut.shape)
        for bit in rolled(bits):
            at = first[cut.axis] + bit * cut.height
            room = cut.length - at if cut.axis == last or at >= cut.length else length
            for x in rolled(0, min(length, room), lanes):
                word = read_some(source, moved(first, x), length - x, splat(words, 0))
                value = convert(flags, (word ^ splat(words, how.flipped)) & splat(words, 1 << bit))
                write(target, moved(replace(first, cut.axis, at), x), value, min(length, room) - x)

    return unpack_strips
