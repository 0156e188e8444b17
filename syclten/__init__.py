"""Fast tensor operations for NumPy, dpnp and CuPy arrays, with NumPy's and SciPy's meaning."""

import importlib as _importlib
import typing as _typing

from syclten._core.forks import importing as _importing
from syclten._runtimes.native import threads as _threads  # noqa: F401 (tells threadpoolctl of us)
from syclten._runtimes.sycl.discovery import announce_cpu_driver as _announce_cpu_driver

if _typing.TYPE_CHECKING:
    from syclten import ndimage, signal
    from syclten._accelerate.session import accelerate
    from syclten._exports import *  # noqa: F403
else:

    def __getattr__(name):
        """Each part is imported at its first use, so that one filter need not wait for them all."""
        if name not in __all__:
            raise AttributeError(f"module 'syclten' has no attribute {name!r}")
        with _importing:
            if name in ("ndimage", "signal"):
                return _importlib.import_module(f"syclten.{name}")
            home = "syclten._accelerate.session" if name == "accelerate" else "syclten._exports"
            value = globals()[name] = getattr(_importlib.import_module(home), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# ruff: noqa: F405
__all__ = [
    "LazyTensor",
    "accelerate",
    "all",
    "any",
    "argmax",
    "argmin",
    "contract",
    "conv",
    "convolve",
    "correlate",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "devices",
    "einsum",
    "evaluate",
    "extract_patches",
    "fold_patches",
    "lazy",
    "linear_recurrence",
    "matmul",
    "max",
    "mean",
    "min",
    "ndimage",
    "prod",
    "reduce",
    "scan",
    "signal",
    "std",
    "stencil",
    "sum",
    "tensordot",
    "var",
]
__version__ = "0.1.0"


def dask_setup(worker: object) -> None:
    """What ``dask worker --preload syclten`` runs, so that the worker can send dpnp chunks."""
    from syclten._dask import dpnp_chunks

    dpnp_chunks.register()


def load_ipython_extension(shell: object) -> None:
    """What ``%load_ext syclten`` runs: `accelerate`, until ``%unload_ext syclten``."""
    from syclten._accelerate import notebooks

    notebooks.load(shell)


def unload_ipython_extension(shell: object) -> None:
    from syclten._accelerate import notebooks

    notebooks.unload(shell)


_announce_cpu_driver()
