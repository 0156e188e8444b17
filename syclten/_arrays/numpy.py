"""Calls on NumPy's arrays. They do without dpnp, which would take 300 MB of each process."""

import functools
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from syclten._arrays.protocol import Transformer, describe_host, in_bytes, is_plain
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.errors import DeviceError
from syclten._core.views import Shape
from syclten._runtimes.sycl.discovery import why_no_cpu_device

try:
    import dpctl
except ImportError as error:
    raise DeviceError(f"there is no SYCL device: {why_no_cpu_device()}") from error

from syclten._runtimes.sycl.engine import engine_for


class HostPlacement:
    """The CPU device works on NumPy's own memory, and the call waits for it."""

    library = np

    def __init__(self) -> None:
        self.queue = _cpu_queue()
        self.engine = engine_for(self.queue)

    def describe(self, array: Array) -> Buffer:
        return describe_host(array)

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        return describe_host(host if is_plain(host) else host.copy(order="K"))

    def allocate(self, shape: Shape, dtype: DType, strides: Shape) -> Buffer:
        return describe_host(np.ndarray(shape, dtype, strides=in_bytes(strides, dtype)))

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array)

    def for_transforms(self) -> Transformer:
        """NumPy's data is transformed by dpnp, on the queue that runs the kernels."""
        from syclten._arrays.dpnp import QueuePlacement

        return QueuePlacement(self.queue, "device")

    def selected(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def finish(self) -> None:
        self.queue.wait()


@functools.cache
def _cpu_queue() -> dpctl.SyclQueue:
    for device in dpctl.get_devices(device_type="cpu"):
        if device.has_aspect_usm_system_allocations:
            return dpctl.get_device_cached_queue(device)
    raise DeviceError(f"NumPy arrays run on the CPU SYCL device, but {why_no_cpu_device()}")
