"""Each runtime's compiler, as the commands ask after it."""

from typing import Protocol

from syclten._arrays.placement import devices
from syclten._compiler.process import Toolchain
from syclten._core.errors import DeviceError
from syclten._runtimes.cuda import discovery as cuda
from syclten._runtimes.native import discovery as native
from syclten._runtimes.protocol import Device
from syclten._runtimes.sycl import toolchain as sycl


class Discovery(Protocol):
    def toolchain(self) -> Toolchain: ...

    def why_no_compiler(self) -> str | None: ...


COMPILERS: dict[str, Discovery] = {"native": native, "sycl": sycl, "cuda": cuda}
ARRAYS = {"native": "NumPy", "sycl": "dpnp", "cuda": "CuPy"}


def ready_devices(backend: str | None = None) -> list[Device]:
    """Those that have a compiler. The others are named, with the cure."""
    ready = []
    for device in devices():
        if backend in (None, device.backend):
            if cause := why_no_compiler(device):
                print(f"Passing over {describe(device)}, which has no compiler: {cause}")
            else:
                ready.append(device)
    if not ready:
        which = f"{backend} device" if backend else "device"
        raise DeviceError(f"no {which} is ready; `python -m syclten info` says why")
    return ready


def why_no_compiler(device: Device) -> str | None:
    if device.backend == "cuda":
        return cuda.why_no_compiler_for(cuda.capability_of(device))
    return COMPILERS[device.backend].why_no_compiler()


def describe(device: Device) -> str:
    return f"{ARRAYS[device.backend]} arrays on {device.name}"
