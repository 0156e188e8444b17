"""Threads, locks and pipes do not survive a fork, so their owners ask to be told of one."""

import os
from collections.abc import Callable


def after_fork(reset: Callable[[], object]) -> None:
    """Have `reset` called in each forked child, on systems that fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)
