"""Calls on a SYCL queue: with dpnp's arrays, or on the CPU device with NumPy's."""

import ctypes
import functools
import math
import mmap
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from syclten._backends.protocol import Array, Buffer, describe_host, forced_family, is_plain
from syclten._backends.sycl.discovery import FORKED_WHILE_RUNNING, why_no_cpu_device
from syclten._backends.sycl.startup import start_dpnp
from syclten._core.dtypes import DType
from syclten._core.errors import DeviceError
from syclten._core.hardware import Family
from syclten._core.views import Shape

try:
    import dpctl
    import dpnp
except ImportError as error:
    raise DeviceError(f"there is no SYCL device: {why_no_cpu_device()}") from error

from syclten._backends.sycl.engine import SyclEngine
from syclten._backends.sycl.ordering import in_order, release_finished

# NumPy's threshold. Faulting in small pages takes several times as long as a 3x3 filter.
HUGE_PAGES_FROM = 4 << 20


class QueuePlacement:
    """New arrays are dpnp's, and nothing waits."""

    library = dpnp

    def __init__(self, queue: dpctl.SyclQueue, usm_type: str) -> None:
        if FORKED_WHILE_RUNNING:
            raise DeviceError(
                "SYCL does not survive fork(), and this process was forked after using it; "
                "start workers with multiprocessing's 'spawn' or 'forkserver' method"
            )
        self.queue, self.usm_type = queue, usm_type
        self.engine = _engine(queue, forced_family())

    def describe(self, array: Array) -> Buffer:
        usm = array.get_array()
        memory = usm.usm_data
        return Buffer(
            array, usm.dtype, usm.shape, usm.strides, usm._pointer, (memory, memory._pointer)
        )

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writable)

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        snapshot = describe_host(host.copy(order="K"))
        if self.engine.reaches_host:
            return snapshot
        # dpnp.asarray would wait for all the work in the queue.
        buffer, nbytes = self.allocate(host.shape, host.dtype, snapshot.strides), host.nbytes
        if nbytes:
            pinned = dpctl.memory.MemoryUSMHost(nbytes, queue=self.queue)
            memoryview(pinned)[:] = snapshot.array.ravel(order="K").view(np.uint8).data
            memory = buffer.allocation[0]
            copy = self.queue.memcpy_async
            in_order(
                self.queue, lambda earlier: copy(memory, pinned, nbytes, earlier), (memory, pinned)
            )
        return buffer

    def allocate(self, shape: Shape, dtype: DType, strides: Shape) -> Buffer:
        nbytes = math.prod(shape) * dtype.itemsize
        if nbytes >= HUGE_PAGES_FROM:
            release_finished(self.queue)
        try:
            array = dpnp.ndarray(
                shape,
                dtype,
                strides=_in_bytes(strides, dtype),
                usm_type=self.usm_type,
                sycl_queue=self.queue,
            )
        except dpctl.memory.USMAllocationError as error:
            device = self.queue.sycl_device.name
            raise MemoryError(f"{device} has no room for {nbytes:,} bytes") from error
        buffer = self.describe(array)
        if nbytes >= HUGE_PAGES_FROM and self.engine.reaches_host:
            _ask_for_huge_pages(buffer.address, nbytes)
        return buffer

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(dpnp.asnumpy(array, order="K"))

    def download_later(self, array: Array) -> Callable[[], np.ndarray[Any, Any]]:
        host = self.download(array)
        return lambda: host

    def transform(self, name: str, blocks: Array, sizes: Shape, norm: str) -> Array:
        from syclten._backends.sycl.transforms import transform

        return transform(name, blocks, sizes, norm)

    def selected(self) -> AbstractContextManager[Any]:
        return nullcontext()  # dpnp follows its operands

    def finish(self) -> None:
        pass


class HostPlacement(QueuePlacement):
    """The CPU device works on NumPy's own memory, and the call waits for it."""

    library = np

    def describe(self, array: Array) -> Buffer:
        return describe_host(array)

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        return describe_host(host if is_plain(host) else host.copy(order="K"))

    def allocate(self, shape: Shape, dtype: DType, strides: Shape) -> Buffer:
        return describe_host(np.ndarray(shape, dtype, strides=_in_bytes(strides, dtype)))

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array)

    def finish(self) -> None:
        self.queue.wait()

    def with_device_arrays(self) -> QueuePlacement:
        """The same queue, for data that dpnp is to work on."""
        return QueuePlacement(self.queue, "device")


def beside(arrays: Sequence[Array]) -> QueuePlacement:
    queue, usm_type = arrays[0].sycl_queue, arrays[0].usm_type
    for array in arrays[1:]:
        if array.sycl_queue != queue or array.usm_type != usm_type:
            usm_type, queue = dpnp.dpnp_utils.get_usm_allocations(arrays)
            break
    return QueuePlacement(queue, usm_type)


def on_host() -> HostPlacement:
    return HostPlacement(_cpu_queue(), "host")


@functools.cache
def _cpu_queue() -> dpctl.SyclQueue:
    for device in dpctl.get_devices(device_type="cpu"):
        if device.has_aspect_usm_system_allocations:
            return dpctl.get_device_cached_queue(device)
    raise DeviceError(f"NumPy arrays run on the CPU SYCL device, but {why_no_cpu_device()}")


@functools.lru_cache(maxsize=256)
def _engine(queue: dpctl.SyclQueue, forced: Family | None) -> SyclEngine:
    return _engine_of(queue.sycl_context, queue.sycl_device, forced)


@functools.cache
def _engine_of(context: Any, device: Any, forced: Family | None) -> SyclEngine:
    start_dpnp()
    return SyclEngine(dpctl.SyclQueue(context, device), forced)


def _in_bytes(strides: Shape, dtype: DType) -> Shape:
    return tuple(stride * dtype.itemsize for stride in strides)


def _ask_for_huge_pages(address: int, nbytes: int) -> None:
    skipped = -address % mmap.PAGESIZE
    start, length = ctypes.c_void_p(address + skipped), ctypes.c_size_t(nbytes - skipped)
    ctypes.CDLL(None).madvise(start, length, mmap.MADV_HUGEPAGE)
