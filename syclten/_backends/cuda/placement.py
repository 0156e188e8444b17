"""Calls on CuPy's arrays."""

import functools
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import cupy
import numpy as np

from syclten._backends.cuda.engine import CudaEngine
from syclten._backends.protocol import Array, Buffer, forced_family
from syclten._core.dtypes import DType
from syclten._core.views import Shape

_engine = functools.cache(CudaEngine)


class StreamPlacement:
    """Everything goes to the arrays' own GPU and its current stream, and nothing waits."""

    library = cupy

    def __init__(self, arrays: Sequence[Array]) -> None:
        indices = {array.data.device_id for array in arrays}
        if len(indices) > 1:
            raise ValueError(f"the operands are on different GPUs: {sorted(indices)}")
        self.index = indices.pop()
        self.engine = _engine(self.index, forced_family() == "gpu")

    def describe(self, array: Array) -> Buffer:
        dtype, address = array.dtype, array.data.ptr
        # A misaligned access would end the whole CUDA context.
        if math.gcd(address, *array.strides) % dtype.itemsize and array.size:
            raise ValueError(f"a {dtype} array is not aligned to its elements; pass a copy of it")
        strides = tuple([stride // dtype.itemsize for stride in array.strides])
        return Buffer(array, dtype, array.shape, strides, address)

    def is_writable(self, array: Array) -> bool:
        return True

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        with cupy.cuda.Device(self.index):
            # CuPy stages a private copy in pinned memory, unless the array is pinned already.
            return self.describe(cupy.asarray(host.copy(order="K")))

    def allocate(self, shape: Shape, dtype: DType, strides: Shape) -> Buffer:
        with cupy.cuda.Device(self.index):
            memory = cupy.cuda.alloc(math.prod(shape) * dtype.itemsize)
            array = cupy.ndarray(shape, dtype, memory, [n * dtype.itemsize for n in strides])
        return Buffer(array, dtype, shape, strides, memory.ptr)

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array.get(order="A"))

    def download_later(self, array: Array) -> Callable[[], np.ndarray[Any, Any]]:
        with cupy.cuda.Device(self.index):
            host: Any = np.ndarray(
                array.shape, array.dtype, cupy.cuda.alloc_pinned_memory(array.nbytes)
            )
            array.get(out=host, blocking=False)
            copied = cupy.cuda.get_current_stream().record()

        def wait() -> np.ndarray[Any, Any]:
            copied.synchronize()
            return host

        return wait

    def selected(self) -> AbstractContextManager[Any]:
        return cupy.cuda.Device(self.index)

    def finish(self) -> None:
        pass
