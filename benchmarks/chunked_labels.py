"""python -m benchmarks.chunked_labels: labelling from Zarr to Zarr, past the workers' memory.

The labels are checked against SciPy's of the whole volume, which this process must have room for.
"""

import argparse
import math
import os
import shutil
import tempfile

import dask.array as da
import dask_image.ndmeasure
import numpy as np
import scipy.ndimage
import zarr

from benchmarks.chunks import MIB, WORKERS, create, race
from benchmarks.tables import figure
from syclten import ndimage

LEVEL = 0.515  # leaves about a tenth of the volume, in separate blobs

CONTESTANTS = {
    "syclten": lambda volume: ndimage.label(volume > LEVEL)[0],
    "dask-image": lambda volume: dask_image.ndmeasure.label(volume > LEVEL)[0],
}


def generate(path, shape, chunks):
    noise = da.random.default_rng(0).random(shape, "f4", chunks=chunks)
    ndimage.gaussian_filter(noise, 2.5).store(create(path, shape, chunks), lock=False)
    os.sync()


def check(expected, target, has_scipys_numbers):
    result = zarr.open_array(target)
    for start in range(0, len(expected), result.chunks[0]):
        ours, theirs = (x[start : start + result.chunks[0]] for x in (result, expected))
        if not np.array_equal(*((ours, theirs) if has_scipys_numbers else (ours > 0, theirs > 0))):
            raise AssertionError(f"the labels differ from SciPy's from plane {start} on")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chunked_labels")
    parser.add_argument("contestants", nargs="*", default=["syclten"], help="or dask-image too")
    parser.add_argument("--limit", type=int, default=640, help="of each worker, in MiB")
    parser.add_argument("--times", type=float, default=2, help="volume over memory")
    options = parser.parse_args()
    limit, chunks = options.limit * MIB, (16, 512, 512)
    shape = (math.ceil(options.times * WORKERS * limit / (4 * 512 * 512)), 512, 512)
    with tempfile.TemporaryDirectory() as folder:
        source, target = f"{folder}/volume.zarr", f"{folder}/labels.zarr"
        generate(source, shape, chunks)
        expected, count = scipy.ndimage.label((da.from_zarr(source) > LEVEL).compute())
        print(f"float32 {shape} in chunks of {chunks}, with {count} objects")
        print(f"{WORKERS} workers of one thread and {options.limit} MiB each\n")
        print("| | Seconds | Each worker's peak memory, MiB |\n|---|---|---|")
        for name in options.contestants:
            seconds, peaks = race(CONTESTANTS[name], source, target, limit)
            check(expected, target, name == "syclten")
            shutil.rmtree(target)
            memory = ", ".join(figure(peak / MIB) for peak in peaks)
            print(f"| {name} | {figure(seconds)} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
