"""Calls on CuPy's arrays."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import cupy
import numpy as np
from cupy.cuda import runtime

from syclten._arrays.protocol import LAYOUTS, describe_host, in_bytes, in_elements
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.views import Shape
from syclten._runtimes.cuda.engine import CudaEngine
from syclten._runtimes.protocol import forced_family

ALREADY_SELECTED = nullcontext()

_engine = functools.cache(CudaEngine)


class StreamPlacement:
    """Everything goes to the arrays' own GPU and its current stream, and nothing waits."""

    library = cupy
    queue = None

    def __init__(self, arrays: Sequence[Array]) -> None:
        indices = {array.data.device_id for array in arrays}
        if len(indices) > 1:
            raise ValueError(f"the operands are on different GPUs: {sorted(indices)}")
        self.index = indices.pop()
        self.engine = _engine(self.index, forced_family() == "gpu")

    def describe(self, array: Array) -> Buffer:
        if math.gcd(*array.strides) % array.itemsize:
            _refuse_misaligned(array)
        strides = in_elements(array.strides, array.itemsize)
        return Buffer(array, array.dtype, array.shape, strides, self.address(array))

    def address(self, array: Array) -> int:
        address: int = array.data.ptr
        if address % array.itemsize:
            _refuse_misaligned(array)
        return address

    def is_writable(self, array: Array) -> bool:
        return True

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        with self.selected():
            # CuPy stages a private copy in pinned memory, unless the array is pinned already.
            return self.describe(cupy.asarray(host.copy(order="K")))

    def allocator(self, shape: Shape, dtype: DType, strides: Shape) -> Callable[[], Array]:
        nbytes, byte_strides = math.prod(shape) * dtype.itemsize, in_bytes(strides, dtype)

        def allocate() -> Array:
            if runtime.getDevice() == self.index:
                return cupy.ndarray(shape, dtype, cupy.cuda.alloc(nbytes), byte_strides)
            with self.selected():
                return allocate()

        return allocate

    def can_wait(self) -> bool:
        with self.selected():
            return not cupy.cuda.get_current_stream().is_capturing()

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array.get(order="A"))

    def for_transforms(self) -> "StreamPlacement":
        return self

    def outbox(self, shape: Shape, dtype: DType) -> Buffer:
        """Kernels reach pinned memory themselves, which saves a copy between two launches."""
        pinned = cupy.cuda.alloc_pinned_memory(math.prod(shape) * dtype.itemsize)
        return describe_host(np.ndarray(shape, dtype, pinned))

    def collect_later(self, outbox: Array) -> Callable[[], np.ndarray[Any, Any]]:
        with self.selected():
            filled = cupy.cuda.Event(disable_timing=True)
            filled.record()

        def wait() -> np.ndarray[Any, Any]:
            filled.synchronize()
            return np.asarray(outbox)

        return wait

    def transform(self, name: str, blocks: Array, sizes: Shape) -> Array:
        from syclten._arrays.cupy_fft import transform

        return transform(name, blocks, sizes)

    def selected(self) -> AbstractContextManager[Any]:
        # Entering a device costs as much as a launch.
        return (
            ALREADY_SELECTED if runtime.getDevice() == self.index else cupy.cuda.Device(self.index)
        )

    def finish(self) -> None:
        pass


def _refuse_misaligned(array: Array) -> None:
    """One access to it would end the whole CUDA context."""
    if array.size:
        raise ValueError(f"a {array.dtype} array is not aligned to its elements; pass a copy of it")


def _layout(array: Array) -> Hashable:
    """With the stream, as what a call has uploaded is in order only with that."""
    index = array.data.device_id
    return array.dtype, array.shape, array.strides, index, cupy.cuda.get_current_stream(index).ptr


LAYOUTS[cupy.ndarray] = _layout
