"""A call on Dask arrays, which builds the graph that its operation's pattern calls for."""

from typing import Any

import dask.array as da
import numpy as np

from syclten._arrays.placement import on_devices
from syclten._call.call import Call, Casting, Deferred, Outs
from syclten._call.launching import allocate
from syclten._call.operands import checked_array, with_weak_scalars
from syclten._call.stages import StagedLines
from syclten._core.buffers import Array
from syclten._core.operations import Operation, Result
from syclten._core.patterns import (
    Gathering,
    InWindows,
    Recurrent,
    Reducing,
    Scanning,
    Tallying,
    WholeLines,
)
from syclten._core.views import View, dense_strides
from syclten._dask import gathers, lines, recurrences, reductions, scans, tallies, windows
from syclten._dask.blocks import Job, without_empty_blocks
from syclten._dask.layers import Blocks

GRAPHS: dict[type, Any] = {
    WholeLines: lines.graph,
    StagedLines: lines.graph,
    Recurrent: recurrences.graph,
    InWindows: windows.graph,
    Gathering: gathers.graph,
    Tallying: tallies.graph,
    Scanning: scans.graph,
    Reducing: reductions.graph,
}


class Chunked(Deferred):
    """A Dask array within a public function, which checks it as it would any other."""

    def __init__(self, array: Any) -> None:
        if np.isnan(array.shape).any():
            raise ValueError(
                f"a Dask array has unknown chunk sizes, in shape {array.shape}; "
                "call its compute_chunk_sizes() first"
            )
        self.array, self.shape, self.dtype, self.ndim = array, array.shape, array.dtype, array.ndim

    @staticmethod
    def _begin(out: Array | Outs | None, weak: bool, operands: dict[str, Any]) -> Call:
        if out is not None:
            raise no_output("out")
        return ChunkedCall(weak, operands)


def no_output(name: str) -> TypeError:
    return TypeError(
        f"{name} cannot be an array in a call on Dask arrays; "
        "save the result with its store() or to_zarr()"
    )


class ChunkedCall(Call):
    """Shows each operand as one array in C order, whatever its chunks."""

    def __init__(self, weak: bool, operands: dict[str, Any]) -> None:
        chunked = {name: x for name, x in operands.items() if isinstance(x, Chunked)}
        metas = {f"each chunk of {name}": x.array._meta for name, x in chunked.items()}
        placed = {name: x for name, x in operands.items() if name not in chunked} | metas
        super().__init__(None, placed)
        self._is_on_sycl = bool(on_devices(placed)[0])
        operands = with_weak_scalars(operands) if weak else operands
        self.operands = tuple(self._operand(x, name) for name, x in operands.items())
        self.inputs = tuple(self._layout(x, slot) for slot, x in enumerate(self.operands))

    def run_all(self, operation: Operation, casting: Casting = "same_kind") -> tuple[Array, ...]:
        graph = next((GRAPHS[kind] for kind in type(operation).__mro__ if kind in GRAPHS), None)
        if graph is None:
            raise TypeError("this function does not take Dask arrays; use it in map_blocks")
        results = operation.results(self.inputs)
        if all(0 in result.shape for result in results):
            empty = (allocate(self.placement, result).array for result in results)
            return tuple(da.from_array(array, -1, asarray=False) for array in empty)
        metas = (allocate(self.placement, Result((0,), x.dtype, (0,))).array for x in results)
        return tuple(
            graph(Job(self.operands, self.inputs, results[0].shape, tuple(metas)), operation)
        )

    def as_operand(self, result: Array) -> Chunked:
        return Chunked(result)

    def _operand(self, operand: Any, name: str) -> Any:
        operand = checked_array(operand, name)
        if not isinstance(operand, Chunked):
            return operand.copy()  # its owner may change it before the graph runs
        return without_empty_blocks(_adopted(operand.array) if self._is_on_sycl else operand.array)

    def _layout(self, operand: Any, slot: int) -> View:
        dtype, shape = self.narrowed(operand.dtype.newbyteorder("=")), operand.shape
        return View(slot, dtype, shape, dense_strides(shape, tuple(range(len(shape)))))


def _adopted(x: Blocks) -> Blocks:
    """So that every process that holds one of its blocks can handle dpnp's arrays."""
    from syclten._dask import dpnp_chunks

    dpnp_chunks.register_everywhere()
    return x.map_blocks(dpnp_chunks.adopt, meta=x._meta)
