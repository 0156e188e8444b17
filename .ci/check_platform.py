"""Says why syclten's SYCL stack cannot be installed here, before 3 GB are downloaded."""

import platform
import sys

if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
    here = platform.machine() + " " + platform.system()
    sys.exit("Intel's SYCL runtime is built for x86-64 Linux only, and this is " + here + ".")
if not (3, 10) <= sys.version_info[:2] <= (3, 13):
    sys.exit(
        "syclten's kernel compiler, numba-dpex, needs Python 3.10 to 3.13, and this is Python "
        + platform.python_version()
        + ". Name another, as in: make demo PYTHON=python3.11"
    )
