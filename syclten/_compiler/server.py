"""The compiler process: it reads specs from standard input and answers with compiled kernels."""

import gc
import os
import pickle
import re
import sys
import traceback
from typing import Any

from syclten._core.launches import Launch
from syclten._device.factories import factory


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not reach the pipe
    gc.set_threshold(100_000)  # numba makes objects by the million
    sys.setrecursionlimit(8000)  # and fifty frames for each device function within another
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
    from syclten._device.dialect import compile_kernel
    from syclten._device.language.types import argument_type

    kernel = factory(launch.spec.factory)(launch.spec)
    argument_types = [argument_type(argument) for argument in launch.arguments]
    return compile_kernel(kernel, argument_types, launch.items, launch.spec.resident)


def explain(error: Exception) -> str:
    """The cause and its place, without numba's account of its own pipeline."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(
        r".*Unknown attribute '(\w+)' of type Module.*", r"\1 is not available in a kernel", text
    )
    text = re.sub(
        r".*module '\w+' has no attribute '(\w+)'", r"\1 is not available in a kernel", text
    )
    cause, *places = re.split(r'\n\s*(File ".*", line \d+:)', text)
    refusal = re.search(r"specific error:\s*(?:TypingError: )?(.*)", cause)
    missing = re.search(r"No implementation of function.*\s*>>> (.*)", cause)
    if missing:
        lines = [f"{missing[1]} is not supported", *([refusal[1]] if refusal else [])]
    else:
        noise = ("Failed in ", "During:", "raised from ")
        lines = [
            line
            for line in map(str.strip, cause.splitlines())
            if line and not line.startswith(noise)
        ]
    return "\n".join(
        [
            "a kernel did not compile:",
            *(lines[:8] or [repr(error)]),
            *(places or _place_in_traceback(error))[:1],
        ]
    )


def _place_in_traceback(error: Exception) -> list[str]:
    """numba-cuda leaves the place out of some messages, but the rule that failed knows it."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    places: list[Any] = [getattr(owner, "loc", None) for owner in owners]
    return [f'File "{place.filename}", line {place.line}:' for place in reversed(places) if place]
