"""Turns a filter into the passes that `_ops` plans, and one array of all their weights."""

import functools
import math
from typing import Any

import numpy as np

from syclten._core.boundaries import CONSTANT
from syclten._core.launches import Scalar
from syclten._core.views import Axis, Shape
from syclten._ops.correlate.passes import Pass, Passes
from syclten._ops.correlate.planning import Correlation, Slide
from syclten._scipy import filter_arithmetic as choose
from syclten._scipy.filter_arithmetic import BYTE, Arithmetic, Data
from syclten._scipy.stencils import Filter, Stencil


@functools.lru_cache(maxsize=256)
def settle(filter: Filter, data: Data, cval: Any) -> tuple[Passes, np.ndarray[Any, Any] | None]:
    """The array is None if there are no weights, or they stay on the device."""
    spans = (span for chain in filter.chains for stencil in chain for span in stencil.spans)
    if all(span.boundary != CONSTANT for span in spans):
        cval = 0
    whole = not filter.is_extreme and choose.stays_whole(filter, data, cval)
    # Sums of whole numbers wrap alike however they are grouped, but bools are not summed.
    regroups = not data.truncates or (whole and filter.kind != "mean")
    if filter.in_one and regroups and data.output.kind != "b":
        filter = Filter("block", ((filter.in_one,),))

    packed: list[Any] = []

    def make_pass(turn: int, stencil: Stencil) -> Pass:
        if filter.kind == "minimum" or filter.kind == "maximum":
            source = data.handed_on if turn else data.input
            arithmetic = choose.extreme(filter.kind, stencil, data, source, cval)
        elif filter.kind == "mean":
            arithmetic = choose.mean(stencil, data, cval, whole)
        else:
            arithmetic = choose.weighted_sum(filter.kind, stencil, data, cval, whole)
        weights, start = _pack(filter, stencil, arithmetic.box_weight, packed)
        correlation = _correlation(filter, stencil, arithmetic, data)
        return Pass(correlation, weights, start, arithmetic.divisor)

    with np.errstate(over="ignore"):  # a weight or cval beyond float32 becomes infinite
        chains = tuple(
            tuple(make_pass(turn, stencil) for turn, stencil in enumerate(chain))
            for chain in filter.chains
        )
        precisions = {one.correlation.precision for chain in chains for one in chain}
        stored_as = BYTE if filter.is_extreme else next(iter(precisions), None)
        taps = np.array(packed, stored_as) if packed else None

    if filter.is_extreme:
        commute = data.input == data.output and precisions == {data.handed_on}
    else:
        commute = regroups and (cval == 0 or filter.kind == "mean")
    return Passes(chains, filter.combination, data.handed_on, data.output, commute), taps


def _pack(
    filter: Filter, stencil: Stencil, box_weight: float, packed: list[Any]
) -> tuple[tuple[Axis, ...], Shape]:
    """Appends the stencil's weights to `packed`, and says where a pass finds them."""
    shape, start = [span.taps for span in stencil.spans], (len(packed),)
    if stencil.weights:
        packed.extend(stencil.weights.values.tolist())
        return tuple(Axis(n, 0, math.prod(shape[i + 1 :])) for i, n in enumerate(shape)), start
    if filter.kind in ("lines", "block"):  # they are the caller's own array
        return tuple(Axis(n, i) for i, n in enumerate(shape)), ()
    packed.append(box_weight)
    return tuple(Axis(n) for n in shape), start


def _correlation(
    filter: Filter, stencil: Stencil, arithmetic: Arithmetic, data: Data
) -> Correlation:
    slides = [Slide()] * data.rank
    for dimension, span in enumerate(stencil.spans):
        slides[span.axis] = Slide(dimension, -span.before, boundary=span.boundary)
    return Correlation(
        tuple(slides),
        arithmetic.result,
        flip=filter.flips,
        conjugate=data.complex_weights and not filter.flips,
        fill=Scalar.of(arithmetic.fill, arithmetic.precision),
        leaves_out=False,
        finite=False,
        rule=arithmetic.rule,
        precision=arithmetic.precision,
        summation=arithmetic.summation,
    )
