"""Checks contestants' results, and times them in turns."""

import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

ROUNDS, SAMPLES = 7, 3
SLOW_SECONDS = {"cpu": 0.1, "gpu": 0.01}


class Entry(NamedTuple):
    run: Callable[[], Any]
    """Returns the result."""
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
        run()
    machine.wait()
    return (time.perf_counter() - began) / calls


def medians(machine, runs):
    """Median seconds of each of `runs`. Those that take long get fewer turns."""
    samples, limit = {name: [] for name in runs}, SLOW_SECONDS[machine.kind]
    for turn in range(ROUNDS):
        for name, run in runs.items():
            if samples[name] and min(samples[name]) > limit:
                if turn % 3 == 0:
                    samples[name].append(sample(machine, run, 1))
                continue
            if machine.kind == "cpu":
                time.sleep(0.12)  # the last contestant's threads spin for a while
            warm_up = sample(machine, run, 1)
            slow = warm_up > limit
            samples[name] += [warm_up] if slow else [sample(machine, run) for _ in range(SAMPLES)]
    return {name: statistics.median(times) for name, times in samples.items()}
