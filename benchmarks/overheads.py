"""What a call costs beside its kernel."""

import compileall
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from unittest import mock

import syclten
from benchmarks.tables import Row
from benchmarks.timing import medians
from syclten._call import launching

# The array library's own import and start are not ours, and are left out.
FIRST_CALLS = """
import json, time, numpy
hosts = [numpy.ones((256, 256), dtype) for dtype in ("f4", "f8")]
began = time.perf_counter()
import syclten
importing = time.perf_counter() - began
import {library} as xp
single, double = map(xp.asarray, hosts)
float(single[0, 0])
times = []
for call, expected in [
    (lambda: syclten.ndimage.gaussian_filter(single, 2), 1),
    (lambda: syclten.ndimage.gaussian_filter(double, 2), 1),
    (lambda: syclten.correlate and single, 1),  # which imports the rest of the package
    (lambda: syclten.correlate(single, single[:5, :5]), 25),
    (lambda: syclten.cumsum(single, 1), 10),
    (lambda: syclten.matmul(single, single, method="tiled"), 256),
]:
    began = time.perf_counter()
    assert round(float(call()[9, 9])) == expected
    times.append(time.perf_counter() - began)
print(json.dumps([importing + times[0], max(times[1], *times[3:]), times[2]]))
"""
WARM_PROCESSES = 5


def on_device(machine, *shapes):
    return [machine.put(machine.random(shape)) for shape in shapes]


def host_time(function, shapes, machine):
    call, samples = partial(function, *on_device(machine, *shapes)), []
    for _ in range(2000):
        began = time.perf_counter()
        call()
        samples.append(time.perf_counter() - began)
        if machine.runtime != "Native":  # whose calls are over when they return
            machine.wait()
    return 1e6 * statistics.median(samples), "µs"


def _watched(name):
    return mock.patch.object(launching, name, wraps=getattr(launching, name))


def extra_memory(machine):
    """The most that any of these allocates beside `out`, as a share of its arrays."""
    shares = []
    for function, shapes in [
        (syclten.convolve, [(4096, 4096), (7, 7)]),
        (syclten.cumsum, [(2**24,)]),
        (partial(syclten.cumsum, axis=0), [(60_000, 300)]),
        (partial(syclten.matmul, method="tiled"), [(1024, 1024), (1024, 1024)]),
        (partial(syclten.matmul, method="tiled"), [(100, 50_000), (50_000, 100)]),
    ]:
        operands = on_device(machine, *shapes)
        out = function(*operands)
        with _watched("Buffer") as arrays, _watched("scratch_allocator") as scratch:
            function(*operands, out=out)
        extra = sum(call.args[0].nbytes for call in arrays.call_args_list)
        extra += sum(call.args[1] for call in scratch.call_args_list)
        shares.append(100 * extra / sum(array.nbytes for array in (*operands, out)))
    return max(shares), "%"


def saved_by_out(machine):
    call = partial(syclten.correlate, *on_device(machine, (4096, 4096), (3, 3)), "same")
    times = medians(machine, {"fresh": call, "out": partial(call, out=call())})
    return 1e3 * (times["fresh"] - times["out"]), "ms"


@functools.cache
def first_calls(machine):
    """For a cold and a warm cache: a first call, the slowest other one, and the second import."""
    compileall.compile_dir(syclten.__path__[0], quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", FIRST_CALLS.format(library=machine.xp.__name__)]
        run = partial(subprocess.check_output, env={**os.environ, "SYCLTEN_CACHE_DIR": cache})
        cold, *warm = (json.loads(run(command)) for _ in range(1 + WARM_PROCESSES))
    return {"cold": cold, "warm": list(map(statistics.median, zip(*warm, strict=True)))}


def first_call(cache, which, machine):
    seconds = first_calls(machine)[cache][which]
    return (seconds, "s") if cache == "cold" else (1e3 * seconds, "ms")


def rows(machine):
    for function, *shapes in [
        (syclten.correlate, (8, 8), (3, 3)),
        (syclten.cumsum, (8, 8)),
        (syclten.matmul, (8, 8), (8, 8)),
    ]:
        title = f"Host time of a warm `{function.__name__}` on 8×8 values"
        yield Row(title, partial(host_time, function, shapes))
    gaussian = partial(syclten.ndimage.gaussian_filter, sigma=1)
    title = "Host time of a warm `gaussian_filter` on 8×8 values"
    yield Row(title, partial(host_time, gaussian, [(8, 8)]))
    yield Row("Extra memory of a convolution, scan or tiled product", extra_memory)
    if machine.kind == "cpu":
        yield Row("A fresh 64 MB result instead of `out=`", saved_by_out)
    for cache in ("warm", "cold"):
        title = f"`import syclten` and a first Gaussian, {cache} cache"
        yield Row(title, partial(first_call, cache, 0))
        title = f"The slowest of four further kernels, {cache} cache"
        yield Row(title, partial(first_call, cache, 1))
    yield Row("Importing the functions outside `ndimage`", partial(first_call, "warm", 2))
