"""Teaches Dask to join, weigh and send dpnp arrays, as it does NumPy's and CuPy's.

Every process that holds such a chunk must learn it, in whichever of these ways comes first.
"""

import contextlib
import copyreg
import functools
import sys
import weakref
from typing import Any

import dpctl
import dpnp
import numpy as np
from dask.array.dispatch import concatenate_lookup
from dask.sizeof import sizeof

from syclten._call.foreign_memory import in_own_memory
from syclten._core.buffers import Array
from syclten._runtimes.sycl.startup import start_dpnp

_served_clients: "weakref.WeakSet[Any]" = weakref.WeakSet()


@functools.cache
def register() -> None:
    concatenate_lookup.register(dpnp.ndarray, _concatenate)
    sizeof.register(dpnp.ndarray, lambda array: array.nbytes)
    # Pickling serves all of graphs, their names, transfers between workers, and spilling.
    copyreg.pickle(dpnp.ndarray, _reduce)
    # Dask's threads must not race to dpnp's first work. A scheduler may have no device.
    with contextlib.suppress(dpctl.SyclDeviceCreationError):
        start_dpnp()


def register_everywhere() -> None:
    """Also on the current client's workers, which may hold chunks already."""
    register()
    if "distributed" not in sys.modules:
        return
    from distributed import default_client  # which waits, if another thread is importing it

    try:
        client = default_client()
    except ValueError:
        return
    if client not in _served_clients and not client.asynchronous:
        from syclten._dask.workers import DpnpChunks

        client.register_plugin(DpnpChunks(register))
        _served_clients.add(client)


def adopt(block: Array) -> Array:
    """Dask fuses this with the task that makes the block, on whatever cluster that will run."""
    register()
    return block


def _concatenate(arrays: Any, axis: int = 0) -> Array:
    return dpnp.concatenate([in_own_memory(array) for array in arrays], axis=axis)


def _reduce(array: Array) -> tuple[Any, ...]:
    return _restore, (array.asnumpy(), array.sycl_device.filter_string, array.usm_type)


def _restore(values: np.ndarray[Any, Any], device: str, usm_type: str) -> Array:
    """On the device of the same name if this process has one, and else on its default."""
    register()
    try:
        found = dpctl.SyclDevice(device)
    except dpctl.SyclDeviceCreationError:
        found = None
    return dpnp.asarray(values, device=found, usm_type=usm_type)
