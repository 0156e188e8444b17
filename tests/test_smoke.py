"""Each family of kernels once, for an emulator, where the whole suite would be too slow."""

import math

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import threadpoolctl

import syclten
from syclten import lazy, ndimage
from tests.targets import assert_matches, random

IMAGE, VOLUME, SIGNAL = random((131, 203)), random((21, 23, 70)), random(300_007)
BYTES, WEIGHTS = random((131, 203), "u1"), random((5, 5), seed=1)


def windows(x):
    return np.lib.stride_tricks.sliding_window_view(x, (4, 4))[::4, ::4].reshape(-1, 4, 4)


def as_scipy(name, x, *arguments):
    return (
        lambda: getattr(ndimage, name)(x, *arguments),
        lambda: getattr(scipy.ndimage, name)(x, *arguments),
    )


def as_numpy(name, *arguments):
    return lambda: getattr(syclten, name)(*arguments), lambda: getattr(np, name)(*arguments)


CASES = {
    "convolution of a signal": as_numpy("convolve", SIGNAL, WEIGHTS.ravel()),
    "correlation of an image": as_scipy("correlate", IMAGE, WEIGHTS),
    "convolution by FFT": (
        lambda: syclten.convolve(IMAGE, WEIGHTS, method="fft"),
        lambda: scipy.signal.convolve(IMAGE, WEIGHTS, method="direct"),
    ),
    "Gaussian of an image": as_scipy("gaussian_filter", IMAGE, 2),
    "Gaussian of a volume": as_scipy("gaussian_filter", VOLUME, 1),
    "Gaussian of bytes": as_scipy("gaussian_filter", BYTES, 2),
    "box": as_scipy("uniform_filter", IMAGE, 31),
    "maximum of bytes": as_scipy("maximum_filter", BYTES, 7),
    "scan of a line": as_numpy("cumsum", random(300_007, "i8")),
    "scan of columns": as_numpy("cumsum", IMAGE, 0),
    "scan by a lambda": (
        lambda: syclten.scan(IMAGE, lambda a, b: a if a > b else b, identity=-np.inf, axis=1),
        lambda: np.maximum.accumulate(IMAGE, 1),
    ),
    "sum": as_numpy("sum", SIGNAL),
    "maximum of halves": as_numpy("max", IMAGE.astype("f2"), 0),
    "product": (lambda: syclten.matmul(IMAGE, IMAGE.T, method="tiled"), lambda: IMAGE @ IMAGE.T),
    "complex product": (
        lambda: syclten.matmul(1j * IMAGE, IMAGE.T + 1j, method="tiled"),
        lambda: 1j * IMAGE @ (IMAGE.T + 1j),
    ),
    "patches": (lambda: syclten.extract_patches(IMAGE, (4, 4), stride=4), lambda: windows(IMAGE)),
    "folded patches": (
        lambda: syclten.fold_patches(windows(IMAGE), (128, 200), stride=4),
        lambda: IMAGE[:128, :200],
    ),
    "lazy expression": (
        lambda: (lazy(IMAGE).map(lambda a: math.exp(a) - 1) / (lazy(IMAGE) + 2) ** 0.5).eval(),
        lambda: (np.exp(IMAGE) - 1) / np.sqrt(IMAGE + 2),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_family(native, case):
    ours, theirs = CASES[case]
    assert_matches(ours(), theirs())


def test_workers_give_the_callers_bits(native):
    image = random((600, 700))
    with threadpoolctl.threadpool_limits(1):
        alone = ndimage.gaussian_filter(image, 2), syclten.cumsum(image)
    with threadpoolctl.threadpool_limits(4):
        for _ in range(5):
            assert_matches(ndimage.gaussian_filter(image, 2), alone[0], tolerance=0)
            assert_matches(syclten.cumsum(image), alone[1], tolerance=0)
