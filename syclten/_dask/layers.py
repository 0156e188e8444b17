"""Arrays from tasks of our own, whether Dask's array expressions are on or off.

With them on, Dask lacks most of its means to address blocks, so our graphs use none of those.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask.array as da
from dask.array.utils import meta_from_array
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._core.views import Shape

Blocks = Any
"""A Dask array."""
Chunks = tuple[Shape, ...]
Tasks = dict[tuple[Any, ...], tuple[Any, ...]]

HAS_EXPRESSIONS = hasattr(da.Array, "expr")


def from_tasks(
    label: str, tasks: Callable[..., Tasks], inputs: Sequence[Blocks], chunks: Chunks, meta: Array
) -> Blocks:
    """`tasks` takes the name of the result, and then those of the inputs."""
    meta = meta_from_array(meta, len(chunks))
    if HAS_EXPRESSIONS:
        with importing:
            from syclten._dask.expressions import OwnTasks
        return da.Array(OwnTasks(label, tasks, chunks, meta, *(x.expr for x in inputs)))
    name = f"{label}-{tokenize(tasks, chunks, *inputs)}"
    layer = tasks(name, *(x.name for x in inputs))
    return da.Array(HighLevelGraph.from_collections(name, layer, inputs), name, chunks, meta=meta)


def block_indices(counts: Sequence[int]) -> Iterator[Shape]:
    return itertools.product(*map(range, counts))
