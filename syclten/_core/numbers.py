"""Numbers within a spec that reach the kernel at run time, so that changing one compiles nothing.

A user's function may be called from deep within any kernel. So a launch is wrapped as it is loaded:
the kernel first keeps these numbers, in places that any of its device functions can read.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from syclten._core.dtypes import DType, narrowed
from syclten._core.launches import Launch, Scalar, Spec


@dataclass(frozen=True)
class Number:
    dtype: DType
    is_weak: bool
    """Whether it is Python's own, and so takes the dtype of what it meets."""
    bits: Scalar

    @classmethod
    def of(cls, value: Any) -> "Number":
        is_weak = not isinstance(value, bool | np.generic)
        dtype = np.dtype(type(value))
        return cls(dtype, is_weak, Scalar.of(value, dtype))


@dataclass(frozen=True)
class Kept:
    """What stands for a `Number` in the spec that is compiled."""

    dtype: DType
    is_weak: bool
    place: int


@dataclass(frozen=True)
class Keeping:
    """The spec of a kernel that takes the bits of the numbers, and then its own arguments."""

    spec: Spec

    @property
    def factory(self) -> str:
        return self.spec.factory

    @property
    def resident(self) -> int:
        return self.spec.resident


def keeping_numbers(launch: Launch, has_float64: bool) -> Launch:
    bits: list[Scalar] = []

    def kept(part: Any) -> Any:
        if isinstance(part, Number):
            dtype = narrowed(part.dtype, has_float64)
            bits.append(Scalar.of(part.bits.value(part.dtype), dtype))
            return Kept(dtype, part.is_weak, len(bits) - 1)
        before = len(bits)
        if isinstance(part, tuple):
            members = list(map(kept, part))
            return getattr(part, "_make", tuple)(members) if len(bits) > before else part
        if not dataclasses.is_dataclass(part) or isinstance(part, type):
            return part
        fields = {
            x.name: kept(getattr(part, x.name)) for x in dataclasses.fields(part) if x.compare
        }
        return dataclasses.replace(part, **fields) if len(bits) > before else part

    spec = kept(launch.spec)
    if not bits:
        return launch
    return launch._replace(spec=Keeping(spec), arguments=(tuple(bits), launch.arguments))
