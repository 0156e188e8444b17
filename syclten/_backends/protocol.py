"""What an operation needs of a back end."""

import os
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from syclten._backends.compiler import Compiler
from syclten._core.dtypes import DType
from syclten._core.hardware import Family, Hardware
from syclten._core.launches import Launch
from syclten._core.views import Shape, View

Array = Any
"""A dpnp, CuPy or NumPy array."""


class Buffer(NamedTuple):
    """An array as a kernel sees it. Strides count elements."""

    array: Array
    dtype: DType
    shape: Shape
    strides: Shape
    address: int
    """Of the first element."""
    allocation: Any = None
    """What the driver knows the memory by, if not its address."""

    def view(self, slot: int) -> View:
        return View(slot, self.dtype, self.shape, self.strides)


Runnable = Callable[[Any, Sequence[Buffer], Sequence[int]], None]
"""A loaded launch. It takes a placement, its slots' buffers and its words, and does not wait."""


class Engine(Hashable, Protocol):
    """A device with its loaded kernels. There is one for each device and family of schedules."""

    hardware: Hardware
    compiler: Compiler

    def load(self, launch: Launch) -> Runnable: ...


class Placement(Protocol):
    """Where one call runs, and where its new arrays go."""

    library: Any
    """The module that new arrays belong to."""

    @property
    def engine(self) -> Engine: ...

    def describe(self, array: Array) -> Buffer:
        """The buffer of a device array, or of a NumPy array that the device can use in place."""

    def is_writable(self, array: Array) -> bool:
        """Whether a device array may be written."""

    def upload(self, host: np.ndarray[Any, Any]) -> Buffer:
        """Make a NumPy array readable, without waiting. Its owner may change it afterwards."""

    def allocate(self, shape: Shape, dtype: DType, strides: Shape) -> Buffer:
        """A new array with these dense strides."""

    def download(self, array: Array) -> np.ndarray[Any, Any]: ...

    def for_transforms(self) -> "Transformer":
        """Where this call's FFT keeps its blocks."""

    def selected(self) -> AbstractContextManager[Any]:
        """A context in which the library's own functions run here."""

    def finish(self) -> None:
        """End a call, by waiting if its result is a NumPy array."""


class Transformer(Placement, Protocol):
    """A placement whose library has an FFT on the device."""

    def download_later(self, array: Array) -> Callable[[], np.ndarray[Any, Any]]:
        """A function that waits for a C-ordered array's present values, but for no later work."""

    def transform(self, name: str, blocks: Array, sizes: Shape, norm: str) -> Array:
        """The library's FFT of this name, along the last axes. It may overwrite `blocks`."""


@dataclass(frozen=True)
class Device:
    """A device that syclten can use."""

    name: str
    backend: Literal["sycl", "cuda"]
    kind: Literal["cpu", "gpu"]
    _handle: Hashable = field(repr=False)
    _upload: Callable[[Any, Any], Array] = field(repr=False, compare=False)

    def asarray(self, host_array: Any) -> Array:
        """A copy of `host_array` on this device."""
        return self._upload(self._handle, host_array)


def forced_family() -> Family | None:
    name = os.environ.get("SYCLTEN_SCHEDULE") or None
    if name not in (None, "cpu", "gpu"):
        raise ValueError(f"SYCLTEN_SCHEDULE must be 'cpu' or 'gpu', not {name!r}")
    return name  # type: ignore[return-value]


def describe_host(array: np.ndarray[Any, Any]) -> Buffer:
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return Buffer(array, array.dtype, array.shape, strides, array.__array_interface__["data"][0])


def is_plain(array: np.ndarray[Any, Any]) -> bool:
    """Whether kernels can address a NumPy array's elements."""
    whole = all(stride % array.itemsize == 0 for stride in array.strides)
    return whole and array.flags.aligned and array.dtype.isnative


def in_bytes(strides: Shape, dtype: DType) -> Shape:
    return tuple([stride * dtype.itemsize for stride in strides])
