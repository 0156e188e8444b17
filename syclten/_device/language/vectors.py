"""LLVM vectors with a NumPy dtype: the arithmetic from which packets are generated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import DType, narrowed
from syclten._device.dialect import HAS_FLOAT64, VECTOR_INTRINSICS, cgutils, emit_math

I1, I8, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))
BOOL = np.dtype(bool)


def on_device(dtype: Any) -> DType:
    """What arithmetic gives where NumPy's would give `dtype`: float64 only if the device has it."""
    return narrowed(np.dtype(dtype), HAS_FLOAT64)


def part_dtype(dtype: DType) -> DType:
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def element_type(dtype: DType) -> ir.Type:
    """A bool is a byte, and a float16 is its bits: neither compiler has the type."""
    floats = {"float32": ir.FloatType(), "float64": ir.DoubleType()}
    part = part_dtype(dtype)
    return floats.get(part.name) or ir.IntType(8 * part.itemsize)


def lanes_of(element: ir.Type, lanes: int) -> ir.Type:
    return element if lanes == 1 else ir.VectorType(element, lanes)


def parts_of(dtype: DType) -> list[tuple[DType, int]]:
    """The real dtypes that make up a number or a record, each with its offset in bytes."""
    if dtype.fields:
        fields = (field[:2] for field in dtype.fields.values())
        return [(part, at + offset) for field, at in fields for part, offset in parts_of(field)]
    part = part_dtype(dtype)
    return [(part, offset) for offset in range(0, dtype.itemsize, part.itemsize)]


def value_type(dtype: DType, lanes: int) -> ir.Type:
    parts = [lanes_of(element_type(part), lanes) for part, _ in parts_of(dtype)]
    return ir.LiteralStructType(parts) if len(parts) > 1 else parts[0]


def shuffle(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, picks: Sequence[int]) -> ir.Value:
    """Lanes `picks` of `a` followed by `b`."""
    if not isinstance(a.type, ir.VectorType):
        return assemble(builder, [(a, b)[pick] for pick in picks])
    if len(picks) == 1:
        which, lane = divmod(picks[0], a.type.count)
        return builder.extract_element((a, b)[which], I32(lane))
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(picks))(list(picks)))


def assemble(builder: ir.IRBuilder, elements: Sequence[ir.Value]) -> ir.Value:
    if len(elements) == 1:
        return elements[0]
    vector = ir.VectorType(elements[0].type, len(elements))(ir.Undefined)
    for lane, element in enumerate(elements):
        vector = builder.insert_element(vector, element, I32(lane))
    return vector


