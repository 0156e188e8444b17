"""Builds and calls eigen.cpp, if there are a C++ compiler and Eigen's headers."""

import ctypes
import functools
import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from syclten._runtimes.native.threads import usable_cpus

SOURCE = Path(__file__).with_suffix(".cpp")
BUILT = SOURCE.parents[1] / "build" / "eigen.so"


@functools.cache
def library():
    if not BUILT.exists() or BUILT.stat().st_mtime < SOURCE.stat().st_mtime:
        BUILT.parent.mkdir(exist_ok=True)
        headers = os.environ.get("EIGEN3_INCLUDE_DIR", "/usr/include/eigen3")
        flags = ["-O3", "-march=native", "-DNDEBUG", "-shared", "-fPIC", "-pthread", f"-I{headers}"]
        try:
            subprocess.run(["c++", *flags, SOURCE, "-o", BUILT], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            print("Eigen is left out: it needs c++ and libeigen3-dev", file=sys.stderr)
            return None
    loaded = ctypes.CDLL(str(BUILT))
    loaded.start(ctypes.c_long(usable_cpus()))
    return loaded


def caller(name, arrays, shape, *integers):
    """Calls a function with each array's data and shape, then a new result's, then the integers."""

    def call():
        out = np.empty(shape, "f4")
        pairs = [(x.ctypes.data_as(ctypes.c_void_p), x.ctypes.shape) for x in (*arrays, out)]
        getattr(library(), name)(*itertools.chain(*pairs), *map(ctypes.c_long, integers))
        return out

    return call
