"""Host memory that one task after another reuses, as the system clears each fresh page."""

import math
import weakref
from typing import Any

import numpy as np

from syclten._backends.protocol import Array, Buffer, describe_host
from syclten._core.dtypes import DType
from syclten._core.views import Shape, dense_strides
from syclten._dask.blocks import BlockCall

SMALLEST_KEPT = 1 << 20
MOST_SPARES = 3  # a block with its halo, a temporary and a result


class Workspace:
    """A value in the graph, so that Dask frees it after the last task that needs it."""

    def __init__(self) -> None:
        self._spares: dict[int, Array] = {}
        """By size, the latest last. Threads share it, so each step on it must be atomic."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Workspace, ()  # its memory is neither sent nor spilled

    def begin(self, *blocks: Array) -> BlockCall:
        return _ReusingCall(self, *blocks)

    def empty(self, shape: Shape, dtype: DType, order: Shape) -> Array:
        """A NumPy array whose memory comes back once it and all its views are gone."""
        nbytes = math.prod(shape) * dtype.itemsize
        strides = [stride * dtype.itemsize for stride in dense_strides(shape, order)]
        loan = self._lend(nbytes) if nbytes >= SMALLEST_KEPT else None
        return np.ndarray(shape, dtype, loan, strides=strides)

    def _lend(self, nbytes: int) -> Array:
        memory = self._spares.pop(nbytes, None)
        if memory is None:
            memory = np.empty(nbytes, np.uint8)
        # A view of a view would refer to `memory` directly, were it not behind a memoryview.
        loan = np.frombuffer(memory.data, np.uint8)
        weakref.finalize(loan, _take_back, weakref.ref(self), memory)
        return loan

    def keep(self, memory: Array) -> None:
        self._spares[memory.size] = memory
        for stale in list(self._spares)[:-MOST_SPARES]:
            self._spares.pop(stale, None)


def _take_back(lender: "weakref.ref[Workspace]", memory: Array) -> None:
    """A result may outlive its workspace, and must not keep the spares alive."""
    if workspace := lender():
        workspace.keep(memory)


class _ReusingCall(BlockCall):
    def __init__(self, workspace: Workspace, *blocks: Array) -> None:
        super().__init__(*blocks)
        self._workspace = workspace

    def _allocate(self, shape: Shape, dtype: DType, order: Shape) -> Buffer:
        if not self.all_on_host:
            return super()._allocate(shape, dtype, order)
        return describe_host(self._workspace.empty(shape, dtype, order))
