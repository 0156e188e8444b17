"""Scans lines on a CPU, with one packet for each however short.

Spare lanes read the start of the next line, and write where its scan is about to go.
"""

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import ragged_reader, writer
from syclten._device.language import (
    Item,
    Kernel,
    PacketType,
    kernel,
    registers,
    replace,
    rolled,
    shifted,
    unravel,
)
from syclten._ops.lines.kernels.algebras import monoid
from syclten._ops.lines.kernels.block_scan import lane_scanner
from syclten._ops.lines.kernels.checks import retracer
from syclten._ops.lines.specs import Rows, ShortScanSpec, Sweep


def short_scan(spec: ShortScanSpec) -> Kernel:
    algebra, lanes = spec.algebra, spec.lanes
    neutral_of, scan_lanes = monoid(algebra, lanes).neutral, lane_scanner(algebra, lanes)
    packet, checks = PacketType(algebra.dtype, lanes), algebra.guesses
    read_some, write = ragged_reader(spec.source, packet), writer(spec.target, spec.result, lanes)
    retrace = checks and retracer(Sweep(1, 1, lanes, along=True), algebra)

    @kernel
    def scan_rows(
        item: Item,
        source: ArrayArguments,
        target: ArrayArguments,
        rows: Rows,
        identity: Scalar,
        exclusive: int,
    ) -> None:
        cell, neutral = unravel(item.get_group().get_group_id(0), rows.grid), neutral_of(identity)
        first, length = cell[-2] * rows.height, rows.shape[-1]
        last = min(first + rows.height, rows.shape[-2]) - 1
        following = read_some(source, replace(cell, -2, first), length, neutral)
        values, states = registers(packet, 1), registers(packet, 1)
        for n in rolled(first, last + 1):
            if checks:
                values[0] = following
                retrace(states, values, neutral, neutral)
            scanned = states[0] if checks else scan_lanes(following, neutral)
            if exclusive:
                scanned = shifted(neutral, scanned, lanes - 1)
            # The next line is read first, as it may be the target. The last has no room to spare.
            if n + 1 < last:
                following = read_some(source, replace(cell, -2, n + 1), lanes, neutral)
                write(target, replace(cell, -2, n), scanned, lanes)
            else:
                following = read_some(source, replace(cell, -2, last), length, neutral)
                write(target, replace(cell, -2, n), scanned, length)

    return scan_rows
