"""Which calls are served. It depends on their arguments alone."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from syclten._tensor import lazy

Arguments = Mapping[str, Any]

LEFT_ALONE = {
    "generate_binary_structure",
    "iterate_structure",
    "choose_conv_method",
    "lfilter_zi",
    "sosfilt_zi",
}
"""They only design something."""

# The fewest elements that are served, of which SciPy takes about a millisecond.
FEWEST = 2**16
FEWEST_OF = {
    "fourier_ellipsoid": 2**21,
    **dict.fromkeys(
        ("uniform_filter1d", "hilbert", "fftconvolve", "histogram", "find_objects"), 2**18
    ),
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


def unsupported(value: Any) -> str | None:
    if type(value) is np.ndarray:
        return None if value.dtype.char in _KINDS else f"{value.dtype.name} data"
    if isinstance(value, type | np.dtype):
        return None if np.dtype(value).char in _KINDS else f"{np.dtype(value).name} data"
    if type(value) in (tuple, list):
        return next(filter(None, map(unsupported, value)), None)
    if isinstance(value, _PLAIN):
        return None
    return "a Python function" if callable(value) else f"a {type(value).__name__}"


def _breaks_ties(given: Arguments) -> str | None:
    return "SciPy breaks ties in its own way"


def _has_other_distances(given: Arguments) -> str | None:
    if given.get("return_indices"):
        return _breaks_ties(given)
    image = given["input"]
    return "there is no background" if image[..., :1].all() and image.all() else None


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
    *("sum", "sum_labels", "mean", "variance", "standard_deviation", "minimum", "maximum"),
    *("center_of_mass", "histogram", "median"),
)
BEFORE: dict[str, Callable[[Arguments], str | None]] = {
    **{
        f"ndimage.{name}": _breaks_ties
        for name in ("minimum_position", "maximum_position", "extrema")
    },
    **{f"ndimage.distance_transform_{name}": _has_other_distances for name in ("edt", "cdt", "bf")},
    **{f"ndimage.{name}": _is_plain_reduction for name in _MEASUREMENTS},
    **{
        f"signal.{name}": _has_large_filter
        for name in ("convolve", "correlate", "fftconvolve", "oaconvolve")
    },
    **{f"signal.{name}": _is_serial for name in ("lfilter", "filtfilt")},
}
"""Why SciPy should take a call that we could."""
FOR_SPEED = _has_large_filter, _is_serial


def _is_undefined(result: Any) -> str | None:
    is_finite = np.asarray(result).dtype.hasobject or np.isfinite(result).all()
    return None if is_finite else "a region is empty, or not finite"


AFTER: dict[str, Callable[[Any], str | None]] = {
    f"ndimage.{name}": _is_undefined for name in _MEASUREMENTS if name != "histogram"
}
"""Why our result would not be SciPy's, or would lack its warning."""

_ALONG_LINES = {
    f"signal.{name}" for name in ("sosfilt", "sosfiltfilt", "upfirdn", "resample_poly", "decimate")
}


def in_scipys_order(name: str, given: Arguments, default_axis: int, result: Any) -> Any:
    """C order. But some functions lay out each line along their axis by itself."""
    if type(result) is tuple and name in ("signal.sosfilt", "signal.lfilter", "ndimage.label"):
        return in_scipys_order(name, given, default_axis, result[0]), *result[1:]
    if (
        type(result) is not np.ndarray
        or result.ndim < 2
        or any(result is x for x in given.values())
    ):
        return result
    axis = given.get("axis", default_axis) if name in _ALONG_LINES else -1
    lines = np.moveaxis(result, axis, -1)
    return result if lines.flags.c_contiguous else np.moveaxis(_in_c_order(lines), -1, axis)


def _in_c_order(array: np.ndarray[Any, Any]) -> Any:
    return lazy(array).eval(np.empty(array.shape, array.dtype))
