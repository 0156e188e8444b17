"""Makes the first call into each of dpnp's extension modules, before threads can race to it.

Each module fills a C++ static at its first call, and runs Python code to do so. A second thread
that arrives meanwhile waits for the static without letting go of the GIL, and both hang.
"""

import contextlib
import functools
import sys
import threading
from types import ModuleType
from typing import Any

_ARRAY_PARAMETER = ": dpnp::tensor::usm_ndarray,"  # as pybind11 writes it in a docstring
_MAX_PARAMETERS = 16
_lock = threading.RLock()


def start_dpnp() -> ModuleType:
    """dpnp, once any number of threads may call it. There must be a device."""
    with _lock:
        return _started()


def start_ordering(queue: Any) -> None:
    """dpctl's record of a queue's events is such a module too."""
    import dpctl.utils

    with _lock:
        done = dpctl.SyclEvent()
        dpctl.utils.SequentialOrderManager[queue].add_event_pair(done, done)


@functools.cache
def _started() -> ModuleType:
    import dpnp

    start_ordering(dpnp.empty(0).sycl_queue)
    for name, module in sys.modules.copy().items():
        if name.startswith("dpnp.") and name.endswith("_impl"):
            _enter(module)
    return dpnp


def _enter(module: ModuleType) -> None:
    """The right number of wrong arguments gets as far as the static, and builds no kernel."""
    functions = [f for f in vars(module).values() if _ARRAY_PARAMETER in str(f.__doc__)]
    for count in range(_MAX_PARAMETERS if functions else 0):
        with contextlib.suppress(TypeError):
            functions[0](*[None] * count)
