"""Spares numba the work that kernels have no use for. None of this changes their code."""

import contextlib
import functools
from typing import Any

from llvmlite import ir


def take_shortcuts(core: Any) -> None:
    """`core` is numba's package of that name, or numba-cuda's copy of it."""
    _skip_reports(core)
    _skip_lifetimes(core)
    _trace_bytecode_once(core.byteflow.Flow)
    core.typed_passes.NopythonRewrites.run_pass = lambda *arguments: False  # all are about arrays
    ir.Type.get_abi_size = functools.cache(ir.Type.get_abi_size)  # it parses a module each time
    core.base._has_loc = functools.lru_cache(core.base._has_loc)


def _skip_reports(core: Any) -> None:
    """Dumps for a log that is off, events for timers, and warnings that nobody would see."""

    def run_pass(manager: Any, index: int, step: Any, state: Any) -> None:
        step.analysis = manager._analysis
        step.run_pass(state)

    core.compiler_machinery.PassManager._runPass = run_pass
    core.ir.FunctionIR.dump_to_string = core.bytecode._ByteCode.dump = lambda self: ""
    core.event.start_event = core.event.end_event = lambda *arguments, **named: None
    core.errors.WarningsFixer.catch_warnings = lambda *arguments, **named: contextlib.nullcontext()


def _skip_lifetimes(core: Any) -> None:
    """numba finds where each variable dies nine times a function, but kernels free nothing."""
    post_process = core.postproc.PostProcessor.run

    def run(processor: Any, *options: Any, **named: Any) -> None:
        function = processor.func_ir
        if function.is_generator:
            return post_process(processor, *options, **named)
        function.blocks = core.transforms.canonicalize_cfg(function.blocks)
        function.variable_lifetime = core.postproc.VariableLifetime(function.blocks)  # it is lazy
        function.generator_info = None

    core.postproc.PostProcessor.run = run


def _trace_bytecode_once(flow_class: Any) -> None:
    """The flow of control and data is the same whatever a function captures."""
    trace, known = flow_class.run, dict[Any, Any]()

    def run(flow: Any) -> None:
        code = flow._bytecode.func_id.code
        if code not in known:
            trace(flow)
            known[code] = vars(flow)
        vars(flow).update(known[code])

    flow_class.run = run
