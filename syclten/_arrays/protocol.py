"""What an operation needs of an array library."""

import ctypes
import functools
import operator
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any, Protocol

import numpy as np

from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.views import Shape
from syclten._runtimes.protocol import Engine, Submitter

_word_at, _OBJECT_HEADER_BYTES = ctypes.c_size_t.from_address, object.__basicsize__

LAYOUTS: dict[type, Callable[[Array], Hashable]] = {
    np.ndarray: operator.attrgetter("dtype", "shape", "strides", "flags.num")
}
"""By an array's type, all but its address that a call depends on. Each adapter adds its own."""


class Placement(Submitter, Protocol):
    """Where one call runs, and where its new arrays go."""

    @property
    def library(self) -> Any:
        """The module that new arrays belong to."""

    @property
    def engine(self) -> Engine: ...

    def describe(self, array: Array) -> Buffer:
        """The buffer of a device array, or of a NumPy array that the device can use in place."""

    def address(self, array: Array) -> int:
        """That of its buffer, sooner."""

    def is_writable(self, array: Array) -> bool:
        """Whether a device array may be written."""

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        """Make a NumPy array readable, without waiting. Its owner may change it afterwards."""

    def allocator(self, shape: Shape, dtype: DType, strides: Shape) -> Callable[[], Array]:
        """A function that makes new arrays with these dense strides."""

    def can_wait(self) -> bool:
        """False while work is being captured in a graph, and so does not run."""

    def download(self, array: Array) -> np.ndarray[Any, Any]: ...

    def outbox(self, shape: Shape, dtype: DType) -> Buffer:
        """A new C-ordered array, in which kernels leave a few values for the host."""

    def collect_later(self, outbox: Array) -> Callable[[], np.ndarray[Any, Any]]:
        """A function that waits for what has been launched to fill it, but for no later work."""

    def for_transforms(self) -> "Transformer":
        """Where this call's FFT keeps its blocks."""

    def selected(self) -> AbstractContextManager[Any]:
        """A context in which the library's own functions run here."""

    def finish(self) -> None:
        """End a call, by waiting if its result is a NumPy array."""


class Transformer(Placement, Protocol):
    """A placement whose library has an FFT on the device."""

    def transform(self, name: str, blocks: Array, sizes: Shape) -> Array:
        """The library's FFT of this name on the last axes, unscaled. It may overwrite `blocks`."""


def unscaled(transform: str) -> str:
    """The `norm` with which the transform of this name scales nothing."""
    return "forward" if transform.startswith("i") else "backward"


def describe_host(array: np.ndarray[Any, Any]) -> Buffer:
    strides = in_elements(array.strides, array.itemsize)
    return Buffer(array, array.dtype, array.shape, strides, address_of(array))


def address_of(array: np.ndarray[Any, Any]) -> int:
    """The first field of NumPy's C struct. `array.ctypes.data` takes ten times as long."""
    return _word_at(id(array) + _OBJECT_HEADER_BYTES).value


def is_plain(array: np.ndarray[Any, Any]) -> bool:
    """Whether kernels can address a NumPy array's elements."""
    whole = all(stride % array.itemsize == 0 for stride in array.strides)
    return whole and array.flags.aligned and array.dtype.isnative


@functools.lru_cache(maxsize=1024)
def in_bytes(strides: Shape, dtype: DType) -> Shape:
    return tuple([stride * dtype.itemsize for stride in strides])


@functools.lru_cache(maxsize=1024)
def in_elements(strides: Shape, itemsize: int) -> Shape:
    return tuple([stride // itemsize for stride in strides])
