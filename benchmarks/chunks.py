"""python -m benchmarks.chunks: a Gaussian filter from Zarr to Zarr, past the workers' memory.

Each contestant gets a fresh cluster, the same store and the same chunks.
"""

import argparse
import math
import os
import re
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import dask.array as da
import dask_image.ndfilters
import numpy as np
import scipy.ndimage
import zarr
from distributed import Client, LocalCluster

import syclten.ndimage
from benchmarks.tables import figure

WORKERS, TIMES_THE_LIMIT = 2, 4
MIB = 2**20

CONTESTANTS = {
    "syclten": syclten.ndimage.gaussian_filter,
    "dask-image": dask_image.ndfilters.gaussian_filter,
    "copy alone": lambda volume, sigma: volume,
}


def create(path, shape, chunks, dtype="f4"):
    """Uncompressed, as noise does not compress, and with no search for chunks of zeros."""
    options = {"compressors": None, "config": {"write_empty_chunks": True}}
    return zarr.create_array(path, shape=shape, chunks=chunks, dtype=dtype, **options)


def generate(path, shape, chunks):
    noise = da.random.default_rng(0).random(shape, "f4", chunks=chunks)
    noise.store(create(path, shape, chunks), lock=False)
    os.sync()  # or the first contestant would share the disk with it


def peak_memory():
    """The process's own record, which no sampling can miss."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def race(function, source, target, limit):
    """The seconds from opening the input to the last write, and each worker's peak memory."""
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=WORKERS, memory_limit=limit, **settings) as cluster,
        Client(cluster) as client,
    ):
        # Imports and loading the kernels are not timed.
        corner = da.from_zarr(source).blocks[:3]
        for worker in client.nthreads():
            client.compute(function(corner).max(), workers=[worker]).result()
        before = set(client.nthreads())

        began = time.perf_counter()
        volume = da.from_zarr(source)
        result = function(volume)
        result.store(create(target, volume.shape, volume.chunksize, result.dtype), lock=False)
        seconds, peaks = time.perf_counter() - began, client.run(peak_memory)
    if set(peaks) != before:
        raise AssertionError("a worker was restarted, as happens when it passes its limit")
    return seconds, list(peaks.values())


def check(source, target, sigma):
    """Against SciPy: at both ends of the volume, and across the seams of chunks in its middle."""
    volume, result = zarr.open_array(source), zarr.open_array(target)
    radius, depth, seam = int(4 * sigma + 0.5), volume.shape[0], volume.chunks[0]
    for start in (0, depth // seam // 2 * seam - 2, depth - 4):
        first = max(0, start - radius)
        expected = scipy.ndimage.gaussian_filter(volume[first : start + 4 + radius], sigma)
        np.testing.assert_allclose(result[start : start + 4], expected[start - first :][:4], 1e-5)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chunks", description=__doc__)
    parser.add_argument("contestants", nargs="*", default=list(CONTESTANTS), help="by default, all")
    parser.add_argument("--sigma", type=float, default=2)
    parser.add_argument("--limit", type=int, default=1280, help="of each worker, in MiB")
    parser.add_argument("--plane", type=int, nargs=2, default=(512, 512))
    parser.add_argument("--chunks", type=int, nargs=3, default=(32, 512, 512))
    parser.add_argument("--times", type=float, default=TIMES_THE_LIMIT, help="volume over memory")
    parser.add_argument("--folder", help="for the two stores; by default, the temporary one")
    options = parser.parse_args()
    limit, chunks = options.limit * MIB, tuple(options.chunks)
    depth = math.ceil(options.times * WORKERS * limit / (4 * math.prod(options.plane)))
    shape, times = (depth, *options.plane), {}

    print(f"float32 {shape} in chunks of {chunks}, σ = {options.sigma:g}")
    print(f"{WORKERS} workers of one thread and {options.limit} MiB each\n")
    print("| | Seconds | Each worker's peak memory, MiB |\n|---|---|---|")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        source, target = f"{folder}/volume.zarr", f"{folder}/smooth.zarr"
        generate(source, shape, chunks)
        for name in options.contestants:
            smooth = partial(CONTESTANTS[name], sigma=options.sigma)
            times[name], peaks = race(smooth, source, target, limit)
            if name != "copy alone":
                check(source, target, options.sigma)
            shutil.rmtree(target)
            memory = ", ".join(figure(peak / MIB) for peak in peaks)
            print(f"| {name} | {figure(times[name])} | {memory} |", flush=True)
    if {"syclten", "dask-image"} <= set(times):
        speed_up = times["dask-image"] / times["syclten"]
        print(f"\nSpeed-up: {speed_up:.2f}×")


if __name__ == "__main__":
    main()
