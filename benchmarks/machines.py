"""The device under test, and how to time it."""

import functools
import importlib
import importlib.metadata
import os
import sys

import numpy as np

import syclten


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, so it is left out", file=sys.stderr)
        return None


def versions(*packages):
    found = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    return ", ".join(f"{name} {found[name]}" for name in packages if name in found)


class Cpu:
    kind = "cpu"
    calls_per_sample = 1

    def __init__(self):
        import dpnp

        self.xp, self.reference_xp = dpnp, np
        self.device = next(device for device in syclten.devices() if device.kind == "cpu")
        self.queue = self.device.asarray([0]).sycl_queue
        self.rng = np.random.default_rng(0)

    def describe(self):
        peers = versions("dpnp", "numpy", "scipy", "opencv-python-headless", "torch")
        return f"{self.device.name}, {len(os.sched_getaffinity(0))} cores. {peers}."

    def random(self, shape, dtype="f4"):
        """Reference data, which `put` moves to where syclten works."""
        return self.rng.random(shape, dtype)

    def put(self, array):
        return self.device.asarray(array)

    def empty(self, shape, dtype="f4", order="C"):
        return self.xp.full(shape, -1, dtype=dtype, order=order, sycl_queue=self.queue)

    def get(self, array):
        return array.asnumpy() if isinstance(array, self.xp.ndarray) else np.asarray(array)

    def wait(self):
        self.queue.wait()

    def copier(self, nbytes):
        """The fastest copy at hand: the C library's, with a slice for each core."""
        from concurrent.futures import ThreadPoolExecutor

        cores = len(os.sched_getaffinity(0))
        pool = ThreadPoolExecutor(cores)
        source, target = (np.array_split(np.ones(nbytes, np.uint8), cores) for _ in range(2))
        return lambda: list(pool.map(np.copyto, target, source))

    def multiplier(self):
        """The best matrix product at hand, and its count of multiply-adds."""
        a, b, out = (self.random((2048, 2048)) for _ in range(3))
        return lambda: np.matmul(a, b, out=out), 2048**3


class Cuda:
    kind = "gpu"
    # Back to back, so that every contestant's launch overhead hides behind its kernels.
    calls_per_sample = 20

    def __init__(self):
        import cupy

        self.xp = self.reference_xp = cupy
        self.device = next(device for device in syclten.devices() if device.backend == "cuda")
        self.rng = cupy.random.default_rng(0)

    @functools.cached_property
    def torch(self):
        torch = optional("torch")
        if torch:
            torch.backends.cudnn.benchmark = True
            torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
        return torch

    def describe(self):
        return f"{self.device.name}. {versions('cupy-cuda12x', 'cupy-cuda13x', 'torch')}."

    def random(self, shape, dtype="f4"):
        return self.rng.random(shape, np.dtype(dtype).type)

    def put(self, array):
        return array

    def empty(self, shape, dtype="f4", order="C"):
        return self.xp.full(shape, -1, dtype, order)

    def get(self, array):
        return array if isinstance(array, self.xp.ndarray) else self.xp.from_dlpack(array)

    def wait(self):
        self.xp.cuda.Device().synchronize()

    def copier(self, nbytes):
        source, target = (self.xp.ones(nbytes, np.uint8) for _ in range(2))
        return lambda: target.data.copy_from_device_async(source.data, nbytes)

    def multiplier(self):
        a, b, out = (self.random((4096, 4096)) for _ in range(3))
        return lambda: self.xp.matmul(a, b, out=out), 4096**3


def choose(name):
    """The named machine; by default an NVIDIA GPU if there is one."""
    has_cuda = any(device.backend == "cuda" for device in syclten.devices())
    return Cuda() if name == "cuda" or (name is None and has_cuda) else Cpu()
