"""The formulas that turn the results of a filter's passes into the filter's own."""

import functools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from syclten._core.dtypes import DType, narrowed, working
from syclten._core.hardware import Hardware
from syclten._core.sources import Mapped, converted, mapped, stored
from syclten._core.user_functions import capture
from syclten._core.views import Source, View

Combination = Literal["sum", "magnitude"]
"""The sum of some parts, or the root of the sum of their squares."""


def combined(
    parts: Sequence[Source], combination: Combination, result: DType, hardware: Hardware
) -> Source:
    """Integers wrap at each step, as they would in arrays of the `result` dtype."""
    if len(parts) == 1 and combination == "sum":
        return converted(parts[0], result)
    dtype = working(result)
    parts = [converted(part, dtype) for part in parts]
    if combination == "magnitude":
        parts = [mapped("multiply", dtype, part, part) for part in parts]
    total = functools.reduce(functools.partial(mapped, "add", dtype), parts)
    if combination == "magnitude":
        inexact = _inexact(dtype, hardware)
        root = capture(_complex_root) if dtype.kind == "c" else "sqrt"
        total = mapped(root, inexact, converted(total, inexact))
    return converted(total, result)


def sink_for(value: Source, result: View, target: Source) -> Source | None:
    """What a kernel can write `result` to, so that `target` gets `value`, a formula of it."""
    if value == result:
        return target
    if not (isinstance(target, View) and isinstance(value, Mapped)):
        return None  # the target has a formula of its own
    return target if value == converted(result, target.dtype) else stored(target, value, result)


def _inexact(dtype: DType, hardware: Hardware) -> DType:
    """A device may round a float32 root badly enough to move it across an integer."""
    return dtype if dtype.kind in "fc" else narrowed(np.dtype("f8"), hardware.has_float64)


def _complex_root(z: Any) -> Any:
    larger = np.sqrt(abs(z) / 2 + abs(z.real) / 2)
    smaller = abs(z.imag) / (2 * larger) if larger else larger
    if z.real < 0:
        return smaller + 1j * np.copysign(larger, z.imag)
    return larger + 1j * np.copysign(smaller, z.imag)
