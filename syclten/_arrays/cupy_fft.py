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
COUNTERPARTS = {char: np.dtype(char.swapcase()) for char in "fdFD"}  # real and complex


def transform(name: str, blocks: Array, sizes: Shape) -> Array:
    """`cupy.fft`'s function of this name on the last axes, unscaled. It may overwrite `blocks`."""
    if len(sizes) > MAX_PLANNED_AXES or not blocks.flags.c_contiguous:
        return getattr(cupy.fft, name)(blocks, sizes, _last_axes(blocks, sizes), unscaled(name))
    kind, result = KINDS[name], blocks
    if kind != "C2C":
        length = sizes[-1] // 2 + 1 if kind == "R2C" else sizes[-1]
        result = cupy.ndarray((*blocks.shape[:-1], length), COUNTERPARTS[blocks.dtype.char])
    direction = cufft.CUFFT_INVERSE if name[0] == "i" else cufft.CUFFT_FORWARD
    _plan(kind, blocks, sizes).fft(blocks, result, direction)
    return result


def _last_axes(blocks: Array, sizes: Shape) -> Shape:
    return tuple(range(blocks.ndim - len(sizes), blocks.ndim))


def _plan(kind: str, blocks: Array, sizes: Shape) -> Any:
    """Plans hold memory, so they go in CuPy's own cache, which users can limit and clear."""
    cache = cupy.fft.config.get_plan_cache()
    key = __name__, kind, blocks.shape, blocks.dtype, sizes
    plan = cache.get(key)
    if plan is None:
        plan = cache[key] = get_fft_plan(blocks, sizes, _last_axes(blocks, sizes), kind)
    return plan
