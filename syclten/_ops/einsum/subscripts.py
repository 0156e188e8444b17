"""Reads NumPy's subscripts into labels: 0 to 51 for letters, and negative ones for an ellipsis."""

import functools
import operator
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from syclten._core.views import Shape

LETTERS = string.ascii_uppercase + string.ascii_lowercase
DOTS = "."  # for an ellipsis, within a term

Labels = tuple[int, ...]


class Equation(NamedTuple):
    terms: tuple[Labels, ...]
    output: Labels


def separated(subscripts: Any, operands: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """The text and the arrays of either form of call."""
    if isinstance(subscripts, bytes):
        subscripts = subscripts.decode()
    if not operands:
        raise ValueError("einsum needs subscripts and at least one operand")
    if isinstance(subscripts, str):
        return subscripts, operands
    arrays, terms = (subscripts, *operands[1::2]), list(map(_spelled, operands[::2]))
    if len(arrays) == len(terms):
        return ",".join(terms), arrays
    return f"{','.join(terms)}->{_spelled(arrays[-1])}", arrays[:-1]


def _spelled(sublist: Any) -> str:
    if not isinstance(sublist, Iterable):
        raise TypeError(f"subscripts must be a string, or a list after each operand: {sublist!r}")
    return "".join("..." if label is Ellipsis else _letter(label) for label in sublist)


def _letter(label: Any) -> str:
    if not hasattr(label, "__index__"):
        raise TypeError(f"each subscript must be an int or an ellipsis, not {label!r}")
    if not 0 <= operator.index(label) < len(LETTERS):
        raise ValueError(f"subscript {label} is not between 0 and {len(LETTERS) - 1}")
    return LETTERS[label]


@functools.lru_cache(maxsize=1024)
def parsed(text: str, shapes: tuple[Shape, ...]) -> Equation:
    inputs, arrow, output = text.replace(" ", "").partition("->")
    written = list(map(_checked, inputs.split(",")))
    if len(written) != len(shapes):
        raise ValueError(f"subscripts {text!r} are for {len(written)} operands, not {len(shapes)}")
    terms = tuple(map(_term, range(len(shapes)), written, shapes))
    _check_lengths(terms, shapes)

    counts = Counter(label for term in terms for label in term)
    spread = sum(label < 0 for label in counts)
    if not arrow:
        return Equation(terms, tuple(sorted(x for x, n in counts.items() if x < 0 or n == 1)))
    labels = _labels(_checked(output), spread)
    if spread and DOTS not in output:
        raise ValueError(f"the output of {text!r} needs an ellipsis, as the operands' covers axes")
    for label in labels:
        if label not in counts or labels.count(label) > 1:
            fault = "twice" if label in counts else "but no operand does"
            raise ValueError(f"the output of {text!r} has the subscript {LETTERS[label]!r} {fault}")
    return Equation(terms, labels)


def _checked(term: str) -> str:
    if stray := set(term.replace("...", "", 1)) - set(LETTERS):
        raise ValueError(
            f"subscripts must be letters, and at most one '...', but {term!r} has {min(stray)!r}"
        )
    return term.replace("...", DOTS)


def _labels(term: str, spread: int) -> Labels:
    return tuple(
        label for x in term for label in (range(-spread, 0) if x == DOTS else [LETTERS.index(x)])
    )


def _term(position: int, term: str, shape: Shape) -> Labels:
    labels = _labels(term, len(shape) - len(term) + 1)
    if len(labels) != len(shape):
        written = term.replace(DOTS, "...")
        raise ValueError(
            f"operand {position} has {len(shape)} axes, but the subscripts {written!r}"
        )
    return labels


def _check_lengths(terms: Sequence[Labels], shapes: Sequence[Shape]) -> None:
    """A length of 1 broadcasts against other operands, but not along a diagonal."""
    joint: dict[int, int] = {}
    for position, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        for label, length in zip(term, shape, strict=True):
            known = shape[term.index(label)]
            if known == length != 1:
                known = joint.setdefault(label, length)
            if known != length:
                name = f"subscript {LETTERS[label]!r}" if label >= 0 else "the ellipsis"
                raise ValueError(
                    f"{name} has length {known}, but also {length} in operand {position}, of "
                    f"shape {shape}"
                )
