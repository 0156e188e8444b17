"""Integers in the order of `numpy.sort`, one to one with the values that they stand for."""

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import DType
from syclten._device.language import PacketType
from syclten._device.language.casts import cast
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector


def key_dtype(dtype: DType) -> DType:
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind == "f" else dtype


def _negatives_reversed(bits: Vector) -> Vector:
    return bits ^ (bits >> 8 * bits.dtype.itemsize - 1) & np.iinfo(bits.dtype).max


def _negative_nans(dtype: DType) -> int:
    """They would come first. Subtracting their number wraps them round to the end."""
    return 2 ** int(np.finfo(dtype).nmant) - 1


@primitive
def key_of(builder: ir.IRBuilder, value: Vector) -> Vector:
    if value.dtype.kind != "f":
        return value
    return _negatives_reversed(value.view(key_dtype(value.dtype))) - _negative_nans(value.dtype)


@primitive
def value_of(builder: ir.IRBuilder, packet: PacketType, key: Vector) -> Vector:
    if packet.element.kind != "f":
        return cast(key, packet.element)
    return _negatives_reversed(key + _negative_nans(packet.element)).view(packet.element)
