"""Tries a user's operator on a few triples, since a large input is grouped otherwise than a small.

The samples are small and positive, as many operators are associative only on such numbers: a
clamped sum, or a mean that is weighted by counts.
"""

import cmath
import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from syclten._call.recording import warn
from syclten._core.dtypes import DType, members_of
from syclten._core.operators import Operator

TRIPLES = (1, 2, 3), (5, 3, 2), (2, 7, 4), (4, 1, 6), (3, 3, 1), (6, 5, 7), (2, 2, 2), (1, 1, 1)
TOLERANCE = 1e-5  # the function may round to float32 within

_tried: set[tuple[str, DType]] = set()


def check_associative(op: Any, operator: Operator, dtype: DType, name: str) -> None:
    """Warns, the first time that a process meets this function of this dtype."""
    if isinstance(operator, str) or (operator.digest, dtype) in _tried:
        return
    example = next(_counter_examples(op, dtype), None)
    if example:
        warn(
            f"{name} is not associative, so its results will depend on the input's size and the "
            f"device: {example}. For y[i] = a[i]*y[i-1] + b[i], use syclten.linear_recurrence.",
            RuntimeWarning,
        )
    _tried.add((operator.digest, dtype))


def _counter_examples(op: Callable[[Any, Any], Any], dtype: DType) -> Iterator[str]:
    # In double precision, so that rounding does not pass for a difference.
    kinds = [np.result_type(one, "f8") if one.kind in "fc" else one for one in members_of(dtype)]

    def value(numbers: Any) -> Any:
        cast = [np.asarray(x).astype(kind)[()] for x, kind in zip(numbers, kinds, strict=True)]
        return tuple(cast) if dtype.names else cast[0]

    def apply(a: Any, b: Any) -> Any:
        return value(op(a, b) if dtype.names else [op(a, b)])

    def sample(turn: int, position: int) -> Any:
        numbers = (TRIPLES[(turn + 3 * i) % len(TRIPLES)][position] for i in range(len(kinds)))
        return value(
            n % 2 if kind.kind == "b" else n for n, kind in zip(numbers, kinds, strict=True)
        )

    for turn in range(len(TRIPLES)):
        a, b, c = (sample(turn, position) for position in range(3))
        # If it fails here, the samples lie outside its domain, or compiling will name the cause.
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            left, right = _plain(apply(apply(a, b), c)), _plain(apply(a, apply(b, c)))
            if _differ(left, right):
                a, b, c = map(_plain, (a, b, c))
                yield f"op(op({a}, {b}), {c}) = {left}, but op({a}, op({b}, {c})) = {right}"


def _plain(value: Any) -> Any:
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value.item()


def _differ(a: Any, b: Any) -> bool:
    if isinstance(a, tuple):
        return any(map(_differ, a, b))
    if isinstance(a, int):
        return bool(a != b)
    finite = cmath.isfinite(a) and cmath.isfinite(b)
    return finite and not cmath.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
