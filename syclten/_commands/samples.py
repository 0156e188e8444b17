"""Everyday calls of each family of operations, whose kernels `warm` compiles."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import syclten
from syclten import ndimage, signal
from syclten._core.views import Shape

FLOATS = ("float32", "float64")
PIXELS = (*FLOATS, "uint8", "uint16")
SAMPLES = (*FLOATS, "int16")

# A small array may get another kernel than a large one.
SIGNALS = ((500,), (1_000_000,))
IMAGES = ((40, 40), (1000, 1000))
VOLUMES = ((100, 100, 100),)
PICTURES = IMAGES + VOLUMES
RECORDINGS = ((100_000,), (64, 10_000))

SECTION = [[1.0, 0, 0, 1, 0.5, 0]]


class Sample(NamedTuple):
    """`call` is given an array of each shape and dtype."""

    call: Callable[[Any], object]
    shapes: tuple[Shape, ...]
    dtypes: tuple[str, ...] = FLOATS


def _weights(x: Any, side: int) -> Any:
    return np.random.default_rng(0).random((side,) * x.ndim).astype(x.dtype)


def _along_each_axis(function: Callable[..., object]) -> Callable[[Any], object]:
    return lambda x: [function(x, axis=axis) for axis in (None, *range(x.ndim))]


def _there_and_back(x: Any) -> object:
    return syclten.fold_patches(syclten.extract_patches(x, (8, 8), stride=4), x.shape, stride=4)


FAMILIES: dict[str, list[Sample]] = {
    "convolution": [
        Sample(lambda x: syclten.convolve(x, _weights(x, 31), "same"), SIGNALS),
        Sample(lambda x: [syclten.convolve(x, _weights(x, n), "same") for n in (3, 7)], IMAGES),
        Sample(lambda x: syclten.convolve(x, _weights(x, 3), "same"), VOLUMES),
        Sample(lambda x: signal.fftconvolve(x, _weights(x, 31), "same"), SIGNALS + IMAGES),
    ],
    "filters": [
        Sample(lambda x: [ndimage.gaussian_filter(x, s) for s in (1, 4)], PICTURES, PIXELS),
        Sample(lambda x: [ndimage.uniform_filter(x, n) for n in (3, 15, 51)], PICTURES, PIXELS),
        Sample(lambda x: ndimage.correlate(x, _weights(x, 3)), IMAGES),
        Sample(lambda x: [ndimage.sobel(x, 0), ndimage.sobel(x, 1), ndimage.laplace(x)], IMAGES),
    ],
    "morphology": [
        Sample(lambda x: [ndimage.maximum_filter(x, n) for n in (3, 15, 51)], PICTURES, PIXELS),
        Sample(lambda x: [ndimage.minimum_filter(x, n) for n in (3, 15, 51)], PICTURES, PIXELS),
        Sample(
            lambda x: [ndimage.binary_opening(x), ndimage.binary_fill_holes(x)], PICTURES, ("bool",)
        ),
    ],
    "ranks": [Sample(lambda x: [ndimage.median_filter(x, n) for n in (3, 5, 21)], IMAGES, PIXELS)],
    "resampling": [
        Sample(lambda x: [ndimage.zoom(x, 1.5, order=n) for n in (0, 1, 3)], PICTURES, PIXELS),
        Sample(lambda x: [ndimage.rotate(x, 20, order=n) for n in (1, 3)], IMAGES, PIXELS),
    ],
    "regions": [
        Sample(lambda x: ndimage.find_objects(ndimage.label(x)[0], 1), PICTURES, ("bool",)),
        Sample(ndimage.distance_transform_edt, PICTURES, ("bool",)),
        Sample(lambda x: ndimage.mean(x, ndimage.label(x)[0], [1]), IMAGES, PIXELS),
    ],
    "recordings": [
        Sample(
            lambda x: [signal.sosfilt(SECTION, x), signal.sosfiltfilt(SECTION, x)],
            RECORDINGS,
            SAMPLES,
        ),
        Sample(lambda x: signal.filtfilt([1, 1], [1, 0.5], x), RECORDINGS),
        Sample(
            lambda x: [signal.resample_poly(x, up, 3, -1) for up in (1, 2)], RECORDINGS, SAMPLES
        ),
    ],
    "scans": [
        Sample(_along_each_axis(syclten.cumsum), SIGNALS + IMAGES, (*FLOATS, "int64")),
    ],
    "reductions": [
        Sample(_along_each_axis(reduction), SIGNALS + IMAGES)
        for reduction in (syclten.sum, syclten.mean, syclten.min, syclten.max)
    ],
    "statistics": [
        Sample(_along_each_axis(statistic), IMAGES)
        for statistic in (syclten.var, syclten.std, syclten.argmin, syclten.argmax)
    ],
    "products": [
        Sample(lambda x: [syclten.matmul(x, other) for other in (x, x.T, x[0])], IMAGES),
    ],
    "layers": [
        Sample(
            lambda x: [
                syclten.conv(x, np.ones((n, 8 // groups, 3, 3), x.dtype), padding=1, groups=groups)
                for n, groups in ((8, 8), (64, 1))
            ],
            ((2, 8, 100, 100),),
        )
    ],
    "patches": [Sample(_there_and_back, IMAGES)],
}
