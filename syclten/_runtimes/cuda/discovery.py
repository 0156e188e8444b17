"""Finds NVIDIA GPUs, and says why when there are none."""

from typing import Any

from syclten._compiler.packages import installed_version
from syclten._compiler.process import Toolchain
from syclten._core.buffers import Array
from syclten._runtimes.protocol import Device

COMPILER_PACKAGES = ("numba-cuda", "numba", "llvmlite", "nvidia-nvvm", "nvidia-cuda-nvcc-cu12")

_CURE = "install syclten's cuda12 or cuda13 extra"


def devices() -> list[Device]:
    if why_no_device():
        return []
    from cupy.cuda import runtime

    names = [runtime.getDeviceProperties(i)["name"] for i in range(runtime.getDeviceCount())]
    return [Device(name.decode(), "cuda", "gpu", i, _asarray) for i, name in enumerate(names)]


def why_no_device() -> str | None:
    """The cause and the cure, or None if there is a GPU."""
    try:
        from cupy.cuda import runtime

        runtime.getDeviceCount()
    except ModuleNotFoundError:
        return f"CuPy is not installed; if you have one, {_CURE}"
    except (ImportError, RuntimeError) as error:
        return f"CuPy finds none ({str(error).strip()}); check the driver with nvidia-smi"
    return None


def toolchain() -> Toolchain:
    return Toolchain({name: installed_version(name) for name in COMPILER_PACKAGES})


def why_no_compiler() -> str | None:
    return None if installed_version("numba-cuda") else f"numba-cuda is not installed; {_CURE}"


def _asarray(device: int, host_array: Any) -> Array:
    import cupy

    with cupy.cuda.Device(device):
        return cupy.asarray(host_array)
