"""Recursive filters: the blocks of a line take turns, and each hands its states to the next."""

import functools
import operator
from collections.abc import Sequence

from syclten._core.patterns import Recurrent, Sweep
from syclten._core.views import Shape, with_entry
from syclten._dask.blocks import Job, along, as_blocks, rechunked, task
from syclten._dask.layers import Blocks, Tasks, block_indices, from_tasks
from syclten._ops.copy.operation import Copy


def graph(job: Job, operation: Recurrent) -> list[Blocks]:
    (x, table, *first), axis = map(as_blocks, job.operands), operation.axis
    whole_lines, sweeps = (*x.chunks[:axis], -1, *x.chunks[axis + 1 :]), operation.sweeps()
    edges = [rechunked(along(x, axis, one.edge), whole_lines) for one in sweeps if one.opening]
    if first:
        lead = (-1,) * (first[0].ndim - x.ndim)
        pairs = zip(first[0].shape, (*lead, *whole_lines), strict=True)
        first = [rechunked(first[0], tuple(-1 if n == 1 else sizes for n, sizes in pairs))]
    counts = first[0].numblocks if first else None
    tasks = functools.partial(_sweeps, sweeps, axis, x.numblocks, counts)
    # Each block is a pair: its results, and the states after it.
    both = from_tasks("sweep", tasks, [x, table, *first, *edges], x.chunks, job.metas[0])
    results = [both.map_blocks(operator.itemgetter(0), meta=job.metas[0])]
    if first:
        shape, dtype, _ = operation.results(job.inputs)[1]
        own = (*lead, *whole_lines)
        chunks = tuple(
            sizes if isinstance(sizes, tuple) else (n,) for n, sizes in zip(shape, own, strict=True)
        )
        tasks = functools.partial(_last_states, Copy(dtype), axis, x.numblocks, len(lead))
        results.append(from_tasks("states", tasks, [both], chunks, job.metas[1]))
    return results


def _sweeps(
    sweeps: Sequence[Sweep],
    axis: int,
    counts: Shape,
    first_counts: Shape | None,
    name: str,
    source: str,
    table: str,
    *others: str,
) -> Tasks:
    tasks, names = Tasks(), [*(f"there-{name}" for _ in sweeps[1:]), name]
    for corner in block_indices(with_entry(counts, axis, 1)):
        line, states = [with_entry(corner, axis, i) for i in range(counts[axis])], []
        blocks: dict[Shape, tuple[object, ...]] = {at: (source, *at) for at in line}
        if first_counts:
            index = (*[0] * (len(first_counts) - len(corner)), *corner)
            states = [(others[0], *map(operator.mod, index, first_counts))]
        for turn, (sweep, own) in enumerate(zip(sweeps, names, strict=True)):
            if sweep.opening:
                key, edge = (f"pad-{own}", *corner), (others[turn], *corner)
                tasks[key], states = (task(sweep.opening), edge, (table, 0), *states), [key]
            elif turn:
                states = []
            for at in line[::-1] if sweep.backwards else line:
                tasks[(own, *at)] = (task(sweep.step), blocks[at], (table, 0), *states)
                blocks[at], states = (operator.getitem, (own, *at), 0), [(f"states-{own}", *at)]
                tasks[states[0]] = (operator.getitem, (own, *at), 1)
    return tasks


def _last_states(copy: Copy, axis: int, counts: Shape, lead: int, name: str, both: str) -> Tasks:
    return {
        (name, *[0] * lead, *corner): (
            task(copy),
            (operator.getitem, (both, *with_entry(corner, axis, counts[axis] - 1)), 1),
        )
        for corner in block_indices(with_entry(counts, axis, 1))
    }
