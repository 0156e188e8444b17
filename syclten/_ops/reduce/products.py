"""The product of floats, which no partial product can spoil by overflowing or underflowing."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syclten._core.dtypes import DType, members_of, record_dtype, working
from syclten._core.launches import Scalar
from syclten._core.sources import Constant, converted, mapped, member
from syclten._core.views import Shape, Source
from syclten._ops.lines.specs import Algebra, Summary
from syclten._ops.reduce.statistics import BOOL, ZERO, Statistic


def limit_of(dtype: DType) -> float:
    """A fraction lies between this and its reciprocal, and the base is its square.

    So two fractions have a normal product, and one power of the base makes any number a fraction.
    """
    return 2.0 ** (np.finfo(dtype).maxexp * 13 // 32)


@dataclass(frozen=True)
class Product(Statistic):
    """The inputs are the values, and then any mask. An element is a fraction and an exponent."""

    initial: Scalar | None

    @classmethod
    def of(cls, dtype: DType, initial: Scalar | None) -> "Product":
        number = working(dtype)
        summary = Summary("reduce.kernels.products.Scaled", number, keeps_lanes=True)
        algebra = Algebra(summary, record_dtype(number, np.finfo(number).dtype))
        return cls(algebra, (Scalar.of(1, number), ZERO), dtype, initial)

    def elements(self, inputs: Sequence[Source], axes: Shape) -> Source:
        (values, *mask), number = inputs, working(self.dtype)
        one = Constant(number, Scalar.of(1, number), values.shape)
        return mapped("where", number, *mask, converted(values, number), one) if mask else values

    def conclusion(self, total: Source) -> Source:
        (number, real), limit = members_of(total.dtype), limit_of(working(self.dtype))

        def constant(value: complex, dtype: DType) -> Constant:
            return Constant(dtype, Scalar.of(value, dtype), total.shape)

        value, exponent = member(total, 0), member(total, 1)
        if self.initial is not None:
            first = np.frombuffer(struct.pack("qq", *self.initial), number)[0].item()
            size = max(abs(first.real), abs(first.imag))
            power = (size > limit) - (size < 1 / limit)
            value = mapped(
                "multiply", number, value, constant(first / limit ** (2 * power), number)
            )
            exponent = mapped("add", real, exponent, constant(power, real))
        # Three powers of the base take any value out of range.
        for beyond in (2, 1, 0):
            for sign, test in ((1, "greater"), (-1, "less")):
                applies = mapped(test, BOOL, exponent, constant(sign * beyond, real))
                scaled = mapped("multiply", number, value, constant(limit ** (2 * sign), number))
                value = mapped("where", number, applies, scaled, value)
        return value
