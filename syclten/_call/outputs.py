"""Checks a call's `out`, before anything is written."""

from itertools import combinations
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._arrays.protocol import Placement, is_plain
from syclten._call.aliasing import overlaps_itself, share_memory
from syclten._call.call import Casting
from syclten._core.buffers import Buffer
from syclten._core.dtypes import check_supported
from syclten._core.operations import Result


def checked_target(
    placement: Placement, out: Any, result: Result, casting: Casting, all_on_host: bool
) -> Buffer | None:
    """The buffer of `out`, or None for a NumPy array that kernels cannot write."""
    shape, dtype, _ = result
    if not hasattr(out, "flags") or isinstance(out, np.generic):
        raise TypeError(f"out must be an array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    check_supported(out.dtype.newbyteorder("="), "out")
    if out.dtype != dtype and not np.can_cast(dtype, out.dtype, casting):
        raise TypeError(f"out: cannot cast the {dtype} result to {out.dtype} as 'same_kind'")
    on_host = is_on_host(out)
    if not (out.flags.writeable if on_host else placement.is_writable(out)):
        raise ValueError("out is read-only")
    reachable = not on_host or (all_on_host and is_plain(out))
    target = placement.describe(out) if reachable else None
    if overlaps_itself(shape, out.strides if target is None else target.strides):
        raise ValueError("out is broadcast, or its elements share memory in some other way")
    return target


def check_apart(targets: list[Buffer | None]) -> None:
    """Their ranges of addresses may meet, as those of an array's columns do."""
    for a, b in combinations(filter(None, targets), 2):
        if share_memory(a, b):
            raise ValueError("out names the same memory for two results")
