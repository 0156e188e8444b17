"""The array library's own product: oneMKL through dpnp, cuBLAS through CuPy, or NumPy's."""

import functools
import math
import os

import numpy as np

from syclten._arrays.placement import place
from syclten._call.call import Call
from syclten._call.foreign_memory import has_foreign_memory, in_own_memory
from syclten._core.buffers import Array
from syclten._core.hardware import Hardware
from syclten._core.views import Shape, View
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


def is_faster(call: Call, product: Product, shape: Shape) -> bool:
    # Operands on the host, broadcast or in another dtype would first have to be copied.
    if not call.has_device_arrays or not _suits_library(
        call.hardware, call.inputs, product, len(shape)
    ):
        return False
    return obstacle(product) is None


@functools.lru_cache(maxsize=1024)
def _suits_library(
    hardware: Hardware, views: tuple[View, ...], product: Product, rank: int
) -> bool:
    if hardware.forced or any(
        x.dtype != product.result or not x.size or x.is_broadcast for x in views
    ):
        return False
    free = list(zip(product.left[:rank], product.right[:rank], strict=True))
    m = math.prod(left.extent for left, right in free if right.source is None)
    n = math.prod(right.extent for left, right in free if left.source is None)
    k = math.prod(axis.extent for axis in product.left[rank:])
    terms, few_results = math.prod(axis.extent for axis in product.left), m * n <= 64
    # A short product of ours is over before a call through the library has begun.
    if hardware.is_cpu:
        is_long = k >= 2**14 and min(m, n) > 1  # which we match or beat, however few its results
        return terms >= 2**19 and (hardware.has_tuned_blas or (few_results and not is_long))
    # cuBLAS loses on thin products.
    bytes_read = terms * product.result.itemsize
    return not few_results and k > 8 and bytes_read >= (2**26 if min(m, n) <= 2 else 2**32)


def multiply(call: Call, product: Product, shape: Shape, axes: tuple[Shape, Shape] | None) -> Array:
    """`axes` are tensordot's, or None for matmul."""
    if cause := obstacle(product):
        raise ValueError(f"method='blas' cannot serve: {cause}")

    def compute(a: Array, b: Array, out: Array | None) -> Array:
        library = place({"a": a}).library  # a lazy call may have moved to a device since
        a, b = in_own_memory(a), in_own_memory(b)
        if axes is None:
            return library.matmul(a, b, out=None if has_foreign_memory(out) else out)
        return library.tensordot(a, b, axes=(list(axes[0]), list(axes[1])))

    return call.delegate(compute, shape, product.result)
