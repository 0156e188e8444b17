"""Joins the components of blocks into those of the whole array.

Each block is labelled with one more plane along each axis, which its neighbour labels too. So any
two elements that touch lie in one block, and only labels on those planes have to be matched. The
blocks are then labelled again, since keeping their labels would take an array's worth of memory.
"""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from dask.graph_manipulation import bind
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from syclten._arrays.placement import place
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.patterns import Halo
from syclten._core.views import Shape, with_entry
from syclten._dask.blocks import along
from syclten._dask.halos import Parts, with_halos
from syclten._dask.layers import HAS_EXPRESSIONS, Blocks, Tasks, block_indices, from_tasks

Host = np.ndarray[Any, Any]


class Labeller(NamedTuple):
    label: Callable[[Array], tuple[Array, int]]
    """A block -> its labels, and their count."""
    firsts: Callable[[Array, int, Shape], Host]
    """Those, and the block's start -> each label's first position in the whole."""
    look_up: Callable[[Host, Array], Array]
    """A table, and labels -> their entries."""
    check: Callable[[int], None]
    """Raises if the result's dtype cannot count so far."""
    dtype: DType


class _Summary(NamedTuple):
    firsts: Host
    ends: list[tuple[Host, Host]]
    """Along each axis, the labels of the first plane and the last."""


def label_blocks(x: Blocks, labeller: Labeller) -> tuple[Blocks, Blocks]:
    """The labels, and their count."""
    extended, parts = with_halos(x, dict.fromkeys(range(x.ndim), Halo(0, 1)), x.shape)
    chunks, count = tuple(tuple(part.outputs for part in own) for own in parts), np.zeros((), "i8")
    numbering = from_tasks(
        "join", functools.partial(_joining, labeller, parts), [extended], (), count
    )
    if not HAS_EXPRESSIONS:
        extended = bind(extended, numbering)  # so that blocks are read again, and not kept
    meta = place({"x": x._meta}).library.empty_like(x._meta, dtype=labeller.dtype)
    tasks = functools.partial(_renumbering, labeller, parts)
    labels = from_tasks("label", tasks, [extended, numbering], chunks, meta)
    return labels, from_tasks("count", _counting, [numbering], (), count)


def _joining(labeller: Labeller, parts: Parts, name: str, source: str) -> Tasks:
    indices, tasks = list(block_indices(list(map(len, parts)))), Tasks()
    numbers, seams = dict(zip(indices, itertools.count())), []
    for index, number in numbers.items():
        start = tuple(own[i].start for own, i in zip(parts, index, strict=True))
        summary = f"summary-{name}", number
        tasks[summary] = (functools.partial(_summarise, labeller, start), (source, *index))
        tasks[f"firsts-{name}", number] = (operator.itemgetter(0), summary)
        for axis in (axis for axis, i in enumerate(index) if i):
            before = numbers[with_entry(index, axis, index[axis] - 1)]
            match = functools.partial(_matches, axis, before, number)
            seams.append((f"seam-{name}", number, axis))
            tasks[seams[-1]] = (match, (f"summary-{name}", before), summary)
    firsts = [(f"firsts-{name}", number) for number in numbers.values()]
    tasks[(name,)] = (functools.partial(_number, labeller), firsts, seams)
    return tasks


def _summarise(labeller: Labeller, start: Shape, block: Array) -> _Summary:
    (labels, count), download = labeller.label(block), place({"block": block}).download
    planes = [
        [download(along(labels, axis, slice(i, i + 1 or None)).copy()) for i in (0, -1)]
        for axis in range(block.ndim)
    ]
    return _Summary(labeller.firsts(labels, count, start), [(a, b) for a, b in planes])


def _matches(
    axis: int, number: int, other: int, before: _Summary, after: _Summary
) -> tuple[int, int, Host]:
    pairs = np.stack([before.ends[axis][1].ravel(), after.ends[axis][0].ravel()])
    is_new = np.diff(pairs, prepend=0).any(0) & (pairs[0] != 0)  # which leaves far less to sort
    return number, other, np.unique(pairs[:, is_new], axis=1)


def _number(
    labeller: Labeller, firsts: list[Host], seams: list[tuple[int, int, Host]]
) -> tuple[list[Host], int]:
    """For each block, the final label for each of its own and for 0; and their count."""
    offsets = np.cumsum([0, *map(len, firsts)])
    edges = [pairs - 1 + offsets[[a, b], None] for a, b, pairs in seams]
    a, b = np.concatenate([np.zeros((2, 0), int), *edges], axis=1)
    graph = coo_array((np.ones(len(a), bool), (a, b)), (offsets[-1], offsets[-1]))
    count, components = connected_components(graph, directed=False)
    labeller.check(count)
    starts = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(starts, components, np.concatenate(firsts))
    labels = (starts.argsort().argsort() + 1).astype(labeller.dtype)[components]
    return [np.insert(own, 0, 0) for own in np.split(labels, offsets[1:-1])], count


def _renumbering(labeller: Labeller, parts: Parts, name: str, source: str, numbering: str) -> Tasks:
    tasks = Tasks()
    for number, index in enumerate(block_indices(list(map(len, parts)))):
        shape, table = (
            tuple(own[i].outputs for own, i in zip(parts, index, strict=True)),
            (f"table-{name}", number),
        )
        tasks[table] = (functools.partial(_table, number), (numbering,))
        tasks[(name, *index)] = (
            functools.partial(_renumber, labeller, shape),
            (source, *index),
            table,
        )
    return tasks


def _table(number: int, numbering: tuple[list[Host], int]) -> Host:
    return numbering[0][number]


def _renumber(labeller: Labeller, shape: Shape, block: Array, table: Host) -> Array:
    own = labeller.label(block)[0][tuple(map(slice, shape))]
    return labeller.look_up(table, own)


def _counting(name: str, numbering: str) -> Tasks:
    return {(name,): (_count, (numbering,))}


def _count(numbering: tuple[list[Host], int]) -> Host:
    return np.array(numbering[1], "i8")
