"""Show devices, versions and the kernel cache, with the cure for whatever is missing."""

import platform

from syclten import __version__
from syclten._arrays.placement import devices
from syclten._commands import cache
from syclten._commands.compilers import ARRAYS, COMPILERS, why_no_compiler
from syclten._compiler.packages import installed_version
from syclten._runtimes.cuda import discovery as cuda
from syclten._runtimes.native import discovery as native
from syclten._runtimes.native.threads import thread_count
from syclten._runtimes.sycl import discovery as sycl

PACKAGES = ("numpy", "scipy", "dpnp", "dpctl", "intel-opencl-rt", "cupy-cuda12x", "cupy-cuda13x")


def run() -> int:
    found = devices()
    print("Devices")
    for device in found:
        threads = f", with {thread_count()} threads" if device.backend == "native" else ""
        print(f"  {device.backend} {device.kind}: {device.name}")
        if cause := why_no_compiler(device):
            print(f"    has no compiler: {cause}")
        else:
            print(f"    runs {ARRAYS[device.backend]} arrays{threads}")
    if cause := native.why_no_device():
        print(f"  no native device, for NumPy arrays: {cause}")
    if not any((device.backend, device.kind) == ("sycl", "cpu") for device in found):
        print(f"  no SYCL CPU device, for dpnp arrays: {sycl.why_no_cpu_device()}")
    if cause := cuda.why_no_device():
        print(f"  no NVIDIA GPU, for CuPy arrays: {cause}")

    print(f"Versions\n  syclten {__version__}")
    print(f"  Python {platform.python_version()} on {platform.machine()} {platform.system()}")
    for package in PACKAGES:
        if version := installed_version(package):
            print(f"  {package} {version}")
    for name, module in COMPILERS.items():
        if not module.why_no_compiler():
            versions, private = module.toolchain()
            listed = ", ".join(
                f"{package} {version}" for package, version in versions.items() if version
            )
            print(f"  {name} compiler: {listed}{f', in {private}' if private else ''}")

    cache.run()
    return 1 if all(map(why_no_compiler, found)) else 0
