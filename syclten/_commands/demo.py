"""Filter a large image on each device, and check the result against NumPy."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from syclten import correlate
from syclten._arrays.placement import place
from syclten._commands.compilers import describe, ready_devices
from syclten._runtimes.protocol import Device

SIDE, TAPS = 4096, 7


def run() -> int:
    ready, rng = ready_devices(), np.random.default_rng(0)
    image, weights = rng.random((SIDE, SIDE), np.float32), rng.random((TAPS, TAPS), np.float32)
    print(f"Correlating a {SIDE}x{SIDE} float32 image with a {TAPS}x{TAPS} filter")
    expected, slow = _timed(lambda: _with_numpy(image, weights))
    print(f"NumPy itself  {slow:8.1f} ms")
    results = [_with_syclten(device, image, weights, slow) for device in reversed(ready)]
    error = np.max([np.abs(result / expected - 1).max() for result in results])
    agrees = error < 1e-5
    print(f"The results {'agree' if agrees else 'DIFFER'}: largest relative error {error:.1e}")
    return 0 if agrees else 1


def _with_syclten(device: Device, image: Any, weights: Any, numpys_time: float) -> Any:
    on_device = device.asarray(image)
    print(f"syclten, for {describe(device)}", flush=True)

    def ours(out: Any = None) -> Any:
        result = correlate(on_device, weights, out=out)
        float(result[0, 0])  # waits for the device
        return result

    result, first = _timed(ours)
    print(f"  first call  {first:8.1f} ms  (compiles the kernel, or loads it from the cache)")
    warm = statistics.median(_timed(lambda: ours(result))[1] for _ in range(15))
    print(f"  later calls {warm:8.1f} ms  ({numpys_time / warm:.0f} times as fast as NumPy)")
    return place({"result": result}).download(result)


def _with_numpy(image: Any, weights: Any) -> Any:
    side = SIDE - TAPS + 1
    total = np.zeros((side, side), np.float32)
    for (y, x), weight in np.ndenumerate(weights):
        total += weight * image[y : y + side, x : x + side]
    return total


def _timed(call: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return call(), 1e3 * (time.perf_counter() - began)
