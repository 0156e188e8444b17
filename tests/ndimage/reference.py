"""Runs one call against both syclten.ndimage and scipy.ndimage."""

import numpy as np
import scipy.ndimage

from syclten import ndimage
from tests.targets import assert_matches

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
FILTERS = [
    *(name + rank for name in ("convolve", "correlate") for rank in ("", "1d")),
    *(
        f"{name}_filter{rank}"
        for name in ("gaussian", "maximum", "minimum", "uniform")
        for rank in ("", "1d")
    ),
    *("gaussian_gradient_magnitude", "gaussian_laplace", "laplace", "prewitt", "sobel"),
]
FILTERS.sort()


def agree(target, name, x, *arguments, layout="C", output=None, expected=None, **options):
    """In a new array, and in the middle of a poisoned one. `output` is a dtype."""
    if expected is None:
        expected = getattr(scipy.ndimage, name)(x, *arguments, output=output, **options)
    expected = expected != 0 if expected.dtype == bool else expected  # SciPy's hold any byte
    ours, given = getattr(ndimage, name), target.put(x, layout)

    def run(out):
        return ours(given, *arguments, output=output if out is None else out, **options)

    if expected.size:
        target.check(run, expected, layout)
    assert_matches(run(None), expected)


def windows(x, shape, mode="symmetric", **options):
    """Every neighbourhood of `x`, along new last axes, under one of numpy.pad's modes."""
    padded = np.pad(x, [(n // 2, (n - 1) // 2) for n in shape], mode, **options)
    return np.lib.stride_tricks.sliding_window_view(padded, shape)
