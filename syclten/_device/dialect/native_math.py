"""The C library's functions, on vectors."""

from collections.abc import Sequence

from llvmlite import ir
from numba.core import cgutils

INSTRUCTIONS = ("sqrt", "fabs", "copysign", "floor", "ceil", "trunc", "rint")


def emit_math(builder: ir.IRBuilder, name: str, operands: Sequence[ir.Value]) -> ir.Value:
    kind = operands[0].type
    element, lanes = getattr(kind, "element", kind), getattr(kind, "count", 0)
    is_single = element == ir.FloatType()
    if name in INSTRUCTIONS:
        suffix = f"v{lanes}" * bool(lanes) + ("f32" if is_single else "f64")
        return _call(builder, f"llvm.{name}.{suffix}", operands)
    if not lanes:
        return _call(builder, name + "f" * is_single, operands)
    result = kind(ir.Undefined)
    for lane in map(ir.IntType(32), range(lanes)):
        scalars = [builder.extract_element(operand, lane) for operand in operands]
        result = builder.insert_element(result, emit_math(builder, name, scalars), lane)
    return result


def _call(builder: ir.IRBuilder, name: str, operands: Sequence[ir.Value]) -> ir.Value:
    signature = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)
