"""NumPy's reductions and `sort`, as functions and methods of `generic_filter`'s values."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir

from syclten._device.dialect import cgutils, imputils, templates, types
from syclten._device.language.arithmetic import apply_ufunc, as_vector, pick, stand_in
from syclten._device.language.casts import cast
from syclten._device.language.primitives import Typed, implements, method
from syclten._device.language.vectors import I64, Vector
from syclten._ops.stencil.kernels.values import ValuesType, as_values, value_by_value, vectors_of

Values = list[Vector]


def _ufunc(name: str, first: Vector, *others: Any) -> Vector:
    rest = (first.lift(x) if isinstance(x, int | float) else x for x in others)
    return apply_ufunc(name, first.builder, first, *rest)


def _fold(name: str, values: Values) -> Vector:
    """In pairs, which rounds less and waits less than one after the other."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    return _ufunc(name, _fold(name, values[:half]), _fold(name, values[half:]))


def _counted(values: Values) -> Values:
    return [cast(x, "i8") if x.dtype.kind == "b" else x for x in values]


def _floats(values: Values) -> Values:
    return [cast(x, "f8") for x in values]


def _instead_of_nan(number: float, values: Values, tested: Values | None = None) -> Values:
    pairs = zip(values, tested or values, strict=True)
    return [_ufunc("isnan", test).select(x.lift(number), x) for x, test in pairs]


def _count(values: Values, skips_nan: bool) -> Vector:
    if not skips_nan:
        return values[0].lift(len(values))
    return _fold("add", _instead_of_nan(0, [x.lift(1) for x in values], values))


def _mean(values: Values, skips_nan: bool = False) -> Vector:
    values = _floats(values)
    total = _fold("add", _instead_of_nan(0, values) if skips_nan else values)
    return _ufunc("divide", total, _count(values, skips_nan))


def _variance(values: Values, skips_nan: bool = False) -> Vector:
    values = _floats(values)
    mean = _mean(values, skips_nan)
    squares = [(x - mean) * (x - mean) for x in values]
    total = _fold("add", _instead_of_nan(0, squares, values) if skips_nan else squares)
    return _ufunc("divide", total, _count(values, skips_nan))


