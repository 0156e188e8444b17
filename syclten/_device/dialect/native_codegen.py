"""From numba's LLVM modules to one object file, for the processor that the runtime names."""

import functools
import os
from typing import Any

from llvmlite import binding, ir
from numba.core import codegen, errors
from numba.core.registry import cpu_target

from syclten._device.dialect.kept_words import with_words_recalled

TRIPLE, PROCESSOR, FEATURES = os.environ["_SYCLTEN_TARGET"].split(" ")
IS_X86 = TRIPLE.startswith("x86_64")
HAS_FMA = not IS_X86 or "+fma" in FEATURES.split(",")
EXPORTED = ("launch", "serve")

# The process that runs a kernel has the C library, but none of numba's own helpers.
_HELPER_PREFIXES = ("numba", "_numba", "NRT_", "Py", "_Py")


class _Library(codegen.JITCodeLibrary):
    """Only collects a function's modules. numba would link, optimise and compile each function."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.modules: list[binding.ModuleRef] = []

    def add_ir_module(self, module: ir.Module) -> None:
        self.modules.append(_parsed(module))

    def finalize(self) -> None:
        self._finalized = True


def defer_code_generation() -> None:
    cpu_target.target_context.refresh()  # which compiles numba's own runtime, the usual way
    generator = cpu_target.target_context.codegen()
    generator._library_class = _Library
    generator.set_env = lambda name, environment: None  # it would write into the machine code


def machine_code(entry: ir.Module, library: _Library) -> bytes:
    module, machine = _parsed(entry), _machine(PROCESSOR, FEATURES)
    for needed in _with_callees(library, {}):
        for part in needed.modules:
            module.link_in(part, preserve=True)
    module.triple, module.data_layout = TRIPLE, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in EXPORTED:
            value.linkage = "internal"
    module.verify()

    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    # Packets have vectorised the loops. Users' functions, applied lane by lane, are still to do.
    tuning.loop_vectorization, tuning.slp_vectorization = False, True
    # Knowing of AVX-512, LLVM turns a packet's scalar loads into gathers, which are much slower.
    model = _machine("x86-64-v3", "") if "+avx512f" in FEATURES.split(",") else machine
    passes = binding.create_pass_builder(model, tuning)
    passes.getModulePassManager().run(module, passes)
    if recalled := with_words_recalled(module):
        module, passes = recalled, binding.create_pass_builder(model, tuning)
        passes.getModulePassManager().run(module, passes)

    for value in (*module.functions, *module.global_variables):
        if value.is_declaration and value.name.startswith(_HELPER_PREFIXES):
            raise errors.UnsupportedError(f"{value.name} is not available in a kernel")
    return machine.emit_object(module)


def _parsed(module: ir.Module) -> binding.ModuleRef:
    text = str(module)
    # Without the instruction, each lane would be a slow call to the C library.
    return binding.parse_assembly(text if HAS_FMA else text.replace("llvm.fma.", "llvm.fmuladd."))


def _with_callees(library: Any, found: dict[_Library, None]) -> dict[_Library, None]:
    if isinstance(library, _Library) and library not in found:
        found[library] = None
        for callee in library._linking_libraries:
            _with_callees(callee, found)
    return found


@functools.cache
def _machine(processor: str, features: str) -> binding.TargetMachine:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return binding.Target.from_triple(TRIPLE).create_target_machine(
        processor, features, opt=3, reloc="static" if IS_X86 else "default", jit=True
    )
