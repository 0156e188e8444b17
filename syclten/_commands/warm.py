"""Compile the common kernels ahead of time, on all cores."""

import multiprocessing
import os
import signal
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy as np

from syclten._arrays.placement import devices
from syclten._commands.cache import contents
from syclten._commands.compilers import COMPILERS, describe, ready_devices
from syclten._commands.samples import FAMILIES
from syclten._compiler import cache
from syclten._core.errors import CompileError
from syclten._runtimes.native.threads import thread_count

MOST_WORKERS = 32  # more would spend longer on starting their compilers than on using them


def add_arguments(parser: ArgumentParser) -> None:
    listed = f"any of {', '.join(FAMILIES)}; by default, all"
    parser.add_argument("families", nargs="*", metavar="FAMILY", type=_family, help=listed)
    parser.add_argument("--backend", choices=COMPILERS, help="only for this runtime's devices")


def run(families: Sequence[str] = (), backend: str | None = None) -> int:
    folder, began = cache.directory(), time.perf_counter()
    cause = cache.problem(folder) or (None if os.access(folder, os.W_OK) else "it is read-only")
    if cause:
        raise CompileError(f"kernels cannot be kept in {folder}: {cause}; set SYCLTEN_CACHE_DIR")
    ready = reversed(ready_devices(backend))  # the native one first
    spawn = multiprocessing.get_context("spawn")  # SYCL and CUDA do not survive a fork
    pool = ProcessPoolExecutor(min(thread_count(), MOST_WORKERS), spawn, _start_worker)
    try:
        jobs = {
            f"{describe(device)}: {family}": [
                pool.submit(_run_sample, devices().index(device), family, number, dtype)
                for number, sample in enumerate(FAMILIES[family])
                for dtype in sample.dtypes
            ]
            for device in ready
            for family in dict.fromkeys(families or FAMILIES)
        }
        for title, pending in jobs.items():
            for job in pending:
                job.result()
            print(title, flush=True)
    except BrokenProcessPool:
        raise CompileError("a worker died; if memory is short, set SYCLTEN_NUM_THREADS") from None
    finally:
        pool.shutdown(cancel_futures=True)
    print(f"Done in {time.perf_counter() - began:.0f} s. The cache has {contents(folder)}.")
    return 0


def _family(name: str) -> str:
    if name not in FAMILIES:
        raise ArgumentTypeError(f"there is no family {name!r}; choose from {', '.join(FAMILIES)}")
    return name


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    os.environ.update(SYCLTEN_QUIET="1", SYCLTEN_NUM_THREADS="1")


def _run_sample(device: int, family: str, number: int, dtype: str) -> None:
    sample = FAMILIES[family][number]
    for shape in sample.shapes:
        sample.call(devices()[device].asarray(np.ones(shape, dtype)))
