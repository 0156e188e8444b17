"""Decides where a call runs, from the arrays that it was given."""

import functools
import importlib
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from syclten._arrays.numpy import HostPlacement
from syclten._arrays.numpy_on_sycl import SyclHostPlacement
from syclten._arrays.protocol import Placement
from syclten._core.errors import DeviceError
from syclten._core.forks import importing
from syclten._runtimes.cuda import discovery as cuda
from syclten._runtimes.native import discovery as native
from syclten._runtimes.protocol import Device, forced_family
from syclten._runtimes.sycl import discovery as sycl

_HOST_TYPES = (np.ndarray, np.generic, list, tuple, range, bool, int, float, complex)
_CURES = {
    "xarray": "pass a DataArray's x.data, and put the labels back with x.copy(data=result)",
    "pandas": "pass x.to_numpy()",
    "h5py": "read it with x[...], or in chunks with dask.array.from_array(x)",
    "zarr": "read it with x[...], or in chunks with dask.array.from_zarr(x)",
    "PIL": "pass numpy.asarray(x)",
}


def place(operands: Mapping[str, Any]) -> Placement:
    """The placement for these operands and `out`, by their names in the call."""
    on_sycl, on_cuda = on_devices(operands)
    if on_sycl and on_cuda:
        raise TypeError("dpnp and CuPy arrays cannot be mixed; copy them to one device first")
    if on_cuda:
        return _adapter("cupy").StreamPlacement(on_cuda)
    if on_sycl:
        return _adapter("dpnp").beside(on_sycl)
    family = forced_family()
    return SyclHostPlacement() if family == "gpu" else _native_placement(family == "cpu")


@functools.cache
def _native_placement(forced: bool) -> Placement:
    if cause := native.why_no_device():
        raise DeviceError(f"NumPy arrays run on the native CPU runtime, but {cause}")
    with importing:
        from syclten._runtimes.native.engine import NativeEngine  # which loads LLVM

    return HostPlacement(NativeEngine(forced))


def on_devices(operands: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
    """The dpnp arrays and the CuPy arrays. The rest are checked to be what the host may hold."""
    # If a library has not been imported, no operand can be its array.
    dpnp_array = getattr(sys.modules.get("dpnp"), "ndarray", ())
    cupy_array = getattr(sys.modules.get("cupy"), "ndarray", ())
    on_sycl, on_cuda = [], []
    for name, operand in operands.items():
        if isinstance(operand, dpnp_array):
            on_sycl.append(operand)
        elif isinstance(operand, cupy_array):
            on_cuda.append(operand)
        else:
            _check_host_operand(operand, name)
    return on_sycl, on_cuda


@functools.cache
def _adapter(name: str) -> ModuleType:
    """Imported at first use, so that no adapter needs another's packages."""
    return importlib.import_module(f"syclten._arrays.{name}")


def is_on_host(operand: Any) -> bool:
    return isinstance(operand, _HOST_TYPES)


def _check_host_operand(operand: Any, name: str, nested: bool = False) -> None:
    if isinstance(operand, list | tuple):
        if not set(map(type, operand)) <= {bool, int, float, complex}:
            for member in operand:
                _check_host_operand(member, name, nested=True)
    elif not is_on_host(operand):
        kind = f"{type(operand).__module__.partition('.')[0]}.{type(operand).__qualname__}"
        if kind in ("dask.Array", "syclten.Chunked"):
            raise TypeError(f"{name} cannot be a Dask array here; use map_blocks, or compute()")
        if nested:
            raise TypeError(f"{name} is a list, and may hold numbers or NumPy arrays, not {kind}")
        cure = _CURES.get(kind.partition(".")[0])
        raise TypeError(
            f"{name} must be a dpnp, CuPy or NumPy array, another that offers DLPack, a list or a "
            f"scalar, not {kind}" + (f"; {cure}" if cure else "")
        )
    elif isinstance(operand, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise TypeError(
            f"{name} {'holds' if nested else 'is'} a masked array, whose mask would be ignored; "
            "use its .filled(value) to say what the masked elements stand for"
        )


def devices() -> list[Device]:
    """Every device that syclten can use.

    Returns
    -------
    list of records
        Each has a ``name``, a ``backend`` (``"sycl"``, ``"cuda"`` or ``"native"``), a ``kind``
        (``"cpu"`` or ``"gpu"``) and ``asarray(host_array)``, which copies an array there. GPUs
        come first, and the native CPU, whose arrays are NumPy's, comes last.

    Examples
    --------
    >>> device = syclten.devices()[0]
    >>> device.asarray([1, 2, 3]).shape
    (3,)
    """
    with importing:
        found = cuda.devices() + sycl.devices() + native.devices()
    return sorted(found, key=lambda device: device.kind != "gpu")
