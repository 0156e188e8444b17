"""The array library's own product: oneMKL through dpnp, cuBLAS through CuPy, or NumPy's."""

import functools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syclten._call.foreign_memory import has_foreign_memory, in_own_memory
from syclten._call.recording import unrepeatable
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Buffer
from syclten._core.hardware import Hardware
from syclten._core.operations import Result
from syclten._core.sources import footprint
from syclten._core.views import Shape, Source, dense_strides
from syclten._ops.contract import tuning
from syclten._ops.contract.planning import Product
from syclten._ops.copy.operation import Copy

# Set to anything else, these let a library round float32 operands.
EXACT_SETTINGS = {
    "CUPY_TF32": ("", "0"),
    "NVIDIA_TF32_OVERRIDE": ("", "0"),
    "MKL_BLAS_COMPUTE_MODE": ("", "STANDARD"),
}
NARROW_PRODUCTS = [
    (np.dtype(operands), np.dtype(result))
    for operands, result in [("f2", "f2"), ("i1", "i1"), ("u1", "u1"), ("i1", "i4")]
]


def obstacle(product: Product) -> str | None:
    if not product.semiring.is_ordinary:
        return "it only adds and multiplies"
    if product.result.kind not in "fc" or product.result == np.float16:
        return f"it has no exact product for {product.result}"
    if name := _inexact_setting():
        unrepeatable()  # as the environment may change
        return f"{name} allows it to reduce precision"
    return None


def _inexact_setting() -> str | None:
    for name, exact in EXACT_SETTINGS.items():
        if os.environ.get(name, "") not in exact:
            return name
    return None


def suits_tensor_cores(
    hardware: Hardware, views: Sequence[Source], product: Product, is_matmul: bool
) -> bool:
    """For two large matrices of float16, or of bytes. A byte's sign changes no low bit of a sum."""
    (a, b), result = views, product.result
    if not (is_matmul and product.semiring.is_ordinary and len(a.shape) == len(b.shape) == 2):
        return False
    is_narrow = a.dtype == b.dtype and (a.dtype, result) in NARROW_PRODUCTS
    return is_narrow and tuning.suits_tensor_cores(hardware, *a.shape, b.shape[1])


@functools.lru_cache(maxsize=1024)
def is_faster(
    hardware: Hardware, views: tuple[Source, ...], product: Product, rank: int, is_matmul: bool
) -> bool:
    """Operands that are broadcast, or in another dtype, would first have to be copied."""
    if hardware.forced or any(
        x.dtype != product.result or not x.size or footprint(x) < x.size for x in views
    ):
        return False
    if hardware.is_native and is_matmul and not all(map(_is_for_blas, views)):
        return False
    free = list(zip(product.left[:rank], product.right[:rank], strict=True))
    m = math.prod(left.extent for left, right in free if right.source is None)
    n = math.prod(right.extent for left, right in free if left.source is None)
    k = math.prod(axis.extent for axis in product.left[rank:])
    terms = math.prod(axis.extent for axis in product.left)
    return tuning.suits_library(hardware, m, n, k, terms, product.result.itemsize)


def _is_for_blas(view: Source) -> bool:
    """NumPy's `matmul` takes any other matrix through a plain loop."""
    axes = sorted(
        axis for axis in zip(view.strides[-2:], view.shape[-2:], strict=True) if axis[1] > 1
    )
    if len(axes) < 2:
        return all(step > 0 for step, _ in axes)
    (inner, length), (outer, _) = axes
    return inner == 1 and outer >= length


@dataclass(frozen=True)
class LibraryProduct(Staged):
    result: Result
    axes: tuple[Shape, Shape] | None
    """tensordot's, or None for matmul."""

    @property
    def name(self) -> str:
        return "the array library"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.result,)

    def still_holds(self) -> bool:
        return not _inexact_setting()

    def run(self, stages: Stages) -> Sequence[Buffer]:
        """Libraries mishandle odd layouts, so only a plain `out` is handed on."""
        (shape, dtype, order), (offered,) = self.result, stages.offered
        a, b = (in_own_memory(stages.for_library(x, dtype)) for x in stages.inputs)
        library, out = stages.placement.library, None
        if offered and offered.strides == dense_strides(shape, order):
            out = None if has_foreign_memory(offered.array) else offered.array
        with np.errstate(all="ignore"):  # as our own kernels do
            if self.axes is None:
                product = library.matmul(a, b, out=out)
            else:
                product = library.tensordot(a, b, axes=(list(self.axes[0]), list(self.axes[1])))
        is_scalar = isinstance(product, np.generic)
        return [stages.placement.describe(np.asarray(product) if is_scalar else product)]


@dataclass(frozen=True)
class TensorCoreProduct(LibraryProduct):
    def still_holds(self) -> bool:
        return True  # the settings bear only on float32

    def run(self, stages: Stages) -> Sequence[Buffer]:
        from syclten._arrays import cupy_blas

        if self.result.dtype == np.float16:
            with cupy_blas.full_precision_sums():
                return super().run(stages)
        sums = cupy_blas.product_of_bytes(*(stages.for_library(x, x.dtype) for x in stages.inputs))
        return stages.finish(Copy(self.result.dtype), stages.placement.describe(sums))
