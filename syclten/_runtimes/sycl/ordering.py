"""Submits work in order with dpnp's, and keeps what it uses alive until it is done.

dpctl would free a launch's arguments from a SYCL host task. Those wait for the GIL in a small pool
of threads, on which dpnp's FFT waits while it holds the GIL. So a thread of ours frees them.
"""

import atexit
import functools
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import dpctl
from dpctl.utils import SequentialOrderManager

from syclten._runtimes.sycl.discovery import FORKED_WHILE_RUNNING

POLL_SECONDS = 0.005

# dpctl's record of a queue's events is shared between threads, but not safe for them.
# A finaliser that calls syclten may run while this is held.
_lock = threading.RLock()
_in_flight: dict[dpctl.SyclQueue, deque[tuple[dpctl.SyclEvent, Any]]] = defaultdict(deque)
_busy = threading.Event()


def in_order(queue: dpctl.SyclQueue, submit: Callable[[Any], Any], keep_alive: Any) -> None:
    """Run `submit(earlier_events)` as dpnp runs its own work: the queue itself is out of order."""
    with _lock:
        try:
            order = SequentialOrderManager[queue]
            event = submit(order.submitted_events)
            order.add_event_pair(event, event)
            if not _in_flight:
                _start_watching()
                _busy.set()
            _in_flight[queue].append((event, keep_alive))
        except KeyboardInterrupt:
            queue.wait()  # the work may have started, with nothing to keep its arrays alive
            raise


def exclusively() -> AbstractContextManager[Any]:
    """A context in which no other thread launches."""
    return _lock


def finish_host_tasks() -> None:
    """Before an FFT is planned or dropped, `exclusively`. All queues share one pool of threads."""
    for order in list(SequentialOrderManager._map.get().values()):
        for event in order.host_task_events:
            event.wait()


def release_finished(queue: dpctl.SyclQueue) -> None:
    """Before an allocation, so that it can have the room of what is no longer used."""
    with _lock:
        finished = _take_finished(queue)
    del finished  # outside the lock, as freeing an array can run anyone's code


def _take_finished(queue: dpctl.SyclQueue) -> list[Any]:
    launches, finished = _in_flight.get(queue), []
    while launches and launches[0][0].execution_status == dpctl.event_status_type.complete:
        finished.append(launches.popleft())
    return finished


@functools.cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="syclten launches", daemon=True).start()


def _watch() -> None:
    while _busy.wait():
        time.sleep(POLL_SECONDS)
        with _lock:
            finished = [_take_finished(queue) for queue in list(_in_flight)]
            for queue in list(_in_flight):
                if not _in_flight[queue]:
                    del _in_flight[queue]
            if not _in_flight:
                _busy.clear()
        del finished


@atexit.register
def _wait_for_all() -> None:
    """The interpreter would free arrays under a running kernel."""
    for launches in [] if FORKED_WHILE_RUNNING else list(_in_flight.values()):
        for event, _ in list(launches)[-1:]:
            event.wait()
