"""Checks contestants' results, and times them in turns."""

import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

ROUNDS, SAMPLES = 7, 3
TURN_SECONDS = 0.03  # a longer call gets fewer samples in each turn
WARM_SECONDS = 0.005  # and a tiny one more, as its first few find the caches cold
SLOW_SECONDS = {"cpu": 0.1, "gpu": 0.01}
BEHIND, FAR_BEHIND = 3, 10  # times the fastest contestant's time


class Entry(NamedTuple):
    run: Callable[[], Any]
    """Returns the result. Ours is a `partial`, so that its arrays can be moved to OpenCL."""
    expected: Any
    tolerance: float = 1e-4
    """Relative to the largest expected value."""


def check(machine, name, entry):
    result, expected = entry.run(), entry.expected.squeeze()
    machine.wait()
    result = machine.get(result).squeeze()
    # Peers without a valid mode compute a rim as well.
    rims = [(got - want + 1) // 2 for got, want in zip(result.shape, expected.shape, strict=True)]
    result = result[tuple(slice(r, r + n) for r, n in zip(rims, expected.shape, strict=True))]
    error = float(abs(result - expected).max() / abs(expected).max())
    if not error <= entry.tolerance:
        raise AssertionError(f"{name} is wrong: its relative error is {error:.2g}")


def sample(machine, run, calls=None):
    calls = calls or machine.calls_per_sample
    began = time.perf_counter()
    for _ in range(calls):
        result = run()
    machine.wait()
    seconds = time.perf_counter() - began
    del result  # only now, as some libraries free in the background and others at once
    return seconds / calls


def medians(machine, runs, peers=()):
    """Median seconds of each of `runs`, which are warm.

    Those that take long get three turns of one sample. The `peers` that are behind get three turns
    too, or just one if they are far behind.
    """
    samples, limit = {name: [] for name in runs}, SLOW_SECONDS[machine.kind]
    for turn in range(ROUNDS):
        best = {name: min(times, default=0) for name, times in samples.items()}
        fastest = min(seconds for name, seconds in best.items() if name != "copy")
        for name, run in runs.items():
            lag = best[name] / fastest if turn and name in peers else 1
            is_slow = best[name] > limit
            if lag > FAR_BEHIND or ((is_slow or lag > BEHIND) and turn % 3):
                continue
            machine.settle()
            first = sample(machine, run, 1)
            if is_slow or first > limit:
                samples[name].append(first)
            else:
                usual = min(first, best[name] or first) * machine.calls_per_sample
                count = max(1, min(SAMPLES, int(TURN_SECONDS / first)), int(WARM_SECONDS / usual))
                samples[name] += [sample(machine, run) for _ in range(count)]
    return {name: statistics.median(times) for name, times in samples.items()}
