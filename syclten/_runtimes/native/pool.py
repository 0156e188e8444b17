"""The workers that help a launch. `_device/dialect/native_pool.py` has the code that they run."""

import ctypes
import threading

import numpy as np

from syclten._core import native_layout as layout
from syclten._core.forks import after_fork
from syclten._runtimes.native.loader import Kernel
from syclten._runtimes.native.threads import MOST_THREADS

LOCAL_BYTES = 256 * 1024  # half of a small L2 cache
SPARE_BYTES = 4096  # as each accessor is padded to a whole cache line
CACHE_LINE = 64


def _of_cpython(name: str, *types: "type[ctypes._CDataType] | None") -> "ctypes._CFunctionType":
    """A function of its C API, by the types of its result and its arguments."""
    return ctypes.PYFUNCTYPE(*types)((name, ctypes.pythonapi))  # type: ignore[arg-type]


_ADDRESS = ctypes.c_size_t
_new_lock = _of_cpython("PyThread_allocate_lock", _ADDRESS)
_acquire = _of_cpython("PyThread_acquire_lock", ctypes.c_int, _ADDRESS, ctypes.c_int)
_release = _of_cpython("PyThread_release_lock", None, _ADDRESS)
_keep_forever = _of_cpython("Py_IncRef", None, ctypes.py_object)
# Unlike `threading`'s, these threads need no interpreter, and gevent cannot make them greenlets.
_start_thread = _of_cpython("PyThread_start_new_thread", ctypes.c_ulong, _ADDRESS, _ADDRESS)


class _LocalMemory:
    """Each thread has its own, which the groups that it runs use in turn."""

    def __init__(self) -> None:
        self._bytes = np.empty(LOCAL_BYTES + SPARE_BYTES + CACHE_LINE, np.uint8)
        start = self._bytes.ctypes.data
        self.address = start + -start % CACHE_LINE


class _CallersMemory(_LocalMemory, threading.local):
    pass


local_memory = _CallersMemory()


class Pool:
    """Workers start when a launch first wants them, and last as long as the process."""

    def __init__(self) -> None:
        self._empty()
        after_fork(self._empty)  # a child inherits no threads

    def _empty(self) -> None:
        self._growing = threading.RLock()
        self._threads = 1  # the caller, whose place holds the pool's own words
        self._seats = np.zeros((MOST_THREADS, layout.SEAT_WORDS), np.uint64)
        for position, function in [(layout.ACQUIRE, _acquire), (layout.RELEASE, _release)]:
            self._seats[0, position] = ctypes.cast(function, ctypes.c_void_p).value or 0
        self.address = self._seats.ctypes.data

    def provide(self, threads: int, kernel: Kernel) -> None:
        """See that there are seats for so many threads, counting the caller."""
        while self._threads < threads:
            with self._growing:
                if self._threads < threads:
                    self._add_worker(kernel)

    def _add_worker(self, kernel: Kernel) -> None:
        seat, memory = self._seats[self._threads], _LocalMemory()
        seat[layout.LOCAL_MEMORY], seat[layout.ITS_POOL] = memory.address, self.address
        for position in (layout.WAKE_LOCK, layout.DONE_LOCK):
            seat[position] = lock = _new_lock()
            _acquire(lock, 1)
        _keep_forever((kernel, seat, memory))  # a worker outlives the interpreter
        # Counted first, so that Ctrl-C cannot give a seat two workers. If none comes, as when the
        # system has no thread to spare, each launch takes its offer back.
        self._threads += 1
        _start_thread(kernel.serve_address, seat.ctypes.data)


POOL = Pool()
