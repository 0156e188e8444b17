"""Operations on whole lines, or element by element: no chunk's edge may cross a line."""

import dask.array as da

from syclten._call.stages import StagedLines
from syclten._core.patterns import WholeLines
from syclten._dask.blocks import Job, indexed, rechunked, task
from syclten._dask.layers import Blocks


def graph(job: Job, operation: WholeLines | StagedLines) -> list[Blocks]:
    indices, whole = tuple(range(len(job.shape))), operation.whole_axes
    arguments = indexed(job.operands, indices)
    arguments[::2] = map(_uncut, arguments[::2], arguments[1::2], [whole] * len(job.operands))
    lengths = {axis: job.shape[axis] for axis in whole}
    options = {"adjust_chunks": lengths, "meta": job.metas[0]}
    return job.results(da.blockwise(task(operation), indices, *arguments, **options))


def _uncut(x: Blocks, indices: tuple[int, ...], whole: tuple[int, ...]) -> Blocks:
    """The other axes are cut finer where they must, so that chunks stay of Dask's usual size."""
    if all(x.numblocks[axis] == 1 for axis, index in enumerate(indices) if index in whole):
        return x
    return rechunked(x, tuple(-1 if index in whole else "auto" for index in indices))
