"""python -m benchmarks.pipelines: the three examples, whole, beside SciPy or CuPy.

On a CPU each run is a new process, timed from the import of the library to the result.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np

MODULES = {"measure_nuclei": "ndimage", "prepare_scan": "ndimage", "decimate_recording": "signal"}
RUNS = 5

# A virtual machine may hand idle memory back to its host, and must then fetch each page again.
# Left to chance, that falls on one side and not on the other, so both cases are timed.
MEMORY = {
    "memory just used": lambda: np.ones(2**31, np.uint8),
    "memory left idle": lambda: time.sleep(4),
}


def once(name, library, folder, memory):
    """In its own process. SciPy designs the recording's filters before the clock starts."""
    arrays = list(np.load(f"{folder}/data.npz").values())
    if MODULES[name] == "signal":
        importlib.import_module("scipy.signal")
    MEMORY[memory]()
    began = time.perf_counter()
    module = importlib.import_module(f"{library}.{MODULES[name]}")
    imported = time.perf_counter() - began
    pipeline = importlib.import_module(f"examples.{name}").pipeline
    began = time.perf_counter()
    results = pipeline(*arrays, module)
    print(imported + time.perf_counter() - began)
    np.savez(f"{folder}/{library}.npz", *results)


def check(ours, theirs):
    for result, expected in zip(ours, theirs, strict=True):
        error = abs(result - expected.astype("f8")).max() / abs(expected).max()
        assert float(error) < 1e-5, float(error)


def on_cpu(name, arrays, memory):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/data.npz", *arrays)
        compiled = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}  # as an installed package is

        def seconds(library):
            command = [sys.executable, "-m", __spec__.name, "--once", name, library, folder]
            return float(subprocess.check_output([*command, memory], env=compiled))

        seconds("syclten")  # which warms the cache
        times = [[seconds(library) for library in ("syclten", "scipy")] for _ in range(RUNS)]
        check(*(np.load(f"{folder}/{library}.npz").values() for library in ("syclten", "scipy")))
    return map(statistics.median, zip(*times, strict=True))


def on_gpu(name, arrays):
    from benchmarks.machines import Cuda
    from benchmarks.timing import medians

    machine, example = Cuda(), importlib.import_module(f"examples.{name}")
    machine.calls_per_sample, run = 1, partial(example.pipeline, *map(machine.xp.asarray, arrays))
    theirs = CupyWithHostArguments(
        machine.xp, importlib.import_module(f"cupyx.scipy.{MODULES[name]}")
    )
    runs = {"syclten": run, "CuPy": partial(run, theirs)}
    check(*(run() for run in runs.values()))
    return medians(machine, runs).values()


class CupyWithHostArguments:
    """Its functions take no NumPy array, and measure uint16 by a loop over the labels."""

    def __init__(self, cupy, module):
        self.cupy, self.module = cupy, module

    def __getattr__(self, name):
        def call(*given, **options):
            if name == "mean" and given[0].dtype == np.uint16:
                given = given[0].astype(np.float32), *given[1:]
            moved = (self.cupy.asarray(x) if isinstance(x, np.ndarray) else x for x in given)
            return getattr(self.module, name)(*moved, **options)

        return call


def print_row(title, ours, theirs):
    print(f"| {title} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {theirs / ours:.2f}× |", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pipelines", description=__doc__)
    parser.add_argument("names", nargs="*", help="of the examples; by default, all three")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--once", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        return once(*options.once)
    is_gpu = options.device == "cuda"
    peer = "CuPy" if is_gpu else "SciPy"
    print(f"| Pipeline | syclten, ms | {peer}, ms | Speed-up |\n|---|---|---|---|")
    for name in options.names or MODULES:
        arrays = importlib.import_module(f"examples.{name}").data(
            2 if is_gpu and MODULES[name] == "ndimage" else 1
        )
        title = f"{name} {'×'.join(map(str, arrays[0].shape))}"
        if is_gpu:
            print_row(title, *on_gpu(name, arrays))
        else:
            for memory in MEMORY:
                print_row(f"{title}, {memory}", *on_cpu(name, arrays, memory))


if __name__ == "__main__":
    main()
