"""Loads kernels into this process, and runs their groups on as many threads as pay."""

import os
import weakref
from collections import deque
from collections.abc import Sequence
from time import perf_counter

from syclten._compiler.process import Compiler
from syclten._core.buffers import Array
from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Spec
from syclten._core.native_layout import ARGUMENTS, NEXT_GROUP, STOP_GROUP, THREADS
from syclten._runtimes.arguments import argument_block
from syclten._runtimes.native.discovery import (
    Processor,
    has_apples_blas,
    processor,
    toolchain,
    why_no_compiler,
)
from syclten._runtimes.native.loader import Kernel
from syclten._runtimes.native.pool import CACHE_LINE, LOCAL_BYTES, POOL, SPARE_BYTES, local_memory
from syclten._runtimes.native.threads import thread_count
from syclten._runtimes.protocol import Runnable, Submitter

SECONDS_PER_WORKER = 20e-6  # less work than this is not worth waking a worker for
JOB_SECONDS = 0.2  # Python sees Ctrl-C between jobs
BYTES_PER_SECOND = 5e9  # for a guess at a launch that has never run
SPARE_KERNELS = 64  # stay loaded, beyond those that a cached plan holds

COMPILER = Compiler("native", processor().target, toolchain(), why_no_compiler)

_loaded: weakref.WeakValueDictionary[Spec, Kernel] = weakref.WeakValueDictionary()
_recent: deque[Kernel] = deque(maxlen=SPARE_KERNELS)


class NativeEngine:
    compiler = COMPILER

    def __init__(self, forced: bool) -> None:
        thread_count()  # which refuses a bad setting now, and not between two launches
        self.hardware = describe_processor(processor(), forced)

    def load(self, launch: Launch) -> Runnable:
        kernel = _loaded.get(launch.spec)
        if kernel is None:
            kernel = _loaded[launch.spec] = Kernel(self.compiler.binary(launch))
            _recent.append(kernel)
        return _LoadedLaunch(kernel, launch).run


def describe_processor(cpu: Processor, forced: bool = False) -> Hardware:
    return Hardware(
        "cpu",
        is_cpu=True,
        # Not the threads in force: a plan decides how sums round, and they must not.
        compute_units=os.cpu_count() or 1,
        max_items=1,
        local_bytes=LOCAL_BYTES,
        vector_bytes=cpu.vector_bytes,
        has_float64=True,
        has_tuned_blas=has_apples_blas(),
        forced=forced,
        vector_registers=cpu.vector_registers,
        is_native=True,
    )


class _LoadedLaunch:
    """It times itself to learn how many threads it can use. They change no result."""

    def __init__(self, kernel: Kernel, launch: Launch) -> None:
        self._kernel, self._groups = kernel, launch.groups
        self._template, self._pointers, self._words, local_bytes = argument_block(
            launch, CACHE_LINE, first=ARGUMENTS
        )
        if local_bytes > LOCAL_BYTES + SPARE_BYTES:
            raise ValueError(f"a launch asks for {local_bytes:,} bytes of local memory")
        self._template[STOP_GROUP], self._template[THREADS] = launch.groups, 1
        self._group_seconds: float | None = None
        self._is_small = launch.groups <= 1

    def run(
        self,
        submitter: Submitter,
        arrays: Sequence[Array],
        addresses: Sequence[int],
        words: Sequence[int],
    ) -> None:
        job = self._template[:]
        for at, slot in self._pointers:
            job[at] += addresses[slot]
        for at, position in self._words:
            job[at] = words[position]
        address = job.buffer_info()[0]
        if self._is_small:
            self._kernel.launch(address, local_memory.address, None)
            return

        # Each job is over when it returns, so an exception leaves no thread at work.
        groups, pace = self._groups, self._group_seconds
        done, taken, began = 0, 0, perf_counter()
        if pace is None:
            pace, most = sum(array.nbytes for array in arrays) / BYTES_PER_SECOND / groups, 1
        else:
            most = groups
        while done < groups:
            left = groups - done
            threads = min(thread_count(), left, 1 + int(left * pace / SECONDS_PER_WORKER))
            POOL.provide(threads, self._kernel)
            each = max(1, min(most, int(JOB_SECONDS / (pace + 1e-9))))
            count = min(left, threads * each)
            job[NEXT_GROUP], job[STOP_GROUP], job[THREADS] = done, done + count, threads
            taken += self._kernel.launch(address, local_memory.address, POOL.address)
            pace = (perf_counter() - began) / max(1, taken)
            done, most = done + count, 8 * each  # the first groups may be the lightest
        self._group_seconds = pace
        self._is_small = groups * pace < SECONDS_PER_WORKER
