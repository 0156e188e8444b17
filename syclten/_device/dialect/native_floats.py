"""LLVM's floats and vectors of them with Python's operators, so that formulas read as formulas.

The language's `Vector` does as much for any dtype, but is itself built on the dialect.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils


@dataclass(frozen=True, eq=False)
class Floats:
    """Operators take others of the same type, or a Python number. Comparisons give LLVM's i1."""

    builder: ir.IRBuilder
    value: ir.Value

    @property
    def limits(self) -> "np.finfo[Any]":
        element = getattr(self.value.type, "element", self.value.type)
        return np.finfo("f4" if element == ir.FloatType() else "f8")

    @property
    def is_single(self) -> bool:
        return self.limits.bits == 32

    def _type_of(self, element: ir.Type) -> ir.Type:
        lanes = getattr(self.value.type, "count", None)
        return ir.VectorType(element, lanes) if lanes else element

    def _new(self, value: ir.Value) -> "Floats":
        return Floats(self.builder, value)

    def lift(self, other: "Floats | float") -> "Floats":
        if isinstance(other, Floats):
            return other
        return self._new(self.value.type(float(self.limits.dtype.type(other))))

    def widened(self) -> "Floats":
        return self._new(self.builder.fpext(self.value, self._type_of(ir.DoubleType())))

    def narrowed(self) -> "Floats":
        return self._new(self.builder.fptrunc(self.value, self._type_of(ir.FloatType())))

    def _apply(self, instruction: str, other: "Floats | float") -> "Floats":
        return self._new(getattr(self.builder, instruction)(self.value, self.lift(other).value))

    def __add__(self, other: "Floats | float") -> "Floats":
        return self._apply("fadd", other)

    def __sub__(self, other: "Floats | float") -> "Floats":
        return self._apply("fsub", other)

    def __mul__(self, other: "Floats | float") -> "Floats":
        return self._apply("fmul", other)

    def __truediv__(self, other: "Floats | float") -> "Floats":
        return self._apply("fdiv", other)

    def __neg__(self) -> "Floats":
        return self._new(self.builder.fneg(self.value))

    def __abs__(self) -> "Floats":
        return self.intrinsic("fabs")

    def intrinsic(self, name: str, *others: "Floats | float") -> "Floats":
        operands = [self.lift(x).value for x in (self, *others)]
        lanes = getattr(self.value.type, "count", 0)
        suffix = f"v{lanes}" * bool(lanes) + f"f{self.limits.bits}"
        return self._new(call(self.builder, f"llvm.{name}.{suffix}", operands))

    def fma(self, factor: "Floats | float", addend: "Floats | float") -> "Floats":
        return self.intrinsic("fma", factor, addend)

    def polynomial(self, coefficients: Sequence[float]) -> "Floats":
        """From the constant term up."""
        *lower, top = coefficients
        return functools.reduce(lambda total, c: total.fma(self, c), lower[::-1], self.lift(top))

    # Conditions. None but `is_nan` holds for a NaN.

    def __lt__(self, other: "Floats | float") -> ir.Value:
        return self.builder.fcmp_ordered("<", self.value, self.lift(other).value)

    def __gt__(self, other: "Floats | float") -> ir.Value:
        return self.lift(other) < self

    def equals(self, other: "Floats | float") -> ir.Value:
        return self.builder.fcmp_ordered("==", self.value, self.lift(other).value)

    def is_nan(self) -> ir.Value:
        return self.builder.fcmp_unordered("uno", self.value, self.value)

    def has_bit(self, position: int) -> ir.Value:
        masked = self.builder.and_(self.bits, self.bits.type(1 << position))
        return self.builder.icmp_unsigned("!=", masked, masked.type(0))

    def is_signed(self) -> ir.Value:
        return self.builder.icmp_signed("<", self.bits, self.bits.type(0))

    def unless(self, condition: ir.Value, other: "Floats | float") -> "Floats":
        return self._new(self.builder.select(condition, self.lift(other).value, self.value))

    def clipped(self, low: float, high: float) -> "Floats":
        raised = self.unless(self < low, low)
        return raised.unless(raised > high, high)

    # Bits

    @property
    def bits(self) -> ir.Value:
        return self.builder.bitcast(self.value, self._type_of(ir.IntType(self.limits.bits)))

    def with_bits(self, bits: ir.Value) -> "Floats":
        return self._new(self.builder.bitcast(bits, self.value.type))

    @property
    def rounder(self) -> float:
        """Added to a small number, this leaves the nearest integer in the lowest bits."""
        return 1.5 * 2.0**self.limits.nmant

    def power_of_two(self) -> "Floats":
        """2 to the power of these integers, which must be exponents of normal numbers."""
        biased = (self + (self.rounder + self.limits.maxexp - 1)).bits
        return self.with_bits(self.builder.shl(biased, biased.type(self.limits.nmant)))

    def split(self, least: float) -> tuple["Floats", "Floats"]:
        """A normal positive number as `m * 2**e`, with `least <= m < 2 * least`: `m` and `e`."""
        builder, places = self.builder, self.bits.type(self.limits.nmant)
        exponent = builder.ashr(builder.sub(self.bits, self.lift(least).bits), places)
        mantissa = self.with_bits(builder.sub(self.bits, builder.shl(exponent, places)))
        rounded = self.with_bits(builder.add(self.lift(self.rounder).bits, exponent))
        return mantissa, rounded - self.rounder


def call(builder: ir.IRBuilder, name: str, operands: Sequence[ir.Value]) -> ir.Value:
    """Call a pure function whose result has the type of its first operand."""
    signature = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    function.attributes.add("readnone")  # no kernel looks at errno
    function.attributes.add("nounwind")
    return builder.call(function, operands)
