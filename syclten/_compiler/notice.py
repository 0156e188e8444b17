"""Tells whoever is waiting that a kernel is being compiled."""

import contextlib
import logging
import math
import os
import sys
import time
from collections.abc import Iterator

from syclten._core.launches import Spec

NOTICE = "syclten: compiling kernels for their first use; later runs will find them in the cache"
SAME_WAIT_SECONDS = 5
"""Compilations that follow each other as closely as this share one notice."""

_logger = logging.getLogger("syclten")
_last_ended = -math.inf


@contextlib.contextmanager
def compiling(dialect: str, spec: Spec) -> Iterator[None]:
    global _last_ended
    began, kernel = time.monotonic(), spec.factory.rpartition(".")[2]
    _logger.info("compiling the %s kernel %s", dialect, kernel)
    if began - _last_ended > SAME_WAIT_SECONDS and os.environ.get("SYCLTEN_QUIET", "") in ("", "0"):
        _tell_a_person()
    yield
    _last_ended = time.monotonic()
    _logger.debug("compiled in %.2f s: %r", _last_ended - began, spec)


def _tell_a_person() -> None:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    with contextlib.suppress(AttributeError, OSError, ValueError):  # no stream, or a closed one
        if in_notebook or sys.stderr.isatty():
            print(NOTICE, file=sys.stderr, flush=True)
