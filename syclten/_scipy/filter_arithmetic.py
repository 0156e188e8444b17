"""Chooses the dtypes and the order of operations under which a pass gives SciPy's result."""

import math
from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType, narrowed, working
from syclten._ops.correlate.means import Mean
from syclten._ops.correlate.pairs import MOST_TAPS, Pairing
from syclten._ops.correlate.specs import NEGLIGIBLE, Summation, Weighting
from syclten._ops.morphology.specs import Pick
from syclten._scipy.neighbourhoods import Filter, Neighbourhood, Weights

BYTE, INT64, SINGLE, DOUBLE = map(np.dtype, ("u1", "i8", "f4", "f8"))

# float32 holds every integer up to this one.
WHOLE_IN_SINGLE = 2**24
# Weights whose sum is a smaller part of their size are taken for a derivative's.
LEAST_SUM = 1 / 256
MOST_ORDERED_TAPS = 125


class Data(NamedTuple):
    """All that matters of the arrays and the device."""

    rank: int
    input: DType
    output: DType
    complex_weights: bool
    has_float64: bool = True

    @property
    def handed_on(self) -> DType:
        """SciPy keeps each pass in the output, and truncates a bool as it would a byte."""
        return _as_number(self.output)

    @property
    def working(self) -> DType:
        """In which the input's values are compared."""
        return _as_number(self.input)

    @property
    def truncates(self) -> bool:
        return self.output.kind not in "fc"

    def common(self, *dtypes: DType) -> DType:
        return narrowed(np.result_type(*dtypes), self.has_float64)


class Arithmetic(NamedTuple):
    precision: DType
    result: DType
    fill: Any
    weighting: Weighting = "plain"
    summation: Summation | None = None
    pairing: Pairing | None = None
    bits: int = 0
    """If not 0, the pass smooths integers of so many bits, and its results stay in their range."""


def weighted_sum(
    filter: Filter, neighbourhood: Neighbourhood, data: Data, cval: Any, whole: bool
) -> Arithmetic:
    """A sum that is truncated keeps SciPy's order, unless it `stays_whole` in every order.

    Floats are summed in pairs if they can be, and else in float64 if rounding would show.
    """
    precision, weights = _precision_of_sums(data, whole), neighbourhood.weights
    if not whole and _smooths_integers(filter, data, cval):
        bits = 8 * data.handed_on.itemsize
        return Arithmetic(SINGLE if bits == 8 else DOUBLE, data.handed_on, cval, bits=bits)
    pairing, keeps_order = None, data.truncates and not whole
    if not data.truncates and not neighbourhood.triads:
        if filter.kind == "lines" and weights and not weights.is_complex:
            pairing = Pairing.of(weights.values[:: -1 if filter.flips else 1])
        if not pairing and _shows_rounding(neighbourhood):
            precision = data.common(precision, DOUBLE)
            keeps_order = precision == DOUBLE and _is_small_derivative(weights)

    result = INT64 if data.output == np.uint64 else data.handed_on  # so that negative sums wrap
    weighting: Weighting = "plain"
    if filter.kind == "block" and (precision.kind == "c" or not weights or _has_gaps(weights)):
        weighting = "sparse"
    elif precision.kind == "c" and not data.complex_weights:
        weighting = "real"
    if not keeps_order:
        return Arithmetic(precision, result, cval, weighting, pairing=pairing)
    assert weights
    summation = Summation() if filter.kind == "block" else _order_along_a_line(weights)
    return Arithmetic(precision, result, cval, weighting, summation)


def keeps_range(data: Data, cval: Any) -> bool:
    """Whether the output can hold every input and `cval`, all of them integers."""
    if data.output.kind not in "iu" or not np.can_cast(data.input, data.output):
        return False
    low, high = _range(data.output)
    return low <= cval <= high and cval == int(cval)


def _smooths_integers(filter: Filter, data: Data, cval: Any) -> bool:
    if filter.kind != "lines" or not data.has_float64 or data.output.itemsize > 4:
        return False
    every = [one.weights for cascade in filter.cascades for one in cascade]
    return keeps_range(data, cval) and all(weights and _is_average(weights) for weights in every)


def _is_average(weights: Weights) -> bool:
    values = weights.values
    if len(values) % 2 == 0 or len(values) > MOST_TAPS or (values != values[::-1]).any():
        return False
    return bool(values.min() >= 0 and values.sum() <= 1 + 2.0**-40)


def _precision_of_sums(data: Data, whole: bool) -> DType:
    if data.truncates:
        return SINGLE if whole else data.common(DOUBLE)
    return data.common(data.input, data.handed_on)


