"""Named operators and users' functions, on packets."""

from functools import cache

import numpy as np

from syclten._core.operators import Operator
from syclten._device.language import (
    Kernel,
    Packet,
    PacketType,
    convert,
    device_func,
    members,
    splat,
    unrolled,
    with_lane,
)
from syclten._device.user_functions import scalar_function


@cache
def packet_operator(operator: Operator, packet: PacketType, swapped: bool = False) -> Kernel:
    if swapped:
        forwards = packet_operator(operator, packet)
        return device_func(lambda a, b: forwards(b, a))
    if isinstance(operator, str):
        ufunc = getattr(np, operator)
        return device_func(lambda a, b: convert(packet, ufunc(a, b)))
    function, scalar, lanes = scalar_function(operator, 2), PacketType(packet.element), packet.lanes

    @device_func
    def lane_by_lane(a: Packet, b: Packet) -> Packet:
        result = a
        for lane in unrolled(lanes):
            value = function(members(a[lane]), members(b[lane]))
            result = with_lane(result, lane, splat(scalar, value))
        return result

    return lane_by_lane
