"""The filters and the calls that SciPy's changes of rate come down to."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import with_entry
from syclten._ops import arguments
from syclten._ops.polyphase.operation import Polyphase, columns_of
from syclten._scipy import filter_arguments as read
from syclten._scipy.signal_arguments import Host, filter_design, result_dtype

BACKGROUNDS = ("mean", "median", "minimum", "maximum")
LARGEST_FACTOR = 2**31 - 1  # so that places on the finer grid fit in 64 bits
MOST_DESIGNED_TAPS = 2**27


class Rate(NamedTuple):
    up: int
    down: int


def read_factor(factor: Any, name: str) -> int:
    if not 1 <= int(read.number(factor, name)) <= LARGEST_FACTOR:
        raise ValueError(f"{name} must be between 1 and 2**31 - 1, not {factor}")
    return int(factor)


def low_pass(factor: int, window: Any, dtype: DType, order: int | None = None) -> Host:
    """It passes that part of the band. As in SciPy, the taps are rounded to the data's dtype."""
    taps = (20 * factor if order is None else order) + 1
    if taps > MOST_DESIGNED_TAPS:
        raise ValueError(f"this change of rate needs a filter of {taps:,} taps; take it in steps")
    is_key = all(map(np.isscalar, window if isinstance(window, tuple) else [window]))
    design = _windowed_sinc if is_key else _windowed_sinc.__wrapped__
    return design(taps, factor, window).astype(dtype)


@functools.lru_cache(maxsize=16)
def _windowed_sinc(taps: int, factor: int, window: Any) -> Host:
    return np.asarray(filter_design().firwin(taps, 1 / factor, window=window))


def polyphase(
    x: Array,
    axis: int,
    taps: Host,
    rate: Rate,
    offset: int,
    count: int,
    mode: int,
    cval: Any,
    dtype: Any,
) -> Array:
    """`count` outputs, of which the first lies at `offset` on the finer grid."""
    dtype, _ = result_dtype(np.result_type(taps, x.dtype, np.float32), dtype, x)
    if count * rate.down > arguments.MAX_LENGTH:
        raise ValueError(f"up={rate.up} gives more than 2**56 samples between the two steps")
    fill = arguments.scalar(read.number(cval, "cval"), dtype, "cval").item()
    if min(count, rate.up // math.gcd(*rate)) > MOST_DESIGNED_TAPS:
        raise ValueError(f"up={rate.up} gives the filter too many phases; take it in steps")
    shape = with_entry(x.shape, axis, count)
    call = begin(None, x=x, taps=columns_of(taps.astype(dtype), *rate, offset, count))
    return call.run(Polyphase(axis, *rate, len(taps), offset, mode, fill, x.shape, shape))
