"""The device under test, and how to time it."""

import functools
import importlib
import importlib.metadata
import sys
import time

import numpy as np

import syclten
from syclten._runtimes.native.threads import usable_cpus


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, so it is left out", file=sys.stderr)
        return None


def versions(*packages):
    found = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    return ", ".join(f"{name} {found[name]}" for name in packages if name in found)


class Host:
    kind = "cpu"
    calls_per_sample = 1
    rng = np.random.default_rng(0)

    def random(self, shape, dtype="f4"):
        return self.rng.random(shape, dtype)

    def settle(self):
        """Wait for the last contestant's threads, which may spin for a while."""
        for _ in range(100):
            before = time.process_time()
            time.sleep(0.005)
            if time.process_time() - before < 0.001:
                return


class OpenCl(Host):
    """The same cores as a SYCL device, with dpnp's arrays."""

    runtime = "OpenCL"

    def __init__(self, device):
        self.put, self.queue = device.asarray, device.asarray([0]).sycl_queue
        self.xp = sys.modules["dpnp"]

    def wait(self):
        self.queue.wait()

    def twin(self, entry):
        """The same call on dpnp arrays."""
        run = entry.run
        named = {name: self.moved(value) for name, value in run.keywords.items()}
        return entry._replace(run=functools.partial(run.func, *map(self.moved, run.args), **named))

    def moved(self, x):
        """An array keeps its strides, and its place within the array that it is a view of."""
        if not isinstance(x, np.ndarray):
            return x
        whole = x if x.base is None else x.base
        offset = (x.ctypes.data - whole.ctypes.data) // x.itemsize
        memory = self.put(whole.ravel("K"))
        return self.xp.ndarray(x.shape, x.dtype, buffer=memory, offset=offset, strides=x.strides)


class Cpu(Host):
    """NumPy's arrays, which run natively."""

    runtime, xp = "Native", np

    def __init__(self):
        *others, self.device = (device for device in syclten.devices() if device.kind == "cpu")
        self.opencl = OpenCl(others[0]) if others else None

    def describe(self):
        peers = versions("numpy", "scipy", "opencv-python-headless", "torch", "dpnp")
        return f"{self.device.name}, {usable_cpus()} cores. {peers}."

    def put(self, array):
        return array

    def get(self, array):
        return array.asnumpy() if hasattr(array, "asnumpy") else np.asarray(array)

    def wait(self):
        if self.opencl:
            self.opencl.wait()

    def copier(self, nbytes):
        """The fastest copy at hand: the C library's, with a slice for each core."""
        from concurrent.futures import ThreadPoolExecutor

        if nbytes < 1 << 20:  # waking Python's threads would take longer
            return functools.partial(np.copyto, *(np.ones(nbytes, np.uint8) for _ in range(2)))
        cores = usable_cpus()
        pool = ThreadPoolExecutor(cores)
        source, target = (np.array_split(np.ones(nbytes, np.uint8), cores) for _ in range(2))
        return lambda: list(pool.map(np.copyto, target, source))

    def multiplier(self):
        """The best matrix product at hand, and its count of multiply-adds."""
        a, b, out = (self.random((2048, 2048)) for _ in range(3))
        return lambda: np.matmul(a, b, out=out), 2048**3


class Cuda:
    kind, runtime, opencl = "gpu", "CUDA", None
    # Back to back, so that every contestant's launch overhead hides behind its kernels.
    calls_per_sample = 20

    def __init__(self):
        import cupy

        self.xp = cupy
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

    def get(self, array):
        return array if isinstance(array, self.xp.ndarray) else self.xp.from_dlpack(array)

    def wait(self):
        self.xp.cuda.Device().synchronize()

    def settle(self):
        pass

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
