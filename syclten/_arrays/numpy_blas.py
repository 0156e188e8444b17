"""NumPy's product, with the same bits at any number of threads.

OpenBLAS and MKL round by how they share a product out. So each block gets one thread of theirs.
"""

import contextlib
import functools
import itertools
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import threadpoolctl

from syclten._core.buffers import Array
from syclten._core.forks import after_fork
from syclten._runtimes.native.threads import thread_count


class _OneThreadEach:
    """The limit is the whole process's, so it holds from the first caller until the last."""

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0
        self._limit: Any = None
        after_fork(self._abandon)

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        try:
            with self._lock:
                self._callers += 1
                self._limit = self._limit or _libraries().limit(limits=1)
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._lift()

    def _lift(self) -> None:
        limit, self._limit = self._limit, None
        if limit:
            limit.restore_original_limits()

    def _abandon(self) -> None:
        self._lock, self._callers = threading.Lock(), 0
        self._lift()


_one_thread_each = _OneThreadEach()


@functools.cache
def _libraries() -> threadpoolctl.ThreadpoolController:
    return threadpoolctl.ThreadpoolController().select(user_api="blas")


def product_in_blocks(a: Array, b: Array, out: Array, block: tuple[int, int]) -> None:
    """`np.matmul` of matrices, or of stacks of them. `block` is a shape within `out`'s."""
    height, width = block
    corners = itertools.product(range(0, out.shape[-2], height), range(0, out.shape[-1], width))
    pending = deque((slice(y, y + height), slice(x, x + width)) for y, x in corners)

    def work() -> None:
        with contextlib.suppress(IndexError), np.errstate(all="ignore"):
            while True:
                rows, columns = pending.popleft()
                np.matmul(a[..., rows, :], b[..., columns], out=out[..., rows, columns])

    helpers = [threading.Thread(target=work) for _ in range(min(thread_count(), len(pending)) - 1)]
    with _one_thread_each.holding():
        try:
            for helper in helpers:
                helper.start()
            work()
        finally:
            pending.clear()  # after Ctrl-C
            for helper in filter(threading.Thread.is_alive, helpers):
                helper.join()
