"""The entry point of a SPIR-V kernel and its work-item's ids, in place of numba-dpex's.

dpctl spends a microsecond on each argument, and kernels have dozens. So the entry point takes the
pointers, in order, and then all the integers in one block.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types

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


def read_id(typing_context: Any, axis_type: Any, name: str) -> tuple[Any, Any]:
    """A call, of which the translator makes a load of the whole built-in vector.

    LLVM would turn numba-dpex's own load into that of one element, which aborts Intel's drivers
    of 2022.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        mangled = f"_Z{len(name) + 8}__spirv_{name}i"
        read = cgutils.get_or_insert_function(builder.module, ir.FunctionType(I64, [I32]), mangled)
        read.calling_convention = "spir_func"
        read.attributes.add("readnone")
        read.attributes.add("nounwind")
        number = builder.call(read, values)
        builder.assume(builder.icmp_unsigned("<", number, I64(2**31)))
        return number

    return types.int64(types.int32), emit
