"""Products of narrow numbers on a GPU's tensor cores, with sums of 32 bits throughout."""

import contextlib
from collections.abc import Iterator

import cupy
import numpy as np
from cupy_backends.cuda.libs import cublas

from syclten._core.buffers import Array

# CuPy does not name all of these: a flag of cuBLAS's math mode, and CUDA's codes for two dtypes.
DISALLOW_REDUCED_PRECISION_REDUCTION, INT8, INT32 = 16, 3, 10
GRAIN = 16  # bytes, to which integer rows must be aligned

_ONE, _ZERO = np.ones(1, np.int32), np.zeros(1, np.int32)


@contextlib.contextmanager
def full_precision_sums() -> Iterator[None]:
    """cuBLAS may otherwise add the parts of a float16 product in float16."""
    handle = cupy.cuda.device.get_cublas_handle()
    mode = cublas.getMathMode(handle)
    cublas.setMathMode(handle, mode | DISALLOW_REDUCED_PRECISION_REDUCTION)
    try:
        yield
    finally:
        cublas.setMathMode(handle, mode)


def product_of_bytes(a: Array, b: Array) -> Array:
    """Of two matrices, read as int8, in int32. CuPy's own leaves the tensor cores idle."""
    left, right = _padded(a), _padded(b.T)
    (m, k), n = left.shape, len(right)
    product = cupy.empty((m, n), np.int32)
    # cuBLAS counts in Fortran order, so it is asked for the transposed product.
    cublas.gemmEx(
        cupy.cuda.device.get_cublas_handle(),
        *(cublas.CUBLAS_OP_T, cublas.CUBLAS_OP_N, n, m, k, _ONE.ctypes.data),
        *(right.data.ptr, INT8, k, left.data.ptr, INT8, k),
        *(_ZERO.ctypes.data, product.data.ptr, INT32, n),
        *(cublas.CUBLAS_COMPUTE_32I, cublas.CUBLAS_GEMM_DEFAULT),
    )
    return product[: len(a), : b.shape[1]]


def _padded(matrix: Array) -> Array:
    rows, columns = matrix.shape
    padded = cupy.zeros((rows + -rows % GRAIN, columns + -columns % GRAIN), matrix.dtype)
    padded[:rows, :columns] = matrix
    return padded
