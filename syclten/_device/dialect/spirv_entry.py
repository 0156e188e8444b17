"""The entry point of a SPIR-V kernel, in place of numba-dpex's.

dpctl spends a microsecond on each argument, and kernels have dozens. So the entry point takes the
pointers, in order, and then all the integers in one block.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding, ir
from numba.core import types

I32, I64 = ir.IntType(32), ir.IntType(64)


def generate_entry_point(context: Any, body: Any, argument_types: Sequence[Any]) -> Any:
    packer = context.get_arg_packer(argument_types)
    leaves = list(packer.argument_types)
    block = ir.LiteralStructType([ir.ArrayType(I64, leaves.count(I64))])
    parameters = [*(leaf for leaf in leaves if leaf != I64), block.as_pointer()]

    module = context.create_module("entry point")
    result = context.call_conv.get_return_type(types.pyobject)
    callee = ir.Function(module, ir.FunctionType(I32, [result, *leaves]), body.name)
    callee.calling_convention = "spir_func"
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), "syclten_kernel")
    entry.calling_convention = "spir_kernel"
    entry.args[-1].add_attribute("byval")
    # This keeps the CPU driver from vectorising across work-items, which is slow and can crash it.
    hint = [ir.VectorType(ir.FloatType(), 16)(ir.Undefined), I32(0)]
    entry.set_metadata("vec_type_hint", module.add_metadata(hint))

    builder = ir.IRBuilder(entry.append_basic_block())
    pointers = iter(entry.args)
    integers = (
        builder.load(builder.gep(entry.args[-1], [I32(0), I32(0), I32(i)]))
        for i in range(len(leaves))
    )
    values = [next(integers if leaf == I64 else pointers) for leaf in leaves]
    arguments = packer.from_arguments(builder, values)
    context.call_conv.call_function(builder, callee, types.void, argument_types, arguments)
    builder.ret_void()

    linked = body.module
    linked.link_in(binding.parse_assembly(str(module)))
    linked.get_function(callee.name).linkage = "internal"
    return linked.get_function(entry.name)
