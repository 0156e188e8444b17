"""Calls on NumPy's arrays, which kernels read and write where they lie."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from syclten._arrays.protocol import (
    Transformer,
    address_of,
    describe_host,
    in_bytes,
    is_plain,
    unscaled,
)
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.forks import importing
from syclten._core.views import Shape
from syclten._runtimes.native.threads import thread_count
from syclten._runtimes.protocol import Engine, Queue


class HostPlacement:
    """With an engine whose launches are over when they return."""

    library = np
    queue: Queue | None = None
    address = staticmethod(address_of)

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def describe(self, array: Array) -> Buffer:
        return describe_host(array)

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        return describe_host(host if is_plain(host) else host.copy(order="K"))

    def allocator(self, shape: Shape, dtype: DType, strides: Shape) -> Callable[[], Array]:
        return functools.partial(np.ndarray, shape, dtype, None, 0, in_bytes(strides, dtype))

    def can_wait(self) -> bool:
        return True

    def download(self, array: Array) -> np.ndarray[Any, Any]:
        return np.asarray(array)

    def for_transforms(self) -> Transformer:
        return self

    def outbox(self, shape: Shape, dtype: DType) -> Buffer:
        return describe_host(np.zeros(shape, dtype))

    def collect_later(self, outbox: Array) -> Callable[[], np.ndarray[Any, Any]]:
        return functools.partial(self.download, outbox)

    def transform(self, name: str, blocks: Array, sizes: Shape) -> Array:
        with importing:
            import scipy.fft

        axes, function = range(-len(sizes), 0), getattr(scipy.fft, name)
        norm = unscaled(name)
        return function(blocks, sizes, axes, norm, overwrite_x=True, workers=thread_count())

    def selected(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def finish(self) -> None:
        pass
