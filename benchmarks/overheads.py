"""What a call costs beside its kernel."""

import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

import syclten
from benchmarks.tables import Row
from benchmarks.timing import medians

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
    def tiny_call():
        a, v = machine.put(machine.random((8, 8))), machine.put(machine.random((3, 3)))
        return host_microseconds(machine, partial(syclten.correlate, a, v))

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

    yield Row("Host time of a warm call on 8×8 values", (80, "µs"), tiny_call)
    if machine.kind == "cpu":
        yield Row("A fresh 64 MB result instead of `out=`", (5, "ms"), fresh_result)
    yield Row("First call, cold cache", (5, "s"), lambda: first_calls()[0][0])
    yield Row("First call with a further dtype", (1.5, "s"), lambda: first_calls()[0][1])
    yield Row("First call of a new process, warm cache", (0.5, "s"), lambda: first_calls()[1][0])
