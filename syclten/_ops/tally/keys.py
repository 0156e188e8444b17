"""int64 keys that are in the order of `numpy.sort`, and equal where their values are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Elementwise
from syclten._core.sources import converted, filled_like, mapped, with_number
from syclten._core.views import Source
from syclten._ops.copy.planning import plan_copy

INT64 = np.dtype(np.int64)


def key_range(dtype: DType) -> tuple[int, int]:
    """The least key, and the bits of the distances from it."""
    bits = 8 * working(dtype).itemsize
    return 0 if dtype.kind in "bu" and bits < 64 else -(2 ** (bits - 1)), bits


def _negatives_reversed(bits: Source) -> Source:
    signs = with_number("right_shift", bits, 8 * bits.dtype.itemsize - 1)
    return mapped(
        "bitwise_xor", bits.dtype, bits, with_number("bitwise_and", signs, np.iinfo(bits.dtype).max)
    )


def keys_of(values: Source) -> Source:
    dtype = working(values.dtype)
    if dtype.kind == "f":
        plain = with_number("add", converted(values, dtype), 0)  # which clears a zero's sign
        plain = mapped(
            "where",
            dtype,
            mapped("isnan", np.dtype(bool), plain),
            filled_like(plain, np.nan),
            plain,
        )
        values = _negatives_reversed(mapped("view", np.dtype(f"i{dtype.itemsize}"), plain))
    keys = converted(values, INT64)
    return with_number("bitwise_xor", keys, -(2**63)) if dtype == np.uint64 else keys


@dataclass(frozen=True)
class Decoding(Elementwise):
    """Keys -> their values."""

    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(inputs[0].shape, self.dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (values,), dtype = inputs, working(self.dtype)
        if dtype.kind == "f":
            bits = converted(values, np.dtype(f"i{dtype.itemsize}"))
            values = mapped("view", dtype, _negatives_reversed(bits))
        elif dtype == np.uint64:
            values = with_number("bitwise_xor", values, -(2**63))
        return plan_copy(hardware, converted(values, self.dtype), outputs[0], in_packets=False)
