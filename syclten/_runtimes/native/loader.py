"""Makes an object file callable."""

import ctypes

from llvmlite import binding

from syclten._compiler.cache import Binary
from syclten._core import forks

binding.initialize_native_target()
binding.initialize_native_asmprinter()

# Calls through this release the GIL.
_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)

# A child must not inherit LLVM, or llvmlite's lock, in the middle of another thread's call.
forks.awaited.append(binding.ffi.lib._lock._lock)


class Kernel:
    """A kernel's machine code, which is unloaded with the last reference to this."""

    def __init__(self, binary: Binary) -> None:
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            jit=True
        )
        self._linker = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        self._linker.add_object_file(binding.ObjectFileRef.from_data(binary.code))
        self._linker.finalize_object()
        self.launch = _FUNCTION(self._linker.get_function_address(binary.entry))
        self.serve_address: int = self._linker.get_function_address("serve")
