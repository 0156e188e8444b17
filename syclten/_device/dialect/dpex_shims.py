"""Imports numba-dpex 0.23, as a compiler only, beside dpnp 0.20 and numba 0.61 or 0.63.

These patches break ordinary numba code, which is why the compiler has a process of its own.
"""

import glob
import math
import sys
import types
from functools import cache, partial, partialmethod
from typing import Any
from unittest import mock

from syclten._device.dialect import llvmlite_shims  # noqa: F401

# isort: split
import dpctl
import dpnp
import numba.core.compiler
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target

from syclten._device.dialect.kept_words import with_words_recalled
from syclten._device.dialect.shortcuts import take_shortcuts
from syclten._device.dialect.spirv_entry import generate_entry_point, read_id
from syclten._device.dialect.twins import share_between_twins

# dpctl.tensor moved into dpnp, and erf into dpnp.scipy.special.
sys.modules["dpctl.tensor"] = dpctl.tensor = dpnp.tensor
dpnp.erf = lambda x: None

# The launcher's extension links a 2024 SYCL runtime. We launch through dpctl instead.
_launcher = types.ModuleType("numba_dpex.core.runtime._dpexrt_python")
vars(_launcher)["c_helpers"] = {}
sys.modules[_launcher.__name__] = _launcher

# numba 0.60 dropped this method and loads its casts lazily; 0.61 gave Flags __slots__.
Dispatcher._get_dispatcher_for_current_target = lambda self: self
cpu_target.target_context.refresh()
numba.core.compiler.Flags = type("Flags", (numba.core.compiler.Flags,), {})

# A dpnp ufunc asks a device for its loops unless it knows them, and a compiler needs no device.
for _name, _ufunc in vars(dpnp).items():
    if hasattr(_ufunc, "types_") and isinstance(getattr(np, _name, None), np.ufunc):
        _ufunc.types_ = getattr(np, _name).types

# dpctl's wheel no longer ships its library under the versioned name.
_glob = glob.glob
with mock.patch("glob.glob", lambda path, **options: _glob(path.removesuffix(".0"), **options)):
    import numba_dpex

from numba_dpex.core.types import DpctlSyclQueue, USMNdArray  # noqa: E402
from numba_dpex.kernel_api_impl.spirv.codegen import SPIRVCodeLibrary  # noqa: E402
from numba_dpex.kernel_api_impl.spirv.dispatcher import _SPIRVKernelCompiler  # noqa: E402
from numba_dpex.kernel_api_impl.spirv.math import mathimpl  # noqa: E402
from numba_dpex.kernel_api_impl.spirv.overloads import _index_space_id_overloads  # noqa: E402
from numba_dpex.kernel_api_impl.spirv.target import SPIRVTargetContext  # noqa: E402


class _AnyQueue(DpctlSyclQueue):
    """Array types name a queue, though the SPIR-V does not depend on it."""

    def __init__(self) -> None:
        self._device, self._unique_id, self._device_has_aspect_atomic64 = "opencl:cpu:0", 0, True
        numba.types.Type.__init__(self, "any queue")


_SPIRVKernelCompiler.check_queue_equivalence_of_args = lambda *arguments: None
USMNdArray.__init__ = partialmethod(USMNdArray.__init__, queue=_AnyQueue())

_optimise = SPIRVCodeLibrary._optimize_final_module


def _optimise_kernel(library: SPIRVCodeLibrary) -> None:
    """Device functions end up inlined, so optimising each on its own only repeats work."""
    if library.inline_threshold:
        # numba gives each function a variable that SPIR-V forbids. Unless exported, it is dropped.
        for variable in library.final_module.global_variables:
            if not variable.is_declaration:
                variable.linkage = "internal"
        _optimise(library)
        if recalled := with_words_recalled(library.final_module):
            library._final_module = recalled
            _optimise(library)


SPIRVCodeLibrary._optimize_final_module = _optimise_kernel

# This runs before each function is compiled, and appends the same definitions again each time.
SPIRVTargetContext.load_additional_registries = cache(SPIRVTargetContext.load_additional_registries)


def _of_an_int(of_a_float: Any, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    number = context.cast(builder, values[0], signature.args[0], numba.float64)
    return of_a_float(context, builder, signature, [number])


# numba-dpex accepts `math.sqrt(n)` and its like, but has code for floats alone.
for (_name, _signature), _lower in mathimpl.lower_ocl_impl.items():
    if _signature.args == (numba.float64,) and hasattr(math, _name):
        lower_builtin(getattr(math, _name), numba.types.Integer)(partial(_of_an_int, _lower))

take_shortcuts(numba.core)
share_between_twins(Dispatcher)
SPIRVTargetContext._generate_spir_kernel_wrapper = generate_entry_point
_index_space_id_overloads._intrinsic_spirv_global_index_const = read_id

__all__ = ["numba_dpex"]
