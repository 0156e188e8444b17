"""Calls on dpnp's arrays."""

import ctypes
import math
import mmap
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import dpctl
import dpnp
import numpy as np
from dpnp.tensor import usm_ndarray

from syclten._arrays.protocol import LAYOUTS, describe_host
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.views import Shape, dense_strides
from syclten._runtimes.sycl.engine import engine_for
from syclten._runtimes.sycl.ordering import in_order, release_finished
from syclten._runtimes.sycl.startup import start_dpnp

# NumPy's threshold. Faulting in small pages takes several times as long as a 3x3 filter.
HUGE_PAGES_FROM = 4 << 20


class QueuePlacement:
    """New arrays are dpnp's, and nothing waits."""

    library = dpnp

    def __init__(self, queue: dpctl.SyclQueue, usm_type: str) -> None:
        self.queue, self.usm_type = queue, usm_type
        self.engine = engine_for(queue)
        start_dpnp()

    def describe(self, array: Array) -> Buffer:
        usm = array.get_array()
        return Buffer(array, usm.dtype, usm.shape, usm.strides, usm._pointer)

    def address(self, array: Array) -> int:
        address: int = array.get_array()._pointer
        return address

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writable)

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        snapshot = describe_host(host.copy(order="K"))
        if self.engine.reaches_host:
            return snapshot
        # dpnp.asarray would wait for all the work in the queue.
        array, nbytes = self.allocator(host.shape, host.dtype, snapshot.strides)(), host.nbytes
        if nbytes:
            pinned = dpctl.memory.MemoryUSMHost(nbytes, queue=self.queue)
            memoryview(pinned)[:] = snapshot.array.ravel(order="K").view(np.uint8).data
            memory = array.get_array().usm_data
            copy = self.queue.memcpy_async
            in_order(
                self.queue, lambda earlier: copy(memory, pinned, nbytes, earlier), (memory, pinned)
            )
        return self.describe(array)

    def allocator(self, shape: Shape, dtype: DType, strides: Shape) -> Callable[[], Array]:
        nbytes, where = math.prod(shape) * dtype.itemsize, {"queue": self.queue}

        def allocate() -> Array:
            if nbytes >= HUGE_PAGES_FROM:
                release_finished(self.queue)
            try:
                # dpnp.ndarray would take as long again to settle what is settled.
                usm = usm_ndarray(shape, dtype, strides, self.usm_type, buffer_ctor_kwargs=where)
            except dpctl.memory.USMAllocationError as error:
                device = self.queue.sycl_device.name
                raise MemoryError(f"{device} has no room for {nbytes:,} bytes") from error
            if nbytes >= HUGE_PAGES_FROM and self.engine.reaches_host:
                _ask_for_huge_pages(usm._pointer, nbytes)
            return dpnp.ndarray._create_from_usm_ndarray(usm)

        return allocate

    def can_wait(self) -> bool:
        return True

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(dpnp.asnumpy(array, order="K"))

    def for_transforms(self) -> "QueuePlacement":
        return self

    def outbox(self, shape: Shape, dtype: DType) -> Buffer:
        strides = dense_strides(shape, tuple(range(len(shape))))
        return self.describe(self.allocator(shape, dtype, strides)())

    def collect_later(self, outbox: Array) -> Callable[[], np.ndarray[Any, Any]]:
        host = self.download(outbox)
        return lambda: host

    def transform(self, name: str, blocks: Array, sizes: Shape) -> Array:
        from syclten._arrays.dpnp_fft import transform

        return transform(name, blocks, sizes)

    def selected(self) -> AbstractContextManager[Any]:
        return nullcontext()  # dpnp follows its operands

    def finish(self) -> None:
        pass


def beside(arrays: Sequence[Array]) -> QueuePlacement:
    queue, usm_type = arrays[0].sycl_queue, arrays[0].usm_type
    for array in arrays[1:]:
        if array.sycl_queue != queue or array.usm_type != usm_type:
            usm_type, queue = dpnp.dpnp_utils.get_usm_allocations(arrays)
            break
    return QueuePlacement(queue, usm_type)


def _ask_for_huge_pages(address: int, nbytes: int) -> None:
    skipped = -address % mmap.PAGESIZE
    start, length = ctypes.c_void_p(address + skipped), ctypes.c_size_t(nbytes - skipped)
    ctypes.CDLL(None).madvise(start, length, mmap.MADV_HUGEPAGE)


def _layout(array: Array) -> Hashable:
    usm = array.get_array()
    kind: object = type(usm.usm_data)  # `usm_type` would ask the driver
    return usm.dtype, usm.shape, usm.strides, usm.sycl_queue, kind, usm.flags.writable


LAYOUTS[dpnp.ndarray] = _layout
