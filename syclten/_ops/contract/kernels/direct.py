"""A CPU's product of matrices that are too small or too thin to repay staging.

Register blocks read the operands where they lie. A ragged block moves back over the one before.
"""

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    clip,
    constant,
    device_func,
    kernel,
    moved,
    registers,
    rolled,
    splat,
    unravel,
    unrolled,
)
from syclten._ops.contract.kernels.terms import accumulator
from syclten._ops.contract.specs import Boxes, DirectSpec


def _block_computer(spec: DirectSpec) -> Kernel:
    (rows, packets, lanes), semiring = spec.block, spec.semiring
    packet, total = PacketType(semiring.operands, lanes), PacketType(semiring.total, lanes)
    read_left = reader(spec.left, PacketType(semiring.operands))
    read_right, write = reader(spec.right, packet), writer(spec.target, spec.result, lanes)
    accumulate, size = accumulator(semiring, lanes), rows * packets

    @device_func
    def compute_block(
        arrays: tuple[ArrayArguments, ArrayArguments, ArrayArguments],
        boxes: Boxes,
        identity: Scalar,
        matrix: Index,
        top: int,
        start: int,
    ) -> None:
        (left, right, target), last = arrays, boxes.shape[-1] - lanes
        sums, row = registers(total, size), registers(packet, packets)
        for i in unrolled(size):
            sums[i] = constant(total, identity)
        for k in rolled(boxes.terms):
            for p in unrolled(packets):
                row[p] = read_right(right, moved(matrix, k, min(start + p * lanes, last)))
            for r in unrolled(rows):
                value = splat(packet, read_left(left, moved(matrix, top + r, k))[0])
                for p in unrolled(packets):
                    sums[r * packets + p] = accumulate(sums[r * packets + p], value, row[p])
        for r in unrolled(rows):
            for p in unrolled(packets):
                place = moved(matrix, top + r, min(start + p * lanes, last))
                write(target, place, sums[r * packets + p], lanes)

    return compute_block


def direct(spec: DirectSpec) -> Kernel:
    (rows, packets, lanes), compute_block = spec.block, _block_computer(spec)

    @kernel
    def multiply_directly(
        item: Item,
        left: ArrayArguments,
        right: ArrayArguments,
        target: ArrayArguments,
        boxes: Boxes,
        identity: Scalar,
    ) -> None:
        corner = unravel(item.get_group().get_group_id(0), boxes.grid) * boxes.box
        stop = clip(corner + boxes.box, 0, boxes.shape)
        for turn in rolled(stop[-3] - corner[-3]):
            matrix = moved(corner, turn, -corner[-2], -corner[-1])
            for y in rolled(corner[-2], stop[-2], rows):
                top = min(y, boxes.shape[-2] - rows)
                for start in rolled(corner[-1], stop[-1], packets * lanes):
                    compute_block((left, right, target), boxes, identity, matrix, top, start)

    return multiply_directly
