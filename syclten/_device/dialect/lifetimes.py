"""numba finds where each variable dies nine times a function, but kernels free nothing."""

from typing import Any

from numba.core import postproc, transforms


def skip_lifetimes() -> None:
    post_process = postproc.PostProcessor.run

    def run(processor: postproc.PostProcessor, *options: Any, **named: Any) -> None:
        function = processor.func_ir
        if function.is_generator:
            return post_process(processor, *options, **named)
        function.blocks = transforms.canonicalize_cfg(function.blocks)
        function.variable_lifetime = postproc.VariableLifetime(function.blocks)  # which is lazy
        function.generator_info = None

    postproc.PostProcessor.run = run
