"""Each family of kernels once, to try another Python, or a processor under an emulator."""

import math
from functools import partial

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import threadpoolctl

import syclten
from syclten import lazy, ndimage, signal
from tests.targets import assert_matches, random

IMAGE, VOLUME, SIGNAL = random((131, 203)), random((21, 23, 70)), random(300_007)
BYTES, WEIGHTS = random((131, 203), "u1"), random((5, 5), seed=1)
SECTIONS = scipy.signal.butter(4, 0.1, output="sos")


def windows(x):
    return np.lib.stride_tricks.sliding_window_view(x, (4, 4))[::4, ::4].reshape(-1, 4, 4)


def like(ours, theirs, name, x, *arguments):
    return x, *(lambda x, m=module: getattr(m, name)(x, *arguments) for module in (ours, theirs))


as_scipy, as_numpy = partial(like, ndimage, scipy.ndimage), partial(like, syclten, np)

# An input, our function of it, and the reference's.
CASES = {
    "convolution of a signal": as_numpy("convolve", SIGNAL, WEIGHTS.ravel()),
    "correlation of an image": as_scipy("correlate", IMAGE, WEIGHTS),
    "convolution by FFT": (
        IMAGE,
        lambda x: syclten.convolve(x, WEIGHTS, method="fft"),
        lambda x: scipy.signal.convolve(x, WEIGHTS, method="direct"),
    ),
    "Gaussian of an image": as_scipy("gaussian_filter", IMAGE, 2),
    "Gaussian of a volume": as_scipy("gaussian_filter", VOLUME, 1),
    "Gaussian of bytes": as_scipy("gaussian_filter", BYTES, 2),
    "box": as_scipy("uniform_filter", IMAGE, 31),
    "maximum of bytes": as_scipy("maximum_filter", BYTES, 7),
    "median by a network": as_scipy("median_filter", BYTES, 3),
    "median by ordinals": as_scipy("median_filter", IMAGE, 19),
    "binary opening": as_scipy("binary_opening", IMAGE > 0),
    "rotation": as_scipy("rotate", IMAGE, 20),
    "filled holes": as_scipy("binary_fill_holes", IMAGE > 0),
    "means by label": as_scipy("mean", IMAGE, BYTES // 64, [1, 2, 3]),
    "distances": as_scipy("distance_transform_edt", BYTES > 9),
    "recursive filter": (
        SIGNAL,
        partial(signal.sosfilt, SECTIONS),
        partial(scipy.signal.sosfilt, SECTIONS),
    ),
    "change of rate": like(signal, scipy.signal, "resample_poly", SIGNAL, 3, 2),
    "scan of a line": as_numpy("cumsum", random(300_007, "i8")),
    "scan of columns": as_numpy("cumsum", IMAGE, 0),
    "scan by a lambda": (
        IMAGE,
        lambda x: syclten.scan(x, lambda a, b: a if a > b else b, identity=-np.inf, axis=1),
        lambda x: np.maximum.accumulate(x, 1),
    ),
    "sum": as_numpy("sum", SIGNAL),
    "maximum of halves": as_numpy("max", IMAGE.astype("f2"), 0),
    "position": as_numpy("argmax", IMAGE, 1),
    "variance": as_numpy("var", IMAGE, 0),
    "product": (IMAGE, lambda x: syclten.matmul(x, x.T, method="tiled"), lambda x: x @ x.T),
    "complex product": (
        random(IMAGE.shape, "c8"),
        lambda x: syclten.matmul(x, x.T, method="tiled"),
        lambda x: x @ x.T,
    ),
    "stencil": (
        IMAGE,
        lambda x: syclten.stencil(lambda u, gain: gain * u[1] if u[0] > 0 else u[0], x, 0.5),
        lambda x: np.where(x > 0, 0.5 * np.pad(x[:, 1:], ((0, 0), (0, 1))), x),
    ),
    "layer": (
        VOLUME,
        lambda x: syclten.conv(x[None], VOLUME[None, :, :3, :3])[0],
        lambda x: scipy.signal.correlate(x, VOLUME[:, :3, :3], "valid", "direct"),
    ),
    "patches": (IMAGE, lambda x: syclten.extract_patches(x, (4, 4), stride=4), windows),
    "folded patches": (
        windows(IMAGE),
        lambda x: syclten.fold_patches(x, (128, 200), stride=4),
        lambda x: IMAGE[:128, :200],
    ),
    "lazy expression": (
        IMAGE,
        lambda x: (lazy(x).map(lambda a: math.exp(a) - 1) / (lazy(x) + 2) ** 0.5).eval(),
        lambda x: (np.exp(x) - 1) / np.sqrt(x + 2),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_family(device, case):
    x, ours, theirs = CASES[case]
    assert_matches(ours(device.put(x)), theirs(x))


def test_workers_give_the_callers_bits(native):
    image = random((600, 700))
    with threadpoolctl.threadpool_limits(1):
        alone = ndimage.gaussian_filter(image, 2), syclten.cumsum(image)
    with threadpoolctl.threadpool_limits(4):
        for _ in range(5):
            assert_matches(ndimage.gaussian_filter(image, 2), alone[0], tolerance=0)
            assert_matches(syclten.cumsum(image), alone[1], tolerance=0)
