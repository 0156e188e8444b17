"""What a call needs of a runtime."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from syclten._compiler.process import Compiler
from syclten._core.buffers import Array
from syclten._core.hardware import Family, Hardware
from syclten._core.launches import Launch


class Queue(Hashable, Protocol):
    """dpctl's."""

    def submit_async(self, *arguments: object) -> object: ...

    def wait(self) -> None: ...


class Submitter(Protocol):
    """The part of a placement that a launch sees."""

    @property
    def queue(self) -> Queue | None:
        """Where SYCL work goes. CUDA's goes to the current stream, and native work runs at once."""


Runnable = Callable[[Submitter, Sequence[Array], Sequence[int], Sequence[int]], None]
"""A loaded launch, which takes its slots' arrays, their addresses, and its words.

It waits only if it is native.
"""


class Engine(Hashable, Protocol):
    """A device with its loaded kernels. There is one for each device and family of schedules."""

    hardware: Hardware
    compiler: Compiler

    def load(self, launch: Launch) -> Runnable: ...


@dataclass(frozen=True)
class Device:
    """A device that syclten can use."""

    name: str
    backend: Literal["sycl", "cuda", "native"]
    kind: Literal["cpu", "gpu"]
    _handle: Hashable = field(repr=False)
    _upload: Callable[[Any, Any], Array] = field(repr=False, compare=False)

    def asarray(self, host_array: Any) -> Array:
        """A copy of `host_array` on this device, in the machine's byte order."""
        return self._upload(self._handle, _unswapped(host_array))


def _unswapped(data: Any) -> Any:
    """The same data, with any array in it in the machine's byte order."""
    if isinstance(data, list | tuple) and data and not np.isscalar(data[0]):
        return [_unswapped(part) for part in data]
    dtype = getattr(data, "dtype", None)
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        return np.asarray(data, dtype.newbyteorder("="))
    return data


# Every call asks, and `os.environ.get` would take a tenth of a small one to find it unset.
_environment = getattr(os.environ, "_data", os.environ)
_SCHEDULE = getattr(os.environ, "encodekey", str)("SYCLTEN_SCHEDULE")


def forced_family() -> Family | None:
    if _SCHEDULE not in _environment:
        return None
    name = os.environ.get("SYCLTEN_SCHEDULE") or None
    if name not in (None, "cpu", "gpu"):
        raise ValueError(f"SYCLTEN_SCHEDULE must be 'cpu' or 'gpu', not {name!r}")
    return name  # type: ignore[return-value]
