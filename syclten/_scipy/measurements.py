"""Measurements by label. Kernels tally the elements, and the array library finishes the tables."""

import functools
from typing import Any

import numpy as np

from syclten._core.buffers import Array
from syclten._ops.tally.keys import INT64, key_range
from syclten._ops.tally.operations import MOST, Extremes, Firsts, Histograms, Sums
from syclten._scipy.regions import Regions, on_host

FEW_SLOTS = 8192  # each of which can afford a count for every value of a byte


def sums(regions: Regions, moment: int | None = None) -> tuple[Array, ...]:
    """The counts and the sums."""
    return regions.tally(Sums, real=regions.real, moment=moment)


def same(xp: Any, table: Array) -> Array:
    return table


def ratio(xp: Any, below: Array, above: Array) -> Array:
    return above / below


def root_of_ratio(xp: Any, below: Array, above: Array) -> Array:
    return xp.sqrt(above / below)


def squared_deviations(regions: Regions) -> tuple[Array, ...]:
    """The counts, and their sums."""
    means = regions.derive(ratio, *sums(regions), dtype=regions.real)
    return regions.tally(Sums, means, real=regions.real, is_centred=True)


class Extremum:
    """The least or the greatest of each region, from the table of `Extremes`."""

    def __init__(self, regions: Regions, table: Array, is_greatest: bool) -> None:
        self.regions, self.table = regions, table
        # NaN comes last, but in a single group it is also the least, as in NumPy.
        spreads_nan = regions.is_single and regions.values.dtype.kind == "f"
        nan = _nan_key(regions.values.dtype) if spreads_nan else None
        self.keys = regions.derive(functools.partial(_key, is_greatest, nan), table, dtype=INT64)

    def values(self) -> Array:
        values = self.regions.decoded(self.keys)
        return self.regions.conclude(_zero_if_absent, values, self.table, dtype=values.dtype)

    def positions(self) -> Any:
        regions = self.regions
        (firsts,) = regions.tally(Firsts, self.keys)
        flat = on_host(regions.conclude(_zero_if_absent, firsts, self.table, dtype=INT64))
        shape = [max(1, n) for n in regions.whole]  # in an empty array, all labels are absent
        return as_tuples(np.unravel_index(flat.ravel(), shape), regions)


def extremes(regions: Regions) -> Array:
    (table,) = regions.tally(Extremes)
    if not regions.is_single:
        return table
    return regions.derive(_if_present, table, dtype=table.dtype, shape=table.shape)


def _if_present(xp: Any, table: Array) -> Array:
    if (table == MOST).all():
        raise ValueError("no element has that label, so there is no least or greatest")
    return table


def as_tuples(columns: Any, regions: Regions) -> Any:
    """One for each of the index, or just one."""
    rows = list(zip(*columns, strict=True))
    return rows if regions.shape else rows[0]


def _nan_key(dtype: np.dtype[Any]) -> int:
    bits = key_range(dtype)[1]
    return int(np.array(np.nan, f"f{bits // 8}").view(f"i{bits // 8}"))


def _key(is_greatest: bool, nan: int | None, xp: Any, table: Array) -> Array:
    greatest = ~table[:, 1]
    if is_greatest:
        return greatest
    return table[:, 0].copy() if nan is None else xp.where(greatest == nan, greatest, table[:, 0])


def _zero_if_absent(xp: Any, values: Array, table: Array) -> Array:
    return xp.where(table[:, 0] <= ~table[:, 1], values, xp.zeros_like(values))


def median(regions: Regions) -> Array:
    """The two middle keys are found a digit at a time, from the highest."""
    (low, bits), count = key_range(regions.values.dtype), regions.groups.count
    digit = 8 if count <= FEW_SLOTS else 4
    tally = functools.partial(regions.tally, Histograms, bins=2**digit)
    (counts,), middles = tally(np.full(count, low), shift=bits - digit), []
    for is_upper in (False, True):
        state = regions.derive(
            functools.partial(_first_state, low, is_upper), counts, dtype=INT64, shape=(2, count)
        )
        for shift in range(bits - digit, -1, -digit):
            (table,) = tally(state, shift=shift) if shift < bits - digit else (counts,)
            state = regions.derive(
                functools.partial(_narrowed, shift), state, table, dtype=INT64, shape=(2, count)
            )
        middles.append(regions.decoded(regions.derive(_found_keys, state, dtype=INT64)))
    dtype = middles[0].dtype if middles[0].dtype.kind == "f" else regions.real
    if regions.is_single and regions.values.dtype.kind == "f":
        greatest = Extremum(regions, regions.tally(Extremes)[0], is_greatest=True).keys
        middles.append(regions.decoded(greatest))
    return regions.conclude(functools.partial(_midway, dtype), counts, *middles, dtype=dtype)


def _first_state(low: int, is_upper: bool, xp: Any, counts: Array) -> Array:
    """A bound on each slot's key, and its rank among those from the bound up."""
    ranks = (counts.sum(axis=1) - (not is_upper)) // 2
    return xp.stack([xp.full_like(ranks, low), ranks])


def _narrowed(shift: int, xp: Any, state: Array, table: Array) -> Array:
    counts = table[:, :-1]
    is_passed = xp.cumsum(counts, axis=1) <= state[1][:, None]
    digits = is_passed.sum(axis=1)
    return xp.stack([state[0] + (digits << shift), state[1] - (counts * is_passed).sum(axis=1)])


def _found_keys(xp: Any, state: Array) -> Array:
    return state[0]


def _midway(
    dtype: Any, xp: Any, counts: Array, lower: Array, upper: Array, *greatest: Array
) -> Array:
    lower, upper = lower.astype(dtype), upper.astype(dtype)
    middle = xp.where(lower == upper, lower, (lower + upper) / 2)
    has_none = counts.sum(axis=1) == 0
    return xp.where(
        has_none | xp.isnan(*greatest) if greatest else has_none,
        xp.full_like(middle, np.nan),
        middle,
    )
