"""Which calls are served. It depends on their arguments alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.signal

from syclten._accelerate import differences
from syclten._accelerate.differences import Arguments, Rule

LEFT_ALONE = {
    "generate_binary_structure",
    "iterate_structure",
    "choose_conv_method",
    "lfilter_zi",
    "sosfilt_zi",
}
"""They only design something."""

# The fewest elements that are served, of which SciPy takes up to about a millisecond.
FEWEST = 2**16
FEWEST_OF = {
    **dict.fromkeys(("fourier_ellipsoid", "fftconvolve", "histogram"), 2**21),
    **dict.fromkeys(("uniform_filter1d", "hilbert", "find_objects"), 2**18),
    **dict.fromkeys(("convolve1d", "correlate1d", "label"), 2**17),
    **dict.fromkeys(("median_filter", "rank_filter", "percentile_filter"), 2**13),
    **dict.fromkeys(("medfilt", "medfilt2d", "order_filter"), 2**13),
    **dict.fromkeys(("zoom", "shift", "rotate", "affine_transform", "map_coordinates"), 2**15),
    **dict.fromkeys(("gaussian_filter", "convolve2d", "correlate2d"), 2**15),
}
_BULK = ("coordinates", "input", "x", "in1", "volume", "arr", "a")

_PLAIN = (type(None), bool, int, float, complex, str, range, type, np.dtype, np.generic)
_KINDS = frozenset("?bBhHiIlLqQfdFD")


def bulk_parameter(parameters: list[str]) -> str:
    """That whose size decides."""
    return next(name for name in _BULK if name in parameters)


def _has_unsupported(given: Arguments) -> str | None:
    output = given.get("output")
    return _unsupported([*given.values(), np.dtype(output) if isinstance(output, str) else None])


def _unsupported(value: Any) -> str | None:
    if type(value) is np.ndarray:
        return None if value.dtype.char in _KINDS else f"{value.dtype.name} data"
    if isinstance(value, type | np.dtype):
        dtype = np.dtype(value)
        if not dtype.isnative:
            return "a dtype with swapped bytes"
        return None if dtype.char in _KINDS else f"{dtype.name} data"
    if type(value) in (tuple, list):
        return next(filter(None, map(_unsupported, value)), None)
    if isinstance(value, (*_PLAIN, scipy.signal.dlti)):
        return None
    return "a Python function" if callable(value) else f"a {type(value).__name__}"


def _has_large_filter(given: Arguments) -> str | None:
    is_large = np.size(given["in2"]) * 256 > max(np.size(given["in1"]), 2**15)
    return (
        "the filter is too large to gain" if is_large and given.get("method") != "direct" else None
    )


def _is_plain_reduction(given: Arguments) -> str | None:
    is_plain = given.get("labels") is None or np.ndim(given.get("index", 0)) == 0
    return "one region is too few to gain" if is_plain else None


def _is_serial(given: Arguments) -> str | None:
    x = given["x"]
    is_alone = x.size < 4 * x.shape[given.get("axis", -1)]
    return (
        "a high order on few channels gains nothing"
        if is_alone and np.size(given["a"]) > 5
        else None
    )


_MEASUREMENTS = (
    "sum sum_labels mean variance standard_deviation minimum maximum center_of_mass median"
)
RULES: list[tuple[Rule, str, str]] = [
    (_is_plain_reduction, "ndimage", f"{_MEASUREMENTS} histogram"),
    (_has_large_filter, "signal", "convolve correlate fftconvolve oaconvolve"),
    (_is_serial, "signal", "lfilter filtfilt"),
]
"""For calls that would gain nothing, however large."""


def rules_of(module: str, name: str) -> list[Rule]:
    every = RULES + differences.RULES
    its_own = (rule for rule, own, names in every if own == module and name in names.split())
    return [_has_unsupported, *its_own]


def _is_undefined(result: Any) -> str | None:
    is_finite = np.asarray(result).dtype.hasobject or np.isfinite(result).all()
    return None if is_finite else "a region is empty, or not finite"


AFTER: dict[str, Callable[[Any], str | None]] = {
    f"ndimage.{name}": _is_undefined for name in _MEASUREMENTS.split()
}
"""Why our result would not be SciPy's, or would lack its warning."""
