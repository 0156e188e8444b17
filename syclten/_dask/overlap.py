"""Maps a filter over blocks and their halos, which stay apart until the task that filters them.

Dask's own `overlap` takes two more tasks for each block, and joins it into fresh memory.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping, Sequence

import dask
import dask.array as da
import numpy as np
from dask.array.core import concatenate_shaped, slices_from_chunks
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from syclten._backends.protocol import Array, describe_host
from syclten._core.views import Shape, memory_order
from syclten._dask.blocks import Blocks
from syclten._dask.halos import Part, Reach, Window, long_enough, windows_along
from syclten._dask.workspace import Workspace

Filter = Callable[..., Array]
"""Takes a workspace, a window for each axis, the block with its halo, and the weights."""


def map_windows(
    filter: Filter, x: Blocks, reaches: Mapping[int, Reach], weights: Sequence[Blocks], meta: Array
) -> Blocks:
    """Filters each block of `x` that has any output. The `weights` are one block each."""
    reaches = {axis: reaches.get(axis, Reach(0, 0, n)) for axis, n in enumerate(x.shape)}
    x = x.rechunk({axis: long_enough(x.chunks[axis], reach) for axis, reach in reaches.items()})
    windows = [windows_along(x.chunks[axis], reach) for axis, reach in reaches.items()]

    sides = [list(zip(*(window.parts for window in along), strict=True)) for along in windows]
    pieces = [_cut(x, parts) for parts in itertools.product(*sides)]
    all_windows = dask.delayed(windows, traverse=False, pure=True)  # or each task carries them
    workspace = dask.delayed(Workspace, pure=True)()
    whole = [one.to_delayed().item() for one in weights]
    task = functools.partial(_filter_pieces, filter, len(pieces))
    chunks = tuple(tuple(len(window.outputs) for window in along) for along in windows)
    return da.map_blocks(task, all_windows, workspace, *pieces, *whole, chunks=chunks, meta=meta)


def _cut(x: Blocks, parts: Sequence[Sequence[Part]]) -> Blocks:
    """A block for each choice of a part along every axis. No more than that has to travel."""
    chunks = tuple(tuple(part.length for part in along) for along in parts)
    if chunks == x.chunks:
        return x
    name, tasks = f"halo-{tokenize(x, parts)}", {}
    for index, chosen in zip(np.ndindex(*map(len, parts)), itertools.product(*parts), strict=True):
        cut = operator.itemgetter(tuple(slice(part.start, part.stop) for part in chosen))
        tasks[(name, *index)] = cut, (x.name, *(part.block for part in chosen))
    return da.Array(HighLevelGraph.from_collections(name, tasks, [x]), name, chunks, meta=x._meta)


def _filter_pieces(
    filter: Filter,
    count: int,
    windows: Sequence[Sequence[Window]],
    workspace: Workspace,
    *blocks: Array,
    block_id: Shape,
) -> Array:
    """The `blocks` are `count` pieces, and then the weights."""
    own = [along[i] for i, along in zip(block_id, windows, strict=True)]
    block = blocks[0] if count == 1 else _joined(blocks[:count], own, workspace)
    return filter(workspace, own, block, *blocks[count:])


def _joined(pieces: Sequence[Array], windows: Sequence[Window], workspace: Workspace) -> Array:
    lengths = [[part.length for part in window.parts] for window in windows]
    if any(type(piece) is not np.ndarray for piece in pieces):
        return concatenate_shaped(list(pieces), tuple(map(len, lengths)))
    largest = describe_host(max(pieces, key=np.size)).view(0)
    joined = workspace.empty(tuple(map(sum, lengths)), largest.dtype, memory_order(largest))
    for place, piece in zip(slices_from_chunks(lengths), pieces, strict=True):
        joined[place] = piece
    return joined
