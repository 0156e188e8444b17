"""Tries a mapped function on a few integers, to see whether an integer dtype loses its results."""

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

_examples: dict[tuple[Operator, tuple[DType, ...]], str | None] = {}


def check_keeps_fractions(
    function: Callable[..., Any], operator: Operator, takes: Sequence[DType], dtype: DType
) -> None:
    """`dtype` is the default, which the user did not choose."""
    if dtype.kind in "fc":
        return
    key = operator, tuple(takes)
    if key not in _examples:
        _examples[key] = next(_fractional_results(function, takes), None)
    if _examples[key]:
        warn(
            f"map drops the fractions of fn's results, such as {_examples[key]}, since it casts "
            f"them to the operands' {dtype}. Pass dtype=np.float32 to keep them, "
            f"or dtype=np.{dtype} if that is meant.",
            RuntimeWarning,
        )


def _fractional_results(function: Callable[..., Any], takes: Sequence[DType]) -> Iterator[str]:
    for turn in range(len(SAMPLES)):
        numbers = np.resize(np.roll(SAMPLES, -turn), len(takes))
        samples = [number.astype(dtype) for number, dtype in zip(numbers, takes, strict=True)]
        result = 0
        # If it fails here, the samples lie outside its domain, or compiling will name the cause.
        with contextlib.suppress(Exception), np.errstate(all="ignore"), _impatience():
            result = function(*samples)
        if isinstance(result, float | np.floating) and np.isfinite(result) and result % 1:
            yield f"fn({', '.join(map(str, samples))}) = {result:.3g}"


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
