"""Threads, locks and pipes do not survive a fork, so their owners ask to be told of one."""

import os
import threading
from collections.abc import Callable

importing = threading.RLock()
"""Held around an import within a call. A child forked amid one would wait for it for ever."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=importing.acquire,
        after_in_parent=importing.release,
        after_in_child=importing.release,
    )


def after_fork(reset: Callable[[], object]) -> None:
    """Have `reset` called in each forked child, on systems that fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)
