"""Filtering about each line's own level, for `resample_poly`'s statistical padtypes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._call.call import Deferred
from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._dask.entry import as_operand, is_chunked
from syclten._ops.copy.operation import Copy
from syclten._ops.polyphase.medians import LineMedians
from syclten._ops.reduce import api as reductions
from syclten._ops.reduce import moments
from syclten._scipy.signal_arguments import floating
from syclten._tensor import lazy


def about_background(x: Array, axis: int, name: str, filtered: Callable[[Array], Array]) -> Array:
    """Filters `x` without that statistic of each line, and then adds it back."""
    level = _levels(x, axis, name)
    whole = x.array if is_chunked(x) else lazy(x)
    changed = filtered(as_operand(whole - level))
    result = (changed + level).astype(changed.dtype)
    return result if isinstance(x, Deferred) else result.eval()


def _levels(x: Array, axis: int, name: str) -> Array:
    dtype = np.result_type(floating(x.dtype), np.float32)
    if name == "median":
        call = begin(None, x=x)
        return call.run(LineMedians(axis, call.narrowed(dtype)))
    reduce: Any = {"mean": moments.mean, "minimum": reductions.min, "maximum": reductions.max}[name]
    call = begin(None, x=as_operand(reduce(x, axis, keepdims=True)))
    return call.run(Copy(call.narrowed(dtype)))
