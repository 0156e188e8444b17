"""Threads, locks and pipes do not survive a fork, so their owners ask to be told of one."""

import logging  # noqa: F401 (so that a fork takes its lock after ours, as an import may need it)
import os
import threading
from collections.abc import Callable
from typing import Any

importing = threading.RLock()
"""Held around an import within a call. A child forked amid one would wait for it for ever."""

awaited: list[Any] = [importing]
"""The locks that a fork holds, in this order. Add to them only while `importing`."""


def _acquire_all() -> None:
    for lock in awaited:  # which may grow while the first is waited for
        lock.acquire()


def _release_all() -> None:
    for lock in reversed(awaited):
        lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all
    )


def after_fork(reset: Callable[[], object]) -> None:
    """Have `reset` called in each forked child, on systems that fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)
