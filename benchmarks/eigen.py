"""Builds and calls eigen.cpp, if there are a C++ compiler and Eigen's headers."""

import ctypes
import functools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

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
    loaded.start(ctypes.c_long(len(os.sched_getaffinity(0))))
    return loaded


def caller(name, *arguments):
    """Calls a function with each array's data and shape, and returns the last array."""
    flat, arrays = [], [x for x in arguments if isinstance(x, np.ndarray)]
    for x in arguments:
        flat += (
            [x.ctypes.data_as(ctypes.c_void_p), x.ctypes.shape]
            if np.ndim(x)
            else [ctypes.c_long(x)]
        )

    def call():
        getattr(library(), name)(*flat)
        return arrays[-1]

    return call
