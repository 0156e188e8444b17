"""Plans calls for GPUs that are not at hand, and runs nothing."""

from unittest import mock

import numpy as np

from syclten._arrays import placement
from syclten._arrays.numpy import HostPlacement
from syclten._call import repeats
from syclten._runtimes.native.engine import COMPILER


class Planner:
    """An engine that only notes its launches."""

    compiler = COMPILER  # which is asked what a stencil reads

    def __init__(self, hardware):
        self.hardware, self.launches = hardware, []

    def load(self, launch):
        self.launches.append(launch)
        return lambda *arguments: None


class Blank(HostPlacement):
    """A call that reads a value back between its stages finds zeros."""

    def allocator(self, shape, dtype, strides):
        allocate = super().allocator(shape, dtype, strides)

        def zeros():
            array = allocate()
            array[...] = 0
            return array

        return zeros


def launches_of(hardware, call, shape, dtype):
    """Those of `call(x)`, for an array of this shape and dtype."""
    planner = Planner(hardware)
    with (
        mock.patch.object(placement, "_native_placement", return_value=Blank(planner)),
        mock.patch.dict("os.environ", SYCLTEN_SCHEDULE=""),
    ):
        repeats.replays.clear()
        call(np.zeros(shape, dtype))
        repeats.replays.clear()
    return planner.launches
