"""What the graphs of all operations are made from."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import dask
import dask.array as da

from syclten._arrays.placement import is_on_host
from syclten._call.call import EagerCall, Planner
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape, memory_order

Blocks = Any
"""A Dask array."""


class Job(NamedTuple):
    """A checked call on whole arrays."""

    operands: tuple[Any, ...]
    """At least one is a Dask array, and none has an empty block unless it is empty itself."""
    shape: Shape
    meta: Array
    """An empty array with the dtype of the result, on the device of its blocks."""

    @property
    def dtype(self) -> DType:
        return self.meta.dtype


def as_blocks(operand: Any) -> Blocks:
    return operand if isinstance(operand, da.Array) else da.from_array(operand, -1, asarray=False)


def without_empty_blocks(x: Blocks) -> Blocks:
    chunks = tuple(tuple(filter(None, sizes)) or (0,) for sizes in x.chunks)
    return x if chunks == x.chunks else x.rechunk(chunks)


def safe_rechunking(x: Blocks) -> AbstractContextManager[Any]:
    """On a cluster Dask may choose its peer-to-peer rechunk, which fails on dpnp's arrays."""
    return dask.config.set({} if is_on_host(x._meta) else {"array.rechunk.method": "tasks"})


def along(x: Any, axis: int, index: Any) -> Any:
    """`x`, or its `blocks`, indexed on one axis."""
    key = (*[slice(None)] * axis, index)
    return x[key]


def with_length(shape: Shape, axes: Shape, length: int) -> Shape:
    return tuple(length if axis in axes else n for axis, n in enumerate(shape))


def begin_task(*operands: Array) -> EagerCall:
    named = {f"chunk of operand {i}": x for i, x in enumerate(operands)}
    return EagerCall(None, False, None, **named)


def run(planner: Planner, settings: Hashable, shape: Shape, dtype: DType, *blocks: Array) -> Array:
    """A new block, in the memory order of the largest that has its rank."""
    call = begin_task(*blocks)
    alike = [view for view in call.inputs if len(view.shape) == len(shape)]
    order = memory_order(max(alike, key=lambda view: view.size)) if alike else range(len(shape))
    return call.run(planner, settings, shape, dtype, tuple(order))


def unchanged(block: Array, **options: Any) -> Array:
    """For the steps of Dask's own algorithms that ours have taken already."""
    return block
