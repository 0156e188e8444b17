"""NumPy's arrays on the SYCL CPU device, which unlike the native runtime can run work-groups."""

from typing import Any

import numpy as np

from syclten._arrays.numpy import HostPlacement
from syclten._arrays.protocol import Transformer
from syclten._core.buffers import Array
from syclten._runtimes.protocol import Queue
from syclten._runtimes.sycl.discovery import host_queue


class SyclHostPlacement(HostPlacement):
    """The device works on NumPy's own memory, and the call waits for it."""

    queue: Queue

    def __init__(self) -> None:
        self.queue = host_queue()  # first, as it says why dpctl cannot be imported
        from syclten._runtimes.sycl.engine import engine_for

        super().__init__(engine_for(self.queue))

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        self.finish()
        return super().download(array)

    def for_transforms(self) -> Transformer:
        """dpnp's FFT runs in order with the kernels, which SciPy's would not."""
        from syclten._arrays.dpnp import QueuePlacement

        return QueuePlacement(self.queue, "device")

    def finish(self) -> None:
        self.queue.wait()
