"""Show devices, versions and the kernel cache, with the cure for whatever is missing."""

import platform

from syclten._arrays.placement import devices
from syclten._compiler import cache
from syclten._compiler.packages import installed_version
from syclten._runtimes.cuda import discovery as cuda
from syclten._runtimes.sycl import discovery as sycl
from syclten._runtimes.sycl import toolchain

COMPILERS = {"sycl": toolchain, "cuda": cuda}
PACKAGES = ("syclten", "numpy", "dpnp", "dpctl", "intel-opencl-rt", "cupy-cuda12x", "cupy-cuda13x")


def run() -> int:
    found = devices()
    no_compiler = {name: module.why_no_compiler() for name, module in COMPILERS.items()}
    print("Devices")
    for device in found:
        print(f"  {device.backend} {device.kind}: {device.name}")
        if no_compiler[device.backend]:
            print(f"    has no compiler: {no_compiler[device.backend]}")
    if not any(device.kind == "cpu" for device in found):
        print(f"  no CPU device, which NumPy arrays need: {sycl.why_no_cpu_device()}")
    if cause := cuda.why_no_device():
        print(f"  no NVIDIA GPU: {cause}")

    print(f"Versions\n  Python {platform.python_version()} on {platform.machine()}")
    for package in PACKAGES:
        if version := installed_version(package):
            print(f"  {package} {version}")
    for name, module in COMPILERS.items():
        if not no_compiler[name]:
            versions, private = module.toolchain()
            listed = ", ".join(
                f"{package} {version}" for package, version in versions.items() if version
            )
            print(f"  {name} compiler: {listed}{f', in {private}' if private else ''}")

    folder = cache.directory()
    print(f"Kernel cache\n  {folder}")
    if cause := cache.problem(folder):
        print(f"  not used, as {cause}; set SYCLTEN_CACHE_DIR to a folder of your own")
    else:
        sizes = [entry.stat().st_size for entry in folder.iterdir()]
        print(f"  {len(sizes)} kernels, {sum(sizes) / 1e6:.1f} MB; safe to delete")
    return 0 if any(not no_compiler[device.backend] for device in found) else 1