@dataclass(frozen=True, eq=False)
class Vector:
    """Lanes of one dtype. Operators take a vector of the same type, or a Python number."""

    builder: ir.IRBuilder
    dtype: DType
    lanes: int
    parts: tuple[ir.Value, ...]
    """One LLVM value; or one for each of `parts_of` a complex number or a record."""

    @classmethod
    def full(cls, builder: ir.IRBuilder, dtype: DType, lanes: int, number: Any) -> "Vector":
        value = np.array(number, dtype)
        numbers = (value.real, value.imag) if dtype.kind == "c" else (value,)
        element = element_type(dtype)
        if isinstance(element, ir.IntType):
            numbers = (value.view(f"i{dtype.itemsize}"),)
        kind = lanes_of(element, lanes)
        parts = (kind(n.item() if lanes == 1 else [n.item()] * lanes) for n in numbers)
        return cls(builder, dtype, lanes, tuple(parts))

    @classmethod
    def unpack(cls, builder: ir.IRBuilder, dtype: DType, lanes: int, value: ir.Value) -> "Vector":
        count = len(parts_of(dtype))
        parts = cgutils.unpack_tuple(builder, value, count) if count > 1 else [value]
        return cls(builder, dtype, lanes, tuple(parts))

    @classmethod
    def join(cls, scalars: Sequence["Vector"]) -> "Vector":
        first = scalars[0]
        columns = zip(*(scalar.parts for scalar in scalars), strict=True)
        parts = tuple(assemble(first.builder, column) for column in columns)
        return cls(first.builder, first.dtype, len(scalars), parts)

    def pack(self) -> ir.Value:
        if len(self.parts) > 1:
            return cgutils.make_anonymous_struct(self.builder, self.parts)
        return self.parts[0]

    def like(self, *parts: ir.Value, dtype: DType | None = None) -> "Vector":
        return Vector(self.builder, self.dtype if dtype is None else dtype, self.lanes, parts)

    def lift(self, other: Any) -> "Vector":
        if isinstance(other, Vector):
            return other
        return Vector.full(self.builder, self.dtype, self.lanes, other)

    # Lanes

    def lane(self, which: int | ir.Value) -> "Vector":
        if self.lanes == 1:
            return self
        index = I32(which) if isinstance(which, int) else which
        parts = tuple(self.builder.extract_element(part, index) for part in self.parts)
        return Vector(self.builder, self.dtype, 1, parts)

    def with_lane(self, which: ir.Value, scalar: "Vector") -> "Vector":
        if self.lanes == 1:
            return scalar
        pairs = zip(self.parts, scalar.parts, strict=True)
        return self.like(*(self.builder.insert_element(part, new, which) for part, new in pairs))

    def shuffle(self, other: "Vector", picks: Sequence[int]) -> "Vector":
        pairs = zip(self.parts, other.parts, strict=True)
        parts = tuple(shuffle(self.builder, a, b, picks) for a, b in pairs)
        return Vector(self.builder, self.dtype, len(picks), parts)

    def splat(self, lanes: int) -> "Vector":
        if self.dtype == BOOL and self.lanes == 1 and lanes > 16:
            # LLVM 15 aborts on spreading one bit of a mask over so many bytes, but not over words.
            word = self.builder.mul(self.builder.zext(self.parts[0], I32), I32(0x01010101))
            words = assemble(self.builder, [word] * (lanes // 4))
            return Vector(self.builder, BOOL, lanes, (words,)).view(BOOL)
        return self if lanes == self.lanes else self.shuffle(self, [0] * lanes)

    # Parts and bits

    @property
    def real(self) -> "Vector":
        return self.like(self.parts[0], dtype=part_dtype(self.dtype))

    @property
    def imag(self) -> "Vector":
        return self.real.like(self.parts[1]) if self.dtype.kind == "c" else self.lift(0)

    def with_parts(self, real: "Vector", imag: "Vector") -> "Vector":
        return self.like(*real.parts, *imag.parts)

    def view(self, dtype: Any) -> "Vector":
        dtype = np.dtype(dtype)
        bits = self.builder.bitcast(self.parts[0], value_type(dtype, self.lanes))
        return self.like(bits, dtype=dtype)

    # Arithmetic

    def instruction(self, other: Any, **by_kind: str) -> "Vector":
        """Apply to each part the instruction named for this dtype's kind: `iu="add"`."""
        name = next((name for kinds, name in by_kind.items() if self.dtype.kind in kinds), None)
        if name is None:
            raise TypeError(f"this operation is not defined for {self.dtype}")
        pairs = zip(self.parts, self.lift(other).parts, strict=True)
        return self.like(*(getattr(self.builder, name)(a, b) for a, b in pairs))

    def intrinsic(self, name: str, *others: "Vector") -> "Vector":
        if self.lanes > 1 and not VECTOR_INTRINSICS:
            return by_lane(lambda first, *rest: first.intrinsic(name, *rest), self, *others)
        operands = [vector.parts[0] for vector in (self, *others)]
        kind = "f" if self.dtype.kind == "f" else "i"
        suffix = f"v{self.lanes}" * (self.lanes > 1) + f"{kind}{8 * self.dtype.itemsize}"
        signature = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
        module = self.builder.module
        function = cgutils.get_or_insert_function(module, signature, f"llvm.{name}.{suffix}")
        return self.like(self.builder.call(function, operands))

    def math(self, name: str, *others: "Vector") -> "Vector":
        """A function of the C library, on real floats."""
        if self.lanes > 1 and not VECTOR_INTRINSICS:
            return by_lane(lambda first, *rest: first.math(name, *rest), self, *others)
        return self.like(emit_math(self.builder, name, [x.parts[0] for x in (self, *others)]))

    def __add__(self, other: Any) -> "Vector":
        return self.instruction(other, b="or_", iu="add", fc="fadd")

    def __sub__(self, other: Any) -> "Vector":
        return self.instruction(other, iu="sub", fc="fsub")

    def __mul__(self, other: Any) -> "Vector":
        if self.dtype.kind != "c":
            return self.instruction(other, b="and_", iu="mul", f="fmul")
        a, b = self, self.lift(other)
        return a.with_parts(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)

    def __neg__(self) -> "Vector":
        # Subtracting from -0.0 flips the sign of a zero too.
        return self.lift(complex(-0.0, -0.0) if self.dtype.kind == "c" else -0.0) - self

    def __and__(self, other: Any) -> "Vector":
        return self.instruction(other, biu="and_")

    def __or__(self, other: Any) -> "Vector":
        return self.instruction(other, biu="or_")

    def __xor__(self, other: Any) -> "Vector":
        return self.instruction(other, biu="xor")

    def __invert__(self) -> "Vector":
        return self ^ ~self.dtype.type(0)

    def __lshift__(self, other: Any) -> "Vector":
        return self.instruction(other, iu="shl")

    def __rshift__(self, other: Any) -> "Vector":
        return self.instruction(other, i="ashr", u="lshr")

    def conjugate(self) -> "Vector":
        return self.with_parts(self.real, -self.imag) if self.dtype.kind == "c" else self

    def fma(self, factor: "Vector", addend: "Vector") -> "Vector":
        if self.dtype.kind == "f":
            return self.intrinsic("fma", factor, addend)
        if self.dtype.kind != "c":
            return self * factor + addend
        real = self.imag.fma(-factor.imag, self.real.fma(factor.real, addend.real))
        imag = self.imag.fma(factor.real, self.real.fma(factor.imag, addend.imag))
        return self.with_parts(real, imag)

    # Conditions

    def compare(self, symbol: str, other: Any) -> "Vector":
        """Compare real lanes. As in NumPy, only `!=` holds for a NaN."""
        builder = self.builder
        if self.dtype.kind == "f":
            emit = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        else:
            emit = builder.icmp_signed if self.dtype.kind == "i" else builder.icmp_unsigned
        holds = emit(symbol, self.parts[0], self.lift(other).parts[0])
        return self.like(builder.zext(holds, lanes_of(I8, self.lanes)), dtype=BOOL)

    def condition(self) -> ir.Value:
        """Boolean lanes as LLVM's i1."""
        return self.builder.icmp_unsigned("!=", self.parts[0], self.lift(0).parts[0])

    def select(self, yes: "Vector", no: Any) -> "Vector":
        holds = self.condition()
        pairs = zip(yes.parts, yes.lift(no).parts, strict=True)
        return yes.like(*(self.builder.select(holds, a, b) for a, b in pairs))


def by_lane(function: Callable[..., Vector], *vectors: Vector) -> Vector:
    lanes = range(vectors[0].lanes)
    return Vector.join([function(*(vector.lane(i) for vector in vectors)) for i in lanes])
