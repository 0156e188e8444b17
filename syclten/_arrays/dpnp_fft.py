"""dpnp's transforms, with plans that are kept, and safe beside other threads."""

import functools
import math
from typing import Any

import dpctl
import dpnp
from dpnp.fft.dpnp_utils_fft import _commit_descriptor, _compute_result

from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape, dense_strides
from syclten._runtimes.sycl.ordering import exclusively, finish_host_tasks

MAX_PLANNED_AXES = 3  # oneMKL's limit


def transform(name: str, blocks: Array, sizes: Shape, norm: str) -> Array:
    """`dpnp.fft`'s function of this name, along the last axes. It may overwrite `blocks`."""
    axes = tuple(range(blocks.ndim - len(sizes), blocks.ndim))
    can_plan = len(sizes) <= MAX_PLANNED_AXES and blocks.flags.c_contiguous
    with exclusively():
        if can_plan and name in ("fftn", "ifftn"):
            return _in_place(blocks, sizes, name == "fftn", norm)
        finish_host_tasks()
        return getattr(dpnp.fft, name)(blocks, sizes, axes, norm)


def _in_place(blocks: Array, sizes: Shape, forward: bool, norm: str) -> Array:
    """dpnp's public functions plan anew at each call, and divide even by 1: half of their time."""
    stack = blocks.reshape(-1, *sizes)
    plan, strides = _plan(stack.sycl_queue, stack.shape, stack.dtype)
    _compute_result(plan, stack, None, forward, True, strides)
    if forward == (norm == "forward"):
        blocks *= 1 / math.prod(sizes)
    return blocks


@functools.lru_cache(maxsize=8)
def _plan(queue: dpctl.SyclQueue, shape: Shape, dtype: DType) -> tuple[Any, Shape]:
    stand_in = dpnp.broadcast_to(dpnp.empty((), dtype=dtype, sycl_queue=queue), shape)
    strides = dense_strides(shape, tuple(range(len(shape))))
    finish_host_tasks()
    return _commit_descriptor(
        stand_in, forward=True, in_place=True, c2c=True, a_strides=strides, index=1, batch_fft=True
    )
