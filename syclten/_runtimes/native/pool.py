"""The workers that help a launch. `_device/dialect/native_pool.py` has the code that they run."""

import ctypes
import threading

import numpy as np

from syclten._core.buffers import Array
from syclten._core.forks import after_fork
from syclten._core.native_layout import ACQUIRE, DONE_LOCK, RELEASE, SEAT_WORDS, WAKE_LOCK
from syclten._runtimes.native.loader import Kernel
from syclten._runtimes.native.threads import MOST_THREADS

LOCAL_BYTES = 256 * 1024  # half of a small L2 cache
SPARE_BYTES = 4096  # as each accessor is padded to a whole cache line
CACHE_LINE = 64

_new_lock = ctypes.PYFUNCTYPE(ctypes.c_size_t)(("PyThread_allocate_lock", ctypes.pythonapi))
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_size_t, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)


class _LocalMemory(threading.local):
    """Each thread has its own, which the groups that it runs use in turn."""

    def __init__(self) -> None:
        self._bytes = np.empty(LOCAL_BYTES + SPARE_BYTES + CACHE_LINE, np.uint8)
        start = self._bytes.ctypes.data
        self.address = start + -start % CACHE_LINE


local_memory = _LocalMemory()


class Pool:
    """Workers start when a launch first wants them, and last as long as the process."""

    def __init__(self) -> None:
        self._empty()
        after_fork(self._empty)  # a child inherits no threads

    def _empty(self) -> None:
        self._growing = threading.RLock()
        self._threads = 1  # the caller, whose place holds the pool's own words
        self._seats = np.zeros((MOST_THREADS, SEAT_WORDS), np.uint64)
        self._seats[0, ACQUIRE] = _address_of(ctypes.pythonapi.PyThread_acquire_lock)
        self._seats[0, RELEASE] = _address_of(ctypes.pythonapi.PyThread_release_lock)
        self.address = self._seats.ctypes.data

    def provide(self, threads: int, kernel: Kernel) -> None:
        """See that there are seats for so many threads, counting the caller."""
        while self._threads < threads:
            with self._growing:
                if self._threads < threads:
                    self._add_worker(kernel)

    def _add_worker(self, kernel: Kernel) -> None:
        number = self._threads
        for position in (WAKE_LOCK, DONE_LOCK):
            self._seats[number, position] = lock = _new_lock()
            _acquire(lock, 1)
        # Counted first, so that Ctrl-C cannot give a seat two workers. An empty one does no harm.
        self._threads += 1
        worker = threading.Thread(
            target=_serve, args=(kernel, self._seats, number), name=f"syclten-{number}", daemon=True
        )
        try:
            worker.start()
        except RuntimeError:  # the system has no thread to spare, or Python is shutting down
            return


def _serve(kernel: Kernel, seats: Array, number: int) -> None:
    # As it exits, Python may free what a daemon thread holds, though the thread still runs.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((kernel, seats)))
    kernel.serve(number, local_memory.address, seats.ctypes.data)


def _address_of(function: "ctypes._NamedFuncPointer") -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


POOL = Pool()
