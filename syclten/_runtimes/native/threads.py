"""How many threads a launch may use. threadpoolctl can see and change the number."""

import contextlib
import contextvars
import math
import os
from collections.abc import Iterator
from pathlib import Path

import threadpoolctl

MOST_THREADS = 1024
CONTROL_GROUP = Path("/sys/fs/cgroup")

_count = 0  # until it is first asked for
_cap = contextvars.ContextVar("syclten_threads", default=MOST_THREADS)


def thread_count() -> int:
    return min(_count or set_thread_count(_requested() or usable_cpus()), _cap.get())


@contextlib.contextmanager
def at_most(count: int) -> Iterator[None]:
    """For the calls of this thread alone."""
    token = _cap.set(count)
    try:
        yield
    finally:
        _cap.reset(token)


def set_thread_count(count: int) -> int:
    global _count
    _count = max(1, min(count, MOST_THREADS))
    return _count


def _requested() -> int | None:
    if ours := os.environ.get("SYCLTEN_NUM_THREADS", "").strip():
        if not ours.isdecimal() or not int(ours):
            raise ValueError(f"SYCLTEN_NUM_THREADS must be a positive integer, not {ours!r}")
        return int(ours)
    # OpenMP's variable may list a count for each level of nesting. Others judge its mistakes.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() else None


def usable_cpus() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cpus = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return math.ceil(min(cpus, _quota()))


def _quota() -> float:
    """The CPUs' worth of time that a container grants, by either version of control groups."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = " ".join((CONTROL_GROUP / name).read_text() for name in names).split()
        except OSError:
            continue
        if quota.isdecimal():  # and not "max" or -1
            return int(quota) / int(period)
    return math.inf


class Controller(threadpoolctl.LibController):
    """threadpoolctl finds a pool by its shared library. We have none, so NumPy's stands in."""

    user_api = internal_api = "syclten"
    filename_prefixes = ("_multiarray_umath",)

    def get_num_threads(self) -> int:
        return thread_count()

    def set_num_threads(self, num_threads: int) -> None:
        set_thread_count(num_threads)

    def get_version(self) -> None:
        return None


threadpoolctl.register(Controller)
