"""The compiler process: it reads specs from standard input and answers with compiled kernels."""

import gc
import importlib
import os
import pickle
import re
import sys

from syclten._core.launches import Launch


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not reach the pipe
    gc.set_threshold(100_000)  # numba makes objects by the million
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            reply: tuple[str, bytes] | str = build(pickle.loads(request))
        except Exception as error:
            reply = explain(error)
        pickle.dump(reply, replies)
        replies.flush()


def build(launch: Launch) -> tuple[str, bytes]:
    # Imported here, so that a broken installation is reported like any other failure.
    from syclten._kernels.dialect import compile_kernel
    from syclten._kernels.language.types import argument_type

    module, factory = launch.spec.factory.split(".")
    kernel = getattr(importlib.import_module(f"syclten._kernels.{module}"), factory)(launch.spec)
    argument_types = [argument_type(argument) for argument in launch.arguments]
    return compile_kernel(kernel, argument_types, launch.items, launch.spec.resident)


def explain(error: Exception) -> str:
    """The cause and the line of source, without numba's account of its own pipeline."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    cause, *places = re.split(r'\n\s*(?=File ".*", line \d+:)', text)
    noise = ("Failed in ", "During:", "There are ", "- Of which ", "raised from ")
    lines = [line.strip() for line in cause.splitlines()]
    kept = [line for line in lines if line and not line.startswith(noise)][:12]
    place = places[0].split("\n\n")[0].splitlines() if places else []
    return "\n".join([f"a kernel did not compile ({type(error).__name__}):", *kept, *place])
