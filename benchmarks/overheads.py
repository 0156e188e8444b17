"""What a call costs beside its kernel."""

import functools
import json
import math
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
from syclten._arrays.placement import place

FIRST_CALLS = """
import json, time, syclten
device = next(device for device in syclten.devices() if device.kind == {kind!r})
import numpy
times = []
for dtype in ("f4", "f8"):
    image, weights = device.asarray(numpy.ones((999, 999), dtype)), numpy.ones((5, 5), dtype)
    float(image[0, 0])
    began = time.perf_counter()
    assert float(syclten.correlate(image, weights, "same")[9, 9]) == 25
    times.append(time.perf_counter() - began)
print(json.dumps(times))
"""


def host_microseconds(machine, call):
    samples = []
    for _ in range(2000):
        began = time.perf_counter()
        call()
        samples.append(time.perf_counter() - began)
        machine.wait()
    return 1e6 * statistics.median(samples)


def rows(machine):
    def on_device(*shapes):
        return [machine.put(machine.random(shape)) for shape in shapes]

    def tiny_call(name, *shapes):
        return host_microseconds(machine, partial(getattr(syclten, name), *on_device(*shapes)))

    def extra_memory():
        """The most that any of these allocates beside `out`, as a share of its arrays."""
        shares = []
        for function, shapes in [
            (syclten.convolve, [(4096, 4096), (7, 7)]),
            (syclten.cumsum, [(2**24,)]),
            (partial(syclten.cumsum, axis=0), [(60_000, 300)]),
            (partial(syclten.matmul, method="tiled"), [(1024, 1024), (1024, 1024)]),
            (partial(syclten.matmul, method="tiled"), [(100, 50_000), (50_000, 100)]),
        ]:
            operands = on_device(*shapes)
            out, kind = function(*operands), type(place({"a": operands[0]}))
            with mock.patch.object(
                kind, "allocate", autospec=True, side_effect=kind.allocate
            ) as spy:
                function(*operands, out=out)
            extra = sum(math.prod(call.args[1]) * call.args[2].itemsize for call in spy.mock_calls)
            shares.append(100 * extra / sum(array.nbytes for array in (*operands, out)))
        return max(shares)

    def fresh_result():
        a, v = machine.put(machine.random((4096, 4096))), machine.put(machine.random((3, 3)))
        call = partial(syclten.correlate, a, v, "same")
        times = medians(machine, {"fresh": call, "out": partial(call, out=call())})
        return 1e3 * (times["fresh"] - times["out"])

    @functools.cache
    def first_calls():
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", FIRST_CALLS.format(kind=machine.kind)]
            environment = {**os.environ, "SYCLTEN_CACHE_DIR": cache}
            return [json.loads(subprocess.check_output(command, env=environment)) for _ in "12"]

    for name, *shapes in [
        ("correlate", (8, 8), (3, 3)),
        ("cumsum", (8, 8)),
        ("matmul", (8, 8), (8, 8)),
    ]:
        title = f"Host time of a warm `{name}` on 8×8 values"
        yield Row(title, (80, "µs"), partial(tiny_call, name, *shapes))
    yield Row("Extra memory of a convolution, scan or tiled product", (5, "%"), extra_memory)
    if machine.kind == "cpu":
        yield Row("A fresh 64 MB result instead of `out=`", (5, "ms"), fresh_result)
    yield Row("First call, cold cache", (5, "s"), lambda: first_calls()[0][0])
    yield Row("First call with a further dtype", (1.5, "s"), lambda: first_calls()[0][1])
    yield Row("First call of a new process, warm cache", (0.5, "s"), lambda: first_calls()[1][0])
