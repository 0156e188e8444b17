"""Sweeps a bundle of strands, tile by tile, from their first states to their last."""

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._device.access import ragged_reader, writer
from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    PacketType,
    group_barrier,
    kernel,
    load,
    moved,
    replace,
    rolled,
    splat,
    store,
)
from syclten._ops.recursive.kernels.forms import FORMS
from syclten._ops.recursive.specs import Course, Stages, SweepSpec
from syclten._ops.strands.kernels.tiles import advancer, bundle_finder, drainer, filler, places
from syclten._ops.strands.specs import Bundles


def sweep(spec: SweepSpec) -> Kernel:
    staging, state = spec.staging, spec.state
    lanes, width, length = staging.lanes, staging.width, staging.length
    packet, (item_step, sample_step) = PacketType(state, lanes), places(staging)
    find, later = bundle_finder(staging, state), advancer(staging)
    fill = filler(staging, spec.source, state)
    drain = drainer(staging, spec.target, state, spec.result)
    run, is_turned = FORMS[spec.form](packet, width), staging.is_turned
    read_states = ragged_reader(ArraySpec(state, None), packet)
    write_states = writer(ArraySpec(state, None), state, lanes)

    @kernel
    def sweep_bundle(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        bundles: Bundles,
        stages: Stages,
        course: Course,
        tile: Memory,
        rows: Memory,
    ) -> None:
        number, worker = item.get_group().get_group_id(0), item.get_local_id(0)
        corner, strands = find(number, bundles, tile, length, rows)
        mine = replace(replace(corner, -1, corner[-2 if is_turned else -1] + worker), -2, 0)
        own, states = number * stages.room * width + worker, stages.number * stages.order
        direction, zero = -1 if course.backwards else 1, splat(packet, 0)
        for done in rolled(0, course.length, length):
            count = min(length, course.length - done)
            index = later(corner, course.length - done - count if course.backwards else done)
            first = worker * item_step + (count - 1 if course.backwards else 0) * sample_step
            fill(item, source, index, strands, count, tile, rows, direction * length)
            if worker < strands:
                for k in rolled(0 if done else stages.room):
                    left = strands - worker if k < states else 0
                    value = read_states(course.first_states, moved(mine, k, 0), left, zero)
                    if course.is_steady and k < states:
                        value *= load(packet, tile, first)
                    store(stages.states, own + k * width, value)
                run(stages, own, tile, first, direction * sample_step, count)
            if course.writes:
                drain(item, target, index, strands, count, tile, rows, direction * length)
            group_barrier(item.get_group())
        for k in rolled(states if worker < strands else 0):
            value = load(packet, stages.states, own + k * width)
            write_states(course.last_states, moved(mine, k, 0), value, strands - worker)

    return sweep_bundle
