"""Finds NVIDIA GPUs, and says why when there are none."""

from typing import Any

from syclten._compiler.packages import installed_version
from syclten._compiler.process import Toolchain
from syclten._core.buffers import Array
from syclten._runtimes.protocol import Device

COMPILER_PACKAGES = ("numba-cuda", "numba", "llvmlite", "nvidia-nvvm", "nvidia-cuda-nvcc-cu12")

OLDEST_IN_CUDA_13 = 75  # compute capability 7.5

_CURE = "install syclten's cuda12 or cuda13 extra (cuda12 for a V100, whatever its driver)"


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


def why_no_compiler_for(capability: int) -> str | None:
    """For a card of this compute capability, such as 70 for 7.0."""
    has_cuda_13 = installed_version("cupy-cuda13x") or installed_version("nvidia-nvvm")
    if capability < OLDEST_IN_CUDA_13 and has_cuda_13:
        return (
            f"CUDA 13 cannot compile for compute capability {capability / 10}; install syclten's "
            "cuda12 extra in place of cuda13, whatever the driver's version"
        )
    return why_no_compiler()


def capability_of(device: Device) -> int:
    import cupy

    return int(cupy.cuda.Device(device._handle).compute_capability)


def _asarray(device: int, host_array: Any) -> Array:
    import cupy

    with cupy.cuda.Device(device):
        return cupy.asarray(host_array)
