"""Lays a result out in memory as SciPy would."""

from typing import Any

import numpy as np

from syclten._accelerate.differences import Arguments
from syclten._tensor import lazy


def in_scipys_order(name: str, given: Arguments, result: Any) -> Any:
    """C order. But a cascade of sections lays out each line along its axis by itself."""
    if type(result) is tuple and name in ("signal.sosfilt", "signal.lfilter", "ndimage.label"):
        return in_scipys_order(name, given, result[0]), *result[1:]
    is_given = any(result is x for x in given.values())
    if type(result) is not np.ndarray or result.ndim < 2 or is_given:
        return result
    is_cascade = name in ("signal.sosfilt", "signal.sosfiltfilt", "signal.decimate")
    axis = given.get("axis", -1) if is_cascade and given.get("ftype") != "fir" else -1
    lines = np.moveaxis(result, axis, -1)
    if lines.flags.c_contiguous:
        return result
    return np.moveaxis(lazy(lines).eval(np.empty(lines.shape, lines.dtype)), -1, axis)
