"""Plans a copy between any two layouts."""

import math
from collections.abc import Sequence

from syclten._core.dtypes import working
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan
from syclten._core.specs.copy import CopySpec
from syclten._core.views import Axis, View, ceil_div, memory_order, merged
from syclten._schedules.packets import cpu_lanes, group_size


def plan_copy(hardware: Hardware, inputs: Sequence[View], target: View, settings: None) -> Plan:
    axes = merged(memory_order(target), [target, *inputs])
    axes = [Axis(1)] * (2 - len(axes)) + axes
    source, target = inputs[0].remap(axes), target.remap(axes)
    on_cpu = hardware.family == "cpu"
    lanes = cpu_lanes(hardware, working(source.dtype)) if on_cpu else 1
    items, packets = group_size(hardware), 1024 if on_cpu else 8
    spec = CopySpec(source.spec(), target.spec(), len(axes), items, lanes, packets)
    width = ceil_div(target.shape[-1], lanes)
    groups = ceil_div(math.prod(target.shape[:-1]) * width, items * packets)
    arguments = (source.arguments(), target.arguments(), Index(target.shape), width)
    return Plan((Launch(spec, groups, items, arguments),))
