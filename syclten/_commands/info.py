"""Show devices, versions and the kernel cache, with the cure for whatever is missing."""

import platform

from syclten._backends import cache
from syclten._backends.compiler import installed_version
from syclten._backends.placement import devices
from syclten._backends.sycl import discovery as sycl

PACKAGES = ("syclten", "numpy", "dpnp", "dpctl", "intel-opencl-rt", *sycl.COMPILER_PACKAGES)


def run() -> int:
    found = devices()
    print("Devices")
    for device in found:
        print(f"  {device.backend} {device.kind}: {device.name}")
    if not any(device.kind == "cpu" for device in found):
        print(f"  no CPU device, which NumPy arrays need: {sycl.why_no_cpu_device()}")
    no_compiler = sycl.why_no_compiler()
    if no_compiler and any(device.backend == "sycl" for device in found):
        print(f"  no SYCL compiler: {no_compiler}")

    print(f"Versions\n  Python {platform.python_version()} on {platform.machine()}")
    for package in PACKAGES:
        if version := installed_version(package):
            print(f"  {package} {version}")

    folder = cache.directory()
    print(f"Kernel cache\n  {folder}")
    if cause := cache.problem(folder):
        print(f"  not used, as {cause}; set SYCLTEN_CACHE_DIR to a folder of your own")
    else:
        sizes = [entry.stat().st_size for entry in folder.iterdir()]
        print(f"  {len(sizes)} kernels, {sum(sizes) / 1e6:.1f} MB; safe to delete")
    usable = [device for device in found if device.backend != "sycl" or not no_compiler]
    return 0 if usable else 1
