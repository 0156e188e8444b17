"""Lets the eager functions check a call on Dask arrays, and then builds a graph in place of it."""

import inspect
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from syclten._arrays.placement import is_on_host, on_devices
from syclten._call.call import Call, Casting, Deferred, Planner
from syclten._call.operands import checked_array, with_weak_scalars
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape, View, dense_strides
from syclten._dask import contraction, filters, reductions, scans
from syclten._dask.blocks import Blocks, Job, without_empty_blocks
from syclten._ops.arguments import choice
from syclten._ops.contract import api as eager_contraction
from syclten._ops.contract.planning import Product
from syclten._ops.correlate.fourier import stages as fourier
from syclten._ops.correlate.passes import Passes
from syclten._ops.correlate.planning import Correlation
from syclten._ops.reduce.api import Reduction
from syclten._ops.scan.api import Scan

OPERANDS = {"a", "b", "v", "x", "segments", "initial"}


class Chunked(Deferred):
    """A Dask array in an eager function, with what that function does not hand to `Call.run`."""

    def __init__(self, array: Blocks, method: str = "direct", is_matmul: bool = False) -> None:
        if np.isnan(array.shape).any():
            raise ValueError(
                f"a Dask array has unknown chunk sizes, in shape {array.shape}; "
                "call its compute_chunk_sizes() first"
            )
        self.array, self.method, self.is_matmul = array, method, is_matmul
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, array.ndim

    @staticmethod
    def _begin(out: Array | None, weak: bool, operands: dict[str, Any]) -> Call:
        return ChunkedCall(out, weak, operands)


def call_on_chunks(function: Callable[..., Array], args: Any, kwargs: Any) -> Blocks:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    given = bound.arguments
    if given.get("out") is not None:
        raise _no_output("out")
    if any(isinstance(argument, Deferred) for argument in given.values()):
        raise _no_mixing()

    # Each block chooses its own method, so the call is checked as if for our kernels.
    method = given.get("method", "direct")
    is_product = function.__module__ == eager_contraction.__name__
    if "method" in given:
        choice(method, eager_contraction.METHODS if is_product else fourier.METHODS, "method")
        given["method"] = "tiled" if is_product else "direct"

    for name, argument in given.items():
        if isinstance(argument, da.Array):
            if name not in OPERANDS:
                raise TypeError(f"{name} cannot be a Dask array; call its compute() first")
            given[name] = Chunked(argument, method, function is eager_contraction.matmul)
    return function(*bound.args, **bound.kwargs)


class ChunkedCall(Call):
    """Shows each operand as one array in C order, whatever its chunks."""

    def __init__(self, out: Array | None, weak: bool, operands: dict[str, Any]) -> None:
        if out is not None:
            raise _no_output("output")
        chunked = {name: x for name, x in operands.items() if isinstance(x, Chunked)}
        if any(isinstance(x, Deferred) for name, x in operands.items() if name not in chunked):
            raise _no_mixing()
        metas = {f"each chunk of {name}": x.array._meta for name, x in chunked.items()}
        placed = {name: x for name, x in operands.items() if name not in chunked} | metas
        super().__init__(None, placed)
        self._is_on_sycl = bool(on_devices(placed)[0])
        self._first = next(iter(chunked.values()))
        operands = with_weak_scalars(operands) if weak else operands
        self._operands = tuple(self._operand(x, name) for name, x in operands.items())
        self.inputs = tuple(self._layout(x, slot) for slot, x in enumerate(self._operands))

    def run(
        self,
        planner: Planner,
        settings: Any,
        shape: Shape,
        dtype: DType,
        order: Shape,
        casting: Casting = "same_kind",
        in_place: bool = False,
    ) -> Array:
        if isinstance(settings, Correlation):
            return self.convolve(self._first.method, fourier.Convolution(settings, shape, order))
        if 0 in shape:
            return self._empty(shape, dtype)
        job = self._job(shape, dtype)
        if isinstance(settings, Product):
            return contraction.contract(job, settings, self._first.method, self._first.is_matmul)
        if isinstance(settings, Scan):
            return scans.scan(job, settings)
        if isinstance(settings, Reduction):
            return reductions.reduce(job, settings)
        if isinstance(settings, Passes):
            return filters.apply_passes(job, settings)
        raise TypeError("this function does not take Dask arrays; use it in map_blocks")

    def convolve(self, method: str, work: fourier.Convolution) -> Array:
        if 0 in work.shape:
            return self._empty(work.shape, work.correlation.dtype)
        return filters.convolve(self._job(work.shape, work.correlation.dtype), work, method)

    def _operand(self, operand: Any, name: str) -> Any:
        operand = checked_array(operand, name)
        if is_on_host(operand):
            self.hosts[name] = operand
        if not isinstance(operand, Chunked):
            return operand.copy()  # its owner may change it before the graph runs
        return without_empty_blocks(_adopted(operand.array) if self._is_on_sycl else operand.array)

    def _layout(self, operand: Any, slot: int) -> View:
        dtype, shape = self.narrowed(operand.dtype.newbyteorder("=")), operand.shape
        return View(slot, dtype, shape, dense_strides(shape, tuple(range(len(shape)))))

    def _job(self, shape: Shape, dtype: DType) -> Job:
        return Job(self._operands, shape, self._allocate((0,), dtype, (0,)).array)

    def _empty(self, shape: Shape, dtype: DType) -> Blocks:
        nothing = self._allocate(shape, dtype, tuple(range(len(shape)))).array
        return da.from_array(nothing, -1, asarray=False)


def _adopted(x: Blocks) -> Blocks:
    """So that every process that holds one of its blocks can handle dpnp's arrays."""
    from syclten._dask import dpnp_chunks

    dpnp_chunks.register_everywhere()
    return x.map_blocks(dpnp_chunks.adopt, meta=x._meta)


def _no_output(name: str) -> TypeError:
    return TypeError(
        f"{name} cannot be an array in a call on Dask arrays; "
        "save the result with its store() or to_zarr()"
    )


def _no_mixing() -> TypeError:
    return TypeError(
        "a Dask array and a LazyTensor cannot be mixed; "
        "call eval(), or build the expression for each chunk in map_blocks"
    )
