"""Accumulates the least or the greatest value. A NaN wins."""

from functools import cache

import numpy as np

from syclten._core.launches import Scalar
from syclten._core.operators import identity_of
from syclten._device.language import PacketType, constant, device_func
from syclten._ops.morphology.specs import ExtremeSpec
from syclten._ops.window.kernels.bodies import Accumulator, every_tap, no_entries, table_entries


@cache
def extreme(spec: ExtremeSpec, packet: PacketType, at_once: int) -> Accumulator:
    pick, dtype = getattr(np, spec.pick), packet.element
    low, high = Scalar.of(identity_of(spec.pick, dtype), dtype)
    if spec.footprint is None:
        entries, counts = no_entries(at_once), every_tap
    else:
        entries = table_entries(spec.footprint, dtype, at_once)
        counts = device_func(lambda present: bool(present))
    return Accumulator(
        entries,
        empty=device_func(lambda: constant(packet, (low, high))),
        # The first operand is the one tested for NaN, and a value serves many totals.
        include=device_func(lambda total, value, present: pick(value, total)),
        merge=device_func(lambda a, b: pick(a, b)),
        counts=counts,
    )
