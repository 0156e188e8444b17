"""What the graphs of all operations are made from."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask.array as da

from syclten._arrays.placement import is_on_host
from syclten._call.eager import EagerCall
from syclten._core.buffers import Array
from syclten._core.operations import Operation
from syclten._core.views import Shape, View
from syclten._dask.layers import HAS_EXPRESSIONS, Blocks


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
    return rechunked(x, chunks)


def rechunked(x: Blocks, chunks: Any) -> Blocks:
    """Dask's peer-to-peer way fails on dpnp's arrays. On expressions, so do several stages."""
    if chunks == x.chunks:
        return x
    if HAS_EXPRESSIONS:
        return x.rechunk(chunks, method="tasks", threshold=math.inf)
    return x.rechunk(chunks, method=None if is_on_host(x._meta) else "tasks")


def cut_alike(
    arrays: Sequence[Blocks], indices: Sequence[Shape]
) -> tuple[dict[int, Shape], list[Blocks]]:
    """The chunks along each index, and the arrays with those wherever they are not broadcast."""
    met: dict[int, set[Shape]] = {}
    for x, own in zip(arrays, indices, strict=True):
        for index, sizes in zip(own, x.chunks, strict=True):
            met.setdefault(index, set()).add(sizes)
    chunks = {index: _at_all_edges(cuts - {(1,)} or cuts) for index, cuts in met.items()}
    return chunks, [
        rechunked(
            x, tuple((1,) if n == 1 else chunks[i] for n, i in zip(x.shape, own, strict=True))
        )
        for x, own in zip(arrays, indices, strict=True)
    ]


def _at_all_edges(cuts: set[Shape]) -> Shape:
    edges = sorted({edge for sizes in cuts for edge in itertools.accumulate(sizes)})
    return tuple(stop - start for start, stop in itertools.pairwise([0, *edges]))


def along(x: Any, axis: int, index: Any) -> Any:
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
