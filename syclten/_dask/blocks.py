"""What the graphs of all operations are made from."""

import functools
import operator
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import dask
import dask.array as da

from syclten._arrays.placement import is_on_host
from syclten._call.eager import EagerCall
from syclten._core.buffers import Array
from syclten._core.operations import Operation
from syclten._core.views import Shape, View

Blocks = Any
"""A Dask array."""


class Job(NamedTuple):
    """A checked call on whole arrays."""

    operands: tuple[Any, ...]
    """At least one is a Dask array, and none has an empty block unless it is empty itself."""
    inputs: tuple[View, ...]
    shape: Shape
    """Of each result."""
    metas: tuple[Array, ...]
    """For each result, an empty array of its dtype, on the device of its blocks."""

    def results(self, blocks: Blocks) -> list[Blocks]:
        """From blocks that `run` gave, which are tuples if there are several."""
        if len(self.metas) == 1:
            return [blocks]
        pairs = enumerate(self.metas)
        return [blocks.map_blocks(operator.itemgetter(i), meta=meta) for i, meta in pairs]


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


def indexed(operands: Sequence[Any], indices: Shape) -> list[Any]:
    """As `blockwise` takes operands that broadcast along these indices."""
    arrays = map(as_blocks, operands)
    return [part for x in arrays for part in (x, indices[len(indices) - x.ndim :])]


def begin_task(*blocks: Array) -> EagerCall:
    return EagerCall(None, {f"chunk of operand {i}": x for i, x in enumerate(blocks)})


def run(operation: Operation, *blocks: Array, scalars: bool = False) -> Any:
    """A task: a new block, or a tuple of them."""
    call = begin_task(*blocks)
    call.yields_scalars = scalars
    results = call.run_all(operation)
    return results[0] if len(results) == 1 else results


def task(operation: Operation) -> Callable[..., Any]:
    return functools.partial(run, operation)


def unchanged(block: Array, **options: Any) -> Array:
    """For the steps of Dask's own algorithms that ours have taken already."""
    return block