def _exchanges(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even merges, of ever longer runs."""
    for run in (1 << n for n in range((count - 1).bit_length())):
        for gap in (run >> n for n in range(run.bit_length())):
            for start in range(gap % run, count - gap, 2 * gap):
                lows = range(start, min(start + gap, count - gap))
                yield from ((i, i + gap) for i in lows if i // (2 * run) == (i + gap) // (2 * run))


def _sorted(values: Values) -> Values:
    """With NaN last."""
    values = list(values)
    for low, high in _exchanges(len(values)):
        a, b = values[low], values[high]
        swaps = b.compare("<", a) | a.compare("!=", a)
        values[low], values[high] = swaps.select(b, a), swaps.select(a, b)
    return values


def _quantile(values: Values, share: Any = 0.5, skips_nan: bool = False) -> Vector:
    """Between the two nearest ranks, from whichever is the nearer."""
    ordered = _sorted(_floats(values))
    position = (_count(ordered, skips_nan) - 1) * share
    below, above, lower, upper = (
        ordered[0],
        ordered[0],
        position.math("floor"),
        position.math("ceil"),
    )
    for rank, x in enumerate(ordered):
        below = lower.compare("==", rank).select(x, below)
        above = upper.compare("==", rank).select(x, above)
    part, gap = position - lower, above - below
    between = part.compare("<", 0.5).select(below + gap * part, above - gap * (upper - position))
    between = part.compare("==", 0.5).select((below + above) * 0.5, between)
    result = part.compare("==", 0).select(below, between)
    result = (position.compare(">=", 0) & _ufunc("less_equal", position.lift(1) * share, 1)).select(
        result, math.nan
    )
    return result if skips_nan else _instead_of_nan(math.nan, [result], ordered[-1:])[0]


def _position(beats: str, values: Values) -> Vector:
    """Of the first extreme, or the first NaN."""
    best, position = values[0], cast(values[0], "i8").lift(0)
    for number, x in enumerate(values[1:], 1):
        wins = (x.compare(beats, best) | x.compare("!=", x)) & best.compare("==", best)
        best, position = wins.select(x, best), wins.select(position.lift(number), position)
    return position


def _nonzero(values: Values) -> Values:
    return [cast(x, bool) for x in values]


SUMMARIES: dict[str, Callable[[Values], Vector]] = {
    "sum": lambda values: _fold("add", _counted(values)),
    "prod": lambda values: _fold("multiply", _counted(values)),
    "min": functools.partial(_fold, "minimum"),
    "max": functools.partial(_fold, "maximum"),
    "argmin": functools.partial(_position, "<"),
    "argmax": functools.partial(_position, ">"),
    "any": lambda values: _fold("logical_or", _nonzero(values)),
    "all": lambda values: _fold("logical_and", _nonzero(values)),
    "mean": _mean,
    "var": _variance,
    "std": lambda values: _variance(values).math("sqrt"),
    "ptp": lambda values: _fold("maximum", values) - _fold("minimum", values),
    "count_nonzero": lambda values: _fold("add", _counted(_nonzero(values))),
    "median": _quantile,
    "nansum": lambda values: _fold("add", _instead_of_nan(0, _floats(values))),
    "nanmin": functools.partial(_fold, "fmin"),
    "nanmax": functools.partial(_fold, "fmax"),
    "nanmean": functools.partial(_mean, skips_nan=True),
    "nanvar": functools.partial(_variance, skips_nan=True),
    "nanstd": lambda values: _variance(values, skips_nan=True).math("sqrt"),
    "nanmedian": functools.partial(_quantile, skips_nan=True),
}


def _summarise(name: str, builder: ir.IRBuilder, values: Typed) -> Vector:
    return SUMMARIES[name](vectors_of(builder, values))


def _at_share(whole: int, skips_nan: bool, builder: ir.IRBuilder, values: Typed, q: Any) -> Vector:
    share = cast(as_vector(builder, q), "f8").splat(values.type.packet.lanes)
    return _quantile(vectors_of(builder, values), _ufunc("divide", share, whole), skips_nan)


def _dot(builder: ir.IRBuilder, a: Any, b: Any) -> Vector:
    products = value_by_value(functools.partial(apply_ufunc, "multiply"), builder, a, b)
    return _summarise("sum", builder, products)


def _picked(name: str, builder: ir.IRBuilder, values: Typed) -> Vector:
    return pick(name, builder, *vectors_of(builder, values))


SUMMARIES |= {"amin": SUMMARIES["min"], "amax": SUMMARIES["max"]}
METHODS = {name: functools.partial(_summarise, name) for name in SUMMARIES}
for _name, _emit in METHODS.items():
    implements(stand_in(getattr(np, _name)), ValuesType)(_emit)
for _name, _whole in (("quantile", 1), ("percentile", 100)):
    for _prefix in ("", "nan"):
        _emit = functools.partial(_at_share, _whole, bool(_prefix))
        implements(stand_in(getattr(np, _prefix + _name)), ValuesType, types.Type)(_emit)
implements(stand_in(np.dot), types.Type, types.Type)(_dot)
implements(operator.matmul, ValuesType, ValuesType)(_dot)
implements(stand_in(np.sort), ValuesType)(
    lambda builder, values: as_values(builder, _sorted(vectors_of(builder, values)))
)
implements(sum, ValuesType)(METHODS["sum"])
implements(min, ValuesType)(functools.partial(_picked, "less"))
implements(max, ValuesType)(functools.partial(_picked, "greater"))
_TEMPLATES = {
    name: method(ValuesType, emit) for name, emit in METHODS.items() if hasattr(np.ndarray, name)
}


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = ValuesType

    def generic_resolve(self, values: ValuesType, name: str) -> Any:
        if name in _TEMPLATES:
            return types.BoundFunction(_TEMPLATES[name], values)
        return {"size": types.int64, "shape": types.UniTuple(types.int64, 1)}.get(name)


@imputils.lower_getattr(ValuesType, "size")
def _size(context: Any, builder: ir.IRBuilder, values: ValuesType, value: ir.Value) -> ir.Value:
    return I64(values.count)


@imputils.lower_getattr(ValuesType, "shape")
def _shape(context: Any, builder: ir.IRBuilder, values: ValuesType, value: ir.Value) -> ir.Value:
    return cgutils.pack_array(builder, [I64(values.count)])
