"""The calls in which our answer would not be SciPy's, and which it therefore keeps."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Arguments = Mapping[str, Any]
Rule = Callable[[Arguments], str | None]
"""Why SciPy should take a call, if it should."""


def _data(given: Arguments) -> Any:
    return next(given[name] for name in ("input", "x", "in1", "volume", "a") if name in given)


def _breaks_ties(given: Arguments) -> str | None:
    return "SciPy breaks ties in its own way"


def _has_other_distances(given: Arguments) -> str | None:
    if given.get("return_indices"):
        return _breaks_ties(given)
    if not isinstance(given.get("metric", ""), str):
        return "the metric is an array"
    image = given["input"]
    return "there is no background" if image[..., :1].all() and image.all() else None


def _holds_nan(given: Arguments) -> str | None:
    x = _data(given)
    return "the data holds a NaN" if x.dtype.kind == "f" and x.size and np.isnan(x.min()) else None


def _has_holes_in_a_line(given: Arguments) -> str | None:
    footprint = given.get("footprint", True)
    has_holes = np.ndim(footprint) == 1 and not np.all(footprint)
    return "SciPy ignores the holes of a line" if has_holes else None


def _rereads_its_output(given: Arguments) -> str | None:
    output = given.get("output")
    overlaps = isinstance(output, np.ndarray) and np.may_share_memory(output, given["input"])
    return "the output overlaps the input" if overlaps else None


def _may_wrap_its_padding(given: Arguments) -> str | None:
    x = given["x"]
    if x.dtype.kind not in "iu" or given.get("padtype", "odd") != "odd" or not x.size:
        return None
    if given.get("ftype") == "fir":
        return None
    low, high, limits = int(x.min()), int(x.max()), np.iinfo(x.dtype)
    fits = limits.min <= 2 * low - high and 2 * high - low <= limits.max
    return None if fits else "SciPy's odd padding of these integers may wrap"


def _has_nested_index(given: Arguments) -> str | None:
    return "the index has several axes" if np.ndim(given.get("index", 0)) > 1 else None


def _keeps_byte_order(given: Arguments) -> str | None:
    return None if given["input"].dtype.isnative else "the bytes are swapped"


def _transforms_mixed_dtypes(given: Arguments) -> str | None:
    is_mixed = given.get("method") == "fft" and given["in1"].dtype != np.asarray(given["in2"]).dtype
    return "SciPy transforms each operand in its own precision" if is_mixed else None


def _is_boolean(given: Arguments) -> str | None:
    return "bool data" if _data(given).dtype == bool else None


_RANKS = "median_filter rank_filter percentile_filter"
_RESIDUES = "white_tophat black_tophat morphological_gradient morphological_laplace"
RULES: list[tuple[Rule, str, str]] = [
    (_breaks_ties, "ndimage", "minimum_position maximum_position extrema"),
    (_has_other_distances, "ndimage", "distance_transform_edt distance_transform_cdt"),
    (_has_other_distances, "ndimage", "distance_transform_bf"),
    (_has_holes_in_a_line, "ndimage", _RANKS),
    (_rereads_its_output, "ndimage", _RESIDUES),
    (_rereads_its_output, "ndimage", "laplace gaussian_laplace gaussian_gradient_magnitude"),
    (_has_nested_index, "ndimage", "center_of_mass"),
    (_keeps_byte_order, "ndimage", "minimum maximum"),
    (_holds_nan, "ndimage", "minimum_filter maximum_filter minimum_filter1d maximum_filter1d"),
    (_holds_nan, "ndimage", "grey_erosion grey_dilation grey_opening grey_closing"),
    (_holds_nan, "ndimage", f"{_RANKS} {_RESIDUES}"),
    (_holds_nan, "signal", "medfilt medfilt2d order_filter savgol_filter"),
    (_may_wrap_its_padding, "signal", "filtfilt sosfiltfilt decimate"),
    (_transforms_mixed_dtypes, "signal", "convolve correlate"),
    (_is_boolean, "signal", "convolve correlate convolve2d correlate2d"),
]
"""Each with a module, and its functions."""
