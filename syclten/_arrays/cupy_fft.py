"""CuPy's transforms, run straight from their plans.

Its public functions take longer to check their arguments than a million points take to transform,
and copy a spectrum that is about to be thrown away.
"""

from typing import Any

import cupy
import numpy as np
from cupy.cuda import cufft
from cupyx.scipy.fftpack import get_fft_plan

from syclten._arrays.protocol import unscaled
from syclten._core.buffers import Array
from syclten._core.views import Shape

MAX_PLANNED_AXES = 3  # cuFFT's limit
KINDS = {"fftn": "C2C", "ifftn": "C2C", "rfftn": "R2C", "irfftn": "C2R"}


def transform(name: str, blocks: Array, sizes: Shape) -> Array:
    """`cupy.fft`'s function of this name on the last axes, unscaled. It may overwrite `blocks`."""
    axes = tuple(range(blocks.ndim - len(sizes), blocks.ndim))
    if len(sizes) > MAX_PLANNED_AXES or not blocks.flags.c_contiguous:
        return getattr(cupy.fft, name)(blocks, sizes, axes, unscaled(name))
    kind, forward, rows = KINDS[name], not name.startswith("i"), blocks.shape[:-1]
    if kind == "R2C":
        result = cupy.empty((*rows, sizes[-1] // 2 + 1), np.promote_types(blocks.dtype, "c8"))
    elif kind == "C2R":
        result = cupy.empty((*rows, sizes[-1]), np.finfo(blocks.dtype).dtype)
    else:
        result = blocks
    direction = cufft.CUFFT_FORWARD if forward else cufft.CUFFT_INVERSE
    _plan(kind, blocks, sizes, axes).fft(blocks, result, direction)
    return result


def _plan(kind: str, blocks: Array, sizes: Shape, axes: Shape) -> Any:
    """Plans hold memory, so they go in CuPy's own cache, which users can limit and clear."""
    cache, key = (
        cupy.fft.config.get_plan_cache(),
        (__name__, kind, blocks.shape, blocks.dtype, sizes),
    )
    plan = cache.get(key)
    if plan is None:
        plan = cache[key] = get_fft_plan(blocks, sizes, axes, kind)
    return plan
