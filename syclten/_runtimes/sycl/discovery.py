"""Finds SYCL devices, and says why when there are none."""

import contextlib
import functools
import os
import sys
from typing import Any

from syclten._compiler.packages import installed_file
from syclten._core.buffers import Array
from syclten._core.errors import DeviceError
from syclten._core.forks import after_fork
from syclten._runtimes.protocol import Device, Queue
from syclten._runtimes.sycl.startup import start_dpnp
from syclten._runtimes.sycl.toolchain import why_not_this_system

_CPU_DRIVER = "libintelocl.so"

FORKED_WHILE_RUNNING: set[bool] = set()
"""Not empty in a child of a process that had run a kernel, dpnp's or ours. A launch would hang."""


def _note_fork() -> None:
    orders = getattr(sys.modules.get("dpctl.utils"), "SequentialOrderManager", None)
    if orders is not None and orders._map.get():
        FORKED_WHILE_RUNNING.add(True)


after_fork(_note_fork)


def announce_cpu_driver() -> None:
    """Tell the OpenCL loader of the CPU runtime's wheel, whose own ICD file holds no real path.

    The loader reads the variable once, at the process's first device query.
    """
    listed = [path for path in os.environ.get("OCL_ICD_FILENAMES", "").split(":") if path]
    if any(os.path.basename(path) == _CPU_DRIVER and os.path.exists(path) for path in listed):
        return
    driver = cpu_driver()
    if driver:
        os.environ["OCL_ICD_FILENAMES"] = ":".join([*listed, driver])


def cpu_driver() -> str | None:
    return installed_file("intel-opencl-rt", _CPU_DRIVER)


def devices() -> list[Device]:
    try:
        import dpctl
    except ImportError:
        return []
    return [
        Device(device.name.strip(), "sycl", "cpu" if device.is_cpu else "gpu", device, _asarray)
        for device in dpctl.get_devices()
        if (device.is_cpu or device.is_gpu) and device.backend.name in ("opencl", "level_zero")
    ]


@functools.cache
def host_queue() -> Queue:
    """That of a CPU device which can work on NumPy's memory."""
    with contextlib.suppress(ImportError):
        import dpctl

        for device in dpctl.get_devices(device_type="cpu"):
            if device.has_aspect_usm_system_allocations:
                return dpctl.get_device_cached_queue(device)
    raise DeviceError(
        f"SYCLTEN_SCHEDULE=gpu runs NumPy arrays on the SYCL CPU device, but {why_no_cpu_device()}"
    )


def why_no_cpu_device() -> str:
    """The cause and the cure."""
    if cause := why_not_this_system():
        return cause
    if sys.version_info >= (3, 15):
        return "SYCL needs Python 3.10 to 3.14"
    try:
        import dpnp  # noqa: F401
    except ImportError as error:
        return f"dpnp cannot be imported ({error}); install syclten with its sycl extra"
    if cpu_driver() is None:
        return "the CPU runtime is not installed; run: pip install intel-opencl-rt"
    if selector := os.environ.get("ONEAPI_DEVICE_SELECTOR"):
        return f"ONEAPI_DEVICE_SELECTOR={selector} may be hiding it; unset that variable"
    return (
        "devices were listed before syclten could announce the CPU runtime; import syclten "
        f"before the first use of dpnp or dpctl, or set OCL_ICD_FILENAMES={cpu_driver()}"
    )


def _asarray(device: Any, host_array: Any) -> Array:
    return start_dpnp().asarray(host_array, device=device)
