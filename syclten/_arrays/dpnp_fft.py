"""dpnp's transforms, with plans that are kept, and safe beside other threads."""

import functools
from typing import Any

import dpctl
import dpnp
from dpnp.fft.dpnp_utils_fft import _commit_descriptor, _compute_result

from syclten._arrays.protocol import unscaled
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape, dense_strides
from syclten._runtimes.sycl.ordering import exclusively, finish_host_tasks

MAX_PLANNED_AXES = 3  # oneMKL's limit


def transform(name: str, blocks: Array, sizes: Shape) -> Array:
    """`dpnp.fft`'s function of this name on the last axes, unscaled. It may overwrite `blocks`."""
    axes = tuple(range(blocks.ndim - len(sizes), blocks.ndim))
    can_plan = len(sizes) <= MAX_PLANNED_AXES and blocks.flags.c_contiguous
    with exclusively():
        if can_plan and (name in ("fftn", "ifftn") or len(sizes) == 1):
            return _from_plan(name, blocks, sizes)
        finish_host_tasks()
        return getattr(dpnp.fft, name)(blocks, sizes, axes, unscaled(name))


def _from_plan(name: str, blocks: Array, sizes: Shape) -> Array:
    """dpnp's public functions plan anew at each call, and divide even by 1: half of their time."""
    batch, forward, is_complex = blocks.shape[: -len(sizes)], name[0] != "i", "r" not in name
    stack = blocks.reshape(-1, *blocks.shape[-len(sizes) :])
    if name == "irfftn":  # whose plan takes rows as long as those that it gives
        halves, stack = stack, dpnp.empty_like(stack, shape=(len(stack), *sizes))
        stack[:, : halves.shape[1]] = halves
    plan, strides = _plan(stack.sycl_queue, stack.shape, stack.dtype, is_complex)
    result = _compute_result(plan, stack, None, forward, is_complex, strides)
    return result.reshape(*batch, *result.shape[1:])


@functools.lru_cache(maxsize=8)
def _plan(
    queue: dpctl.SyclQueue, shape: Shape, dtype: DType, is_complex: bool
) -> tuple[Any, Shape]:
    stand_in = dpnp.broadcast_to(dpnp.empty((), dtype=dtype, sycl_queue=queue), shape)
    strides, forward = (
        dense_strides(shape, tuple(range(len(shape)))),
        is_complex or dtype.kind == "f",
    )
    finish_host_tasks()
    return _commit_descriptor(
        stand_in,
        forward,
        in_place=is_complex,
        c2c=is_complex,
        a_strides=strides,
        index=1,
        batch_fft=True,
    )
