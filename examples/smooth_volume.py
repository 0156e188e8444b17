"""Smooths a Zarr volume of any size into another, on a Dask cluster."""

import argparse

import dask.array as da
import numpy as np
from distributed import Client, progress

import syclten
from syclten import ndimage


def upload(block):
    """To the best device of the process that runs it."""
    return syclten.devices()[0].asarray(block)


def download(block):
    return np.from_dlpack(block, device="cpu")


def smooth(client, source, target, sigma, on_device):
    volume = da.from_zarr(source)
    chunks = volume.map_blocks(upload) if on_device else volume
    result = ndimage.gaussian_filter(chunks, sigma)
    if on_device:
        result = result.map_blocks(download, meta=volume)
    # A halo longer than a chunk would have merged some.
    stored = client.compute(result.rechunk(volume.chunks).to_zarr(target, compute=False))
    progress(stored)
    stored.result()  # raises what any task raised


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--sigma", type=float, default=4)
    parser.add_argument("--scheduler", help="its address; by default, two workers start here")
    parser.add_argument("--upload", action="store_true", help="filter on each worker's device")
    options = parser.parse_args()
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(options.scheduler) if options.scheduler else Client(**local) as client:
        smooth(client, options.source, options.target, options.sigma, options.upload)


if __name__ == "__main__":
    main()
