"""Turns a filter into the passes that `_ops` plans, and one array of all their tables."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from syclten._core.boundaries import CONSTANT
from syclten._core.launches import Scalar
from syclten._core.views import Axis
from syclten._ops.correlate.bodies import OrderedSum, WeightedSum
from syclten._ops.correlate.derivatives import Derivative
from syclten._ops.correlate.means import Mean, TruncatedMean, scale_for
from syclten._ops.correlate.pairs import MOST_TAPS, PairedSum, Pairing
from syclten._ops.correlate.smoothing import TruncatedSum
from syclten._ops.morphology.bodies import Extreme, ExtremeOfBox
from syclten._ops.morphology.specs import Pick
from syclten._ops.window.axes import Slide, Sliding
from syclten._ops.window.bodies import Body, TapTable
from syclten._ops.window.boxes.unions import Union, covers_of
from syclten._ops.window.cascades import Cascades, Pass
from syclten._scipy import filter_arithmetic as choose
from syclten._scipy.filter_arithmetic import BYTE, DOUBLE, Arithmetic, Data
from syclten._scipy.neighbourhoods import Filter, Neighbourhood, Side, differences_first

INT32 = np.dtype(np.int32)


@functools.lru_cache(maxsize=256)
def settle(
    filter: Filter, data: Data, cval: Any, packs: bool = True
) -> tuple[Cascades, np.ndarray[Any, Any] | None]:
    """The array is None if there are no weights and no footprint, or they stay on the device.

    Unless it `packs` them, a sum's weights are read from the caller's own array.
    """
    sides = (side for cascade in filter.cascades for one in cascade for side in one.sides)
    if all(side.boundary != CONSTANT for side in sides):
        cval = 0
    whole = not filter.pick and choose.stays_whole(filter, data, cval)
    # Sums of whole numbers wrap alike however they are grouped, but bools are not summed.
    regroups = not data.truncates or (whole and filter.kind != "mean")
    if filter.derivative and not data.truncates:
        filter, regroups = differences_first(filter, data.rank, cval), False
    elif filter.in_one and regroups and data.output.kind != "b":
        filter = Filter("block", ((filter.in_one,),))

    packed: list[Any] = []

    def make_pass(turn: int, neighbourhood: Neighbourhood) -> Pass:
        if pick := filter.pick:
            source = data.handed_on if turn else data.input
            arithmetic = choose.extreme(pick, neighbourhood, data, source, cval)
            sliding = sliding_of(neighbourhood.sides, arithmetic, data)
            return _extreme(pick, sliding, neighbourhood, packed)
        if filter.kind == "mean":
            mean = choose.mean(neighbourhood, data, whole)
            arithmetic = Arithmetic(mean.precision, data.handed_on, cval)
            sliding, short = (
                sliding_of(neighbourhood.sides, arithmetic, data),
                _short_mean(mean, packed),
            )
            return Pass(sliding, short, mean, is_rounded=choose.keeps_range(data, cval))
        arithmetic = choose.weighted_sum(filter, neighbourhood, data, cval, whole)
        body: Body
        if neighbourhood.triads:
            body = Derivative(neighbourhood.triads)
        else:
            table = _pack(neighbourhood, packed) if packs else None
            body = _sum(filter, table or TapTable.whole(neighbourhood.shape), arithmetic, data)
        sliding = sliding_of(neighbourhood.sides, arithmetic, data)
        return Pass(sliding, body, is_rounded=bool(arithmetic.bits))

    with np.errstate(over="ignore"):  # a weight or cval beyond float32 becomes infinite
        cascades = tuple(
            tuple(make_pass(turn, neighbourhood) for turn, neighbourhood in enumerate(cascade))
            for cascade in filter.cascades
        )
        precisions = {one.sliding.working for cascade in cascades for one in cascade}
        stored_as = INT32 if filter.pick else np.result_type(BYTE, *precisions)
        if any(isinstance(one.body, TruncatedSum) for cascade in cascades for one in cascade):
            stored_as = DOUBLE
        tables = np.array(packed, stored_as) if packed else None

    if filter.pick:
        commute = data.input == data.output and precisions == {data.handed_on}
    else:
        commute = regroups and (cval == 0 or filter.kind == "mean")
    return Cascades(cascades, filter.combination, data.handed_on, data.output, commute), tables


def _pack(neighbourhood: Neighbourhood, packed: list[Any]) -> TapTable | None:
    """Appends its weights to `packed`, if it has any, and says where a body finds them."""
    if neighbourhood.weights is None:
        return None
    table = TapTable.packed(neighbourhood.shape, len(packed))
    packed.extend(neighbourhood.weights.values.tolist())
    return table


def _extreme(pick: Pick, sliding: Sliding, neighbourhood: Neighbourhood, packed: list[Any]) -> Pass:
    box = ExtremeOfBox(pick, sliding.working)
    body = Extreme(pick, sliding.working, _pack(neighbourhood, packed))
    if neighbourhood.weights is None:
        return Pass(sliding, body, box)
    footprint = neighbourhood.weights.values.reshape(neighbourhood.shape)
    return Pass(sliding, body, method=Union(box, covers_of(footprint != 0, packed)))


def _short_mean(mean: Mean, packed: list[Any]) -> Body | None:
    if mean.size > MOST_TAPS:
        return None
    if mean.averaging == "truncated":
        return TruncatedMean(mean)
    packed.append(weight := scale_for(mean.size))
    same_for_all = TapTable((Axis(mean.size),), (len(packed) - 1,))
    return PairedSum(same_for_all, Pairing.of_mean(mean.size, weight), mean.precision)


def _sum(filter: Filter, weights: TapTable, arithmetic: Arithmetic, data: Data) -> Body:
    if filter.flips:
        weights = weights.flipped(range(len(weights.axes)))
    if arithmetic.bits:
        return TruncatedSum(weights, arithmetic.precision, arithmetic.bits)
    if arithmetic.pairing is not None:
        return PairedSum(weights, arithmetic.pairing, arithmetic.precision)
    if arithmetic.summation is not None:
        return OrderedSum(weights, arithmetic.weighting, arithmetic.summation)
    return WeightedSum(weights, arithmetic.weighting, data.complex_weights and not filter.flips)


def sliding_of(sides: Sequence[Side], arithmetic: Arithmetic, data: Data) -> Sliding:
    slides = [Slide()] * data.rank
    for dimension, side in enumerate(sides):
        slides[side.axis] = Slide(dimension, -side.before, boundary=side.boundary)
    precision, fill = arithmetic.precision, Scalar.of(arithmetic.fill, arithmetic.precision)
    return Sliding(
        tuple(side.taps for side in sides), tuple(slides), precision, arithmetic.result, fill
    )