def _shows_rounding(neighbourhood: Neighbourhood) -> bool:
    """Whether the terms cancel, or the result should have its input's symmetry. Unseen ones may."""
    if neighbourhood.weights is None:
        return True
    values = neighbourhood.weights.values.reshape(neighbourhood.shape)
    long_axes = [axis for axis, taps in enumerate(values.shape) if taps > 1]
    images = [np.flip(values, axis) for axis in long_axes] + [np.flip(values)] * bool(long_axes)
    return _cancel(values) or any(np.allclose(values, one, rtol=1e-6, atol=0) for one in images)


def _cancel(values: np.ndarray[Any, Any]) -> bool:
    with np.errstate(invalid="ignore"):
        return bool(abs(values.sum()) < LEAST_SUM * abs(values).sum())


def _is_small_derivative(weights: Weights | None) -> bool:
    """Only SciPy's own order gives a flat region exactly zero wherever SciPy does."""
    return bool(weights and len(weights.values) <= MOST_ORDERED_TAPS and _cancel(weights.values))


def _has_gaps(weights: Weights) -> bool:
    return not (abs(weights.values) > NEGLIGIBLE).all()


def _order_along_a_line(weights: Weights) -> Summation:
    values = weights.values
    for sign in (1, -1) if len(values) % 2 else ():
        with np.errstate(invalid="ignore", over="ignore"):
            mismatch = abs(values - sign * values[::-1])[: len(values) // 2]
        if not (mismatch > NEGLIGIBLE).any():
            return Summation(pairing=sign)
    return Summation(last_first=1)


def mean(neighbourhood: Neighbourhood, data: Data, whole: bool) -> Mean:
    precision, size = _precision_of_sums(data, whole), neighbourhood.sides[0].taps
    if data.truncates:
        return Mean(size, "truncated", precision)
    can_widen = data.common(precision, DOUBLE) != precision
    return Mean(size, "wider" if can_widen else "compensated", precision)


def stays_whole(filter: Filter, data: Data, cval: Any) -> bool:
    """Whether all the terms are integers, and all their sums are exact in float32."""
    if not data.truncates or data.input.kind == "f" or not float(cval).is_integer():
        return False
    for cascade in filter.cascades:
        largest = max(*map(abs, _range(data.input)), abs(cval))
        for sides, weights, _ in cascade:
            if weights and (weights.values != weights.values.round()).any():
                return False
            largest *= max(1, abs(weights.values).sum()) if weights else 1
            # A mean's sum is divided before the next pass.
            if largest * (len(filter.cascades) if weights else sides[0].taps) > WHOLE_IN_SINGLE:
                return False
            if data.handed_on.kind == "u":
                largest = max(largest, _range(data.handed_on)[1])  # a negative sum wraps
    return True


def extreme(
    pick: Pick, neighbourhood: Neighbourhood, data: Data, source: DType, cval: Any
) -> Arithmetic:
    """Values are compared in their own dtype, unless `cval` can win and does not fit it."""
    own, result = _as_number(source), data.handed_on
    if own.kind == "f":
        return Arithmetic(own, result, cval)
    if neighbourhood.weights:  # under a footprint, SciPy casts cval to the input's dtype
        return Arithmetic(own, result, _wrapped(cval, own))

    # A box always holds an element of the input, so a cval that loses to all of them may move.
    low, high = _range(own)
    if math.isnan(cval) and result.kind != "f":
        cval = high if pick == "minimum" else low
    cval = min(cval, high) if pick == "minimum" else max(cval, low)
    if result.kind == "f" and not (low <= cval <= high and cval == int(cval)):
        return Arithmetic(data.common(own, result), result, cval)
    if own.itemsize < 8 and not low - 1 < cval < high + 1:
        return Arithmetic(data.common(DOUBLE), result, cval)
    return Arithmetic(own, result, int(min(max(cval, low), high)))


def rank(data: Data, cval: Any) -> Arithmetic:
    """SciPy casts `cval` to the input's dtype, or along a single axis to int64."""
    own = data.working
    if own.kind == "f":
        with np.errstate(over="ignore"):
            return Arithmetic(own, data.handed_on, own.type(cval))
    if data.rank == 1 and own.itemsize < 8 and _wrapped(cval, own) != _wrapped(cval, INT64):
        own = INT64
    return Arithmetic(own, data.handed_on, _wrapped(cval, own))


def _wrapped(cval: Any, dtype: DType) -> Any:
    return np.array(int(cval) % 2**64 if math.isfinite(cval) else 0, np.uint64).astype(dtype)


def _as_number(dtype: DType) -> DType:
    return BYTE if dtype.kind == "b" else working(dtype)


def _range(dtype: DType) -> tuple[int, int]:
    limits = np.iinfo(_as_number(dtype))
    return limits.min, limits.max
