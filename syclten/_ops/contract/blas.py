"""The array library's own product: oneMKL through dpnp, cuBLAS through CuPy, or NumPy's."""

import functools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syclten._call.foreign_memory import has_foreign_memory, in_own_memory
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Buffer
from syclten._core.hardware import Hardware
from syclten._core.operations import Result
from syclten._core.sources import footprint
from syclten._core.views import Shape, Source, dense_strides
from syclten._ops.contract import tuning
from syclten._ops.contract.planning import Product

# Set to anything else, these let a library round float32 operands.
EXACT_SETTINGS = {
    "CUPY_TF32": ("", "0"),
    "NVIDIA_TF32_OVERRIDE": ("", "0"),
    "MKL_BLAS_COMPUTE_MODE": ("", "STANDARD"),
}


def obstacle(product: Product) -> str | None:
    if not product.semiring.is_ordinary:
        return "it only adds and multiplies"
    if product.result.kind not in "fc" or product.result == np.float16:
        return f"it has no exact product for {product.result}"
    for name, exact in EXACT_SETTINGS.items():
        if os.environ.get(name, "") not in exact:
            return f"{name} allows it to reduce precision"
    return None


@functools.lru_cache(maxsize=1024)
def is_faster(hardware: Hardware, views: tuple[Source, ...], product: Product, rank: int) -> bool:
    """Operands that are broadcast, or in another dtype, would first have to be copied."""
    if hardware.forced or any(
        x.dtype != product.result or not x.size or footprint(x) < x.size for x in views
    ):
        return False
    free = list(zip(product.left[:rank], product.right[:rank], strict=True))
    m = math.prod(left.extent for left, right in free if right.source is None)
    n = math.prod(right.extent for left, right in free if left.source is None)
    k = math.prod(axis.extent for axis in product.left[rank:])
    terms = math.prod(axis.extent for axis in product.left)
    return tuning.suits_library(hardware, m, n, k, terms, product.result.itemsize)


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

    def run(self, stages: Stages) -> Sequence[Buffer]:
        """Libraries mishandle odd layouts, so only a plain `out` is handed on."""
        (shape, dtype, order), (offered,) = self.result, stages.offered
        a, b = (in_own_memory(stages.for_library(x, dtype)) for x in stages.inputs)
        library = stages.placement.library
        if self.axes is not None:
            product = library.tensordot(a, b, axes=(list(self.axes[0]), list(self.axes[1])))
        elif (
            offered
            and offered.strides == dense_strides(shape, order)
            and not has_foreign_memory(offered.array)
        ):
            product = library.matmul(a, b, out=offered.array)
        else:
            product = library.matmul(a, b, out=None)
        is_scalar = isinstance(product, np.generic)
        return [stages.placement.describe(np.asarray(product) if is_scalar else product)]
