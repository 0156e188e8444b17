"""The compiler process: it reads specs from standard input and answers with compiled kernels."""

import faulthandler
import gc
import itertools
import os
import pickle
import queue
import re
import sys
import threading
import traceback
from typing import IO, Any

from syclten._core.launches import Launch
from syclten._core.numbers import Keeping
from syclten._device.factories import factory


def serve() -> None:
    requests: queue.SimpleQueue[tuple[bytes, float]] = queue.SimpleQueue()
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a stray print must not reach the parent
    threading.Thread(target=_receive, args=(pipe, requests), daemon=True).start()
    gc.set_threshold(2_000_000)  # numba makes objects by the million
    sys.setrecursionlimit(8000)  # and fifty frames for each device function within another
    for served in itertools.count():
        launch, seconds = requests.get()
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            reply: tuple[str, bytes] | str = build(pickle.loads(launch))
        except Exception as error:
            reply = explain(error)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, replies)
        replies.flush()
        if served:  # the first request's objects are mostly those of numba's import
            gc.collect()
        gc.freeze()  # what is left is there for good, and need not be looked at again


def _receive(pipe: IO[bytes], requests: queue.SimpleQueue[Any]) -> None:
    """A parent that is killed cannot stop this process, so it ends as soon as the pipe does."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def build(launch: Launch) -> tuple[str, bytes]:
    # Imported here, so that a broken installation is reported like any other failure.
    from syclten._device.dialect import compile_kernel
    from syclten._device.kept_numbers import keeping
    from syclten._device.language.types import argument_type

    spec = launch.spec.spec if isinstance(launch.spec, Keeping) else launch.spec
    kernel = factory(spec.factory)(spec)
    if isinstance(kernel, bytes):  # the answer to a question, which is cached as a kernel is
        return "", kernel
    kernel = keeping(kernel) if isinstance(launch.spec, Keeping) else kernel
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
    places = [place for place in places[::2] if not re.search(r"[/\\]numba[/\\]", place)]
    refusal = re.search(
        r"specific error:\s*(?:TypingError: )?(?!\s|TypingError|Failed in )(.*)", cause
    )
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
