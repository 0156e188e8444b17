"""Tries a mapped function on a few integers, to see whether its default dtype loses its results."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from syclten._call.recording import warn
from syclten._core.dtypes import DType
from syclten._core.operators import Operator

SAMPLES = 1, 2, 7, 3, 100, 0, 201, 255, -5, 1001, 40_001
MOST_LINES = 2000  # for one sample, on which a loop may never end

Loss = tuple[str, str, str]
"""What is lost, a call that shows it, and a dtype that would keep it."""

_examples: dict[tuple[Operator, tuple[DType, ...]], Loss | None] = {}


def check_keeps_fractions(
    function: Callable[..., Any], operator: Operator, takes: Sequence[DType], dtype: DType
) -> None:
    """`dtype` is the default, which the user did not choose."""
    if dtype.kind == "c":
        return
    key = getattr(operator, "digest", operator), tuple(takes)
    if key not in _examples:
        _examples[key] = next(_losses(function, takes, dtype), None)
    if example := _examples[key]:
        lost, call, wider = example
        warn(
            f"map drops the {lost} of fn's results, such as {call}, since it casts them to the "
            f"operands' {dtype}. Pass dtype=np.{wider} to keep them, "
            f"or dtype=np.{dtype} if that is meant.",
            RuntimeWarning,
        )


def _losses(function: Callable[..., Any], takes: Sequence[DType], dtype: DType) -> Iterator[Loss]:
    for turn in range(len(SAMPLES)):
        numbers = np.resize(np.roll(SAMPLES, -turn), len(takes))
        samples = [number.astype(dtype) for number, dtype in zip(numbers, takes, strict=True)]
        result = 0
        # If it fails here, the samples lie outside its domain, or compiling will name the cause.
        with contextlib.suppress(Exception), np.errstate(all="ignore"), _impatience():
            result = function(*samples)
        if not isinstance(result, float | complex | np.inexact) or not np.isfinite(result):
            continue
        call = f"fn({', '.join(map(str, samples))}) = {result:.3g}"
        if result.imag:
            yield "imaginary parts", call, "complex64"
        elif dtype.kind != "f" and result.real % 1:
            yield "fractions", call, "float32"


@contextlib.contextmanager
def _impatience() -> Iterator[None]:
    """Python code that runs too long within it raises StopIteration."""
    allowance, debugger = iter(range(MOST_LINES)), sys.gettrace()

    def count(*event: Any) -> Any:
        next(allowance)
        return count

    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(debugger)
