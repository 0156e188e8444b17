"""Each work-item crosses its share of an array, and adds to the table once for each run."""

from typing import NamedTuple

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._device.access import reader
from syclten._device.factories import factory
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    device_func,
    integer,
    kernel,
    moved,
    uniform,
    unravel,
    volume,
)
from syclten._ops.tally.specs import Slots, Table, TallySpec


class Body(NamedTuple):
    """Built by `factory(body_spec, rank)`. A `run` is its slot, its row's start and its worker."""

    begin: Kernel
    """(table, run) -> state."""
    include: Kernel
    """(state, value, index, table, run) -> state."""
    end: Kernel
    """(state, first index, length, table, run)."""


def _slot_finder(label: PacketType) -> Kernel:
    read_key = reader(ArraySpec(label.element, None), label)

    @device_func
    def slot_of(own: Packet, slots: Slots) -> int:
        """Negative if it has none."""
        if slots.is_range:
            slot = integer(own)
            return slot - slots.low if slots.low <= slot <= slots.low + slots.count - 1 else -1
        low, high = 0, slots.count - 1
        while low < high:
            middle = (low + high) >> 1
            if read_key(slots.keys, uniform(1, middle)) < own:
                low = middle + 1
            else:
                high = middle
        return low if read_key(slots.keys, uniform(1, low)) == own else -1

    return slot_of


def tally(spec: TallySpec) -> Kernel:
    label, items = PacketType(spec.labels.dtype), spec.items
    read_label, slot_of = reader(spec.labels, label), _slot_finder(label)
    read = reader(spec.values, PacketType(spec.values.dtype))
    begin, include, end = factory(spec.body.factory)(spec.body, spec.rank)

    @kernel
    def tally_runs(
        item: Item,
        values: ArrayArguments,
        labels: ArrayArguments,
        slots: Slots,
        table: Table,
        shape: Index,
        share: int,
    ) -> None:
        worker = item.get_group().get_group_id(0) * items + item.get_local_id(0)
        done, stop = worker * share, min(volume(shape), (worker + 1) * share)
        copy = worker % table.copies * slots.count
        while done < stop:
            row, x = unravel(done, shape), 0
            length = min(shape[-1] - row[-1], stop - done)
            while x < length:
                own, first = read_label(labels, moved(row, x)), x
                slot, x = slot_of(own, slots), x + 1
                if slot < 0:
                    while x < length and read_label(labels, moved(row, x)) == own:
                        x += 1
                    continue
                run, at = (slot, (copy + slot) * table.width, worker), moved(row, first)
                state = include(begin(table, run), read(values, at), at, table, run)
                while x < length and read_label(labels, moved(row, x)) == own:
                    state = include(state, read(values, moved(row, x)), moved(row, x), table, run)
                    x += 1
                end(state, at, x - first, table, run)
            done += length

    return tally_runs
