"""A large call for each kernel and each entry of a GPU's tables."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import syclten
from syclten import lazy, ndimage, signal

LINE, IMAGE, VOLUME = (10_000_000,), (2000, 2000), (160, 160, 160)


class Sample(NamedTuple):
    call: Callable[[Any], object]
    shape: tuple[int, ...] = IMAGE
    dtype: str = "f4"


def correlating(*taps, **options):
    return lambda x: syclten.correlate(x, np.ones(taps, x.dtype), "same", **options)


def squaring(x):
    return syclten.matmul(x, x, method="tiled")


ONE_OF_EACH_FAMILY = {
    "formula": Sample(lambda x: np.sqrt(lazy(x) / x.T).eval()),
    "chained scan": Sample(syclten.cumsum, LINE),
    "sum": Sample(lambda x: syclten.sum(x, 1)),
    "product": Sample(squaring),
    "correlation": Sample(correlating(7, 7)),
    "gaussian": Sample(lambda x: ndimage.gaussian_filter(x, 2)),
    "maximum": Sample(lambda x: ndimage.maximum_filter1d(x, 5), dtype="u1"),
    "patches": Sample(lambda x: syclten.extract_patches(x, (3, 3)), (1000, 1000)),
}

OTHERS = {
    "row scan": Sample(lambda x: syclten.cumsum(x, 1)),
    "column scan": Sample(lambda x: syclten.cumsum(x, 0)),
    "short scan": Sample(lambda x: syclten.cumsum(x, 1), (100_000, 20)),
    "scan of int64": Sample(syclten.cumsum, LINE, "i8"),
    "recurrence": Sample(lambda x: syclten.linear_recurrence(x, x), LINE),
    "row recurrence": Sample(lambda x: syclten.linear_recurrence(x, x)),
    "cumprod": Sample(syclten.cumprod, LINE),
    "column cumprod": Sample(lambda x: syclten.cumprod(x, 0)),
    "column sum": Sample(lambda x: syclten.sum(x, 0)),
    "variance": Sample(lambda x: syclten.var(x, 1)),
    "argmax": Sample(lambda x: syclten.argmax(x, 1)),
    "products of 64": Sample(squaring, (300, 64, 64)),
    "products of 32": Sample(squaring, (1000, 32, 32)),
    "products of 16": Sample(squaring, (4000, 16, 16)),
    "products of 4": Sample(squaring, (4000, 4, 4)),
    "complex product": Sample(squaring, dtype="c8"),
    "integer product": Sample(squaring, dtype="i4"),
    "product of bytes": Sample(squaring, dtype="u1"),
    "shortest paths": Sample(
        lambda x: syclten.contract(x, x, [(1, 0)], add="minimum", multiply="add")
    ),
    "line": Sample(correlating(31), LINE),
    "long line": Sample(correlating(2000), LINE),
    "wide window": Sample(correlating(41, 41)),
    "narrow image": Sample(correlating(7, 7), (40_000, 64)),
    "complex image": Sample(correlating(7, 7), dtype="c8"),
    "volume": Sample(correlating(3, 3, 3), VOLUME),
    "deep volume": Sample(correlating(7, 7, 7), VOLUME),
    "small image": Sample(correlating(3, 3), (20, 20)),
    "wide gaussian": Sample(lambda x: ndimage.gaussian_filter(x, 4)),
    "widest gaussian": Sample(lambda x: ndimage.gaussian_filter(x, 10)),
    "gaussian of a line": Sample(lambda x: ndimage.gaussian_filter(x, 2), LINE),
    "gaussian of a volume": Sample(lambda x: ndimage.gaussian_filter(x, 2), VOLUME),
    "gaussian of colours": Sample(lambda x: ndimage.gaussian_filter(x, (2, 2, 0)), (*IMAGE, 3)),
    "gaussian along pixels": Sample(lambda x: ndimage.gaussian_filter1d(x, 9, 1), (*IMAGE, 3)),
    "gaussian derivative": Sample(lambda x: ndimage.gaussian_filter(x, 2, (0, 1))),
    "second derivative": Sample(lambda x: ndimage.gaussian_laplace(x, 2)),
    "mean": Sample(lambda x: ndimage.uniform_filter(x, 5)),
    "wide mean": Sample(lambda x: ndimage.uniform_filter(x, 15)),
    "widest mean": Sample(lambda x: ndimage.uniform_filter(x, 501)),
    "wide dilation": Sample(lambda x: ndimage.maximum_filter(x, 41)),
    "dilation by lines": Sample(lambda x: ndimage.maximum_filter(x, footprint=np.tri(21))),
    "gaussian of bytes": Sample(lambda x: ndimage.gaussian_filter(x, 2), dtype="u1"),
    "mean of bytes": Sample(lambda x: ndimage.uniform_filter(x, 5), dtype="u1"),
    "dilation": Sample(lambda x: ndimage.maximum_filter(x, 5)),
    "dilation of bytes": Sample(lambda x: ndimage.maximum_filter(x, 5), dtype="u1"),
    "dilation of int16": Sample(lambda x: ndimage.maximum_filter1d(x, 5), dtype="i2"),
    "median": Sample(lambda x: ndimage.median_filter(x, 3)),
    "median of 25": Sample(lambda x: ndimage.median_filter(x, 5), dtype="u2"),
    "wide median": Sample(lambda x: ndimage.median_filter(x, 21)),
    "widest median": Sample(lambda x: ndimage.median_filter(x, 201)),
    "binary opening": Sample(ndimage.binary_opening, dtype="?"),
    "heights": Sample(lambda x: ndimage.grey_erosion(x, structure=np.ones((3, 3)))),
    "long stride": Sample(correlating(63, stride=8), LINE),
    "sum of bytes": Sample(syclten.sum, dtype="u1"),
    "warp": Sample(lambda x: ndimage.rotate(x, 20, order=1)),
    "cubic zoom": Sample(lambda x: ndimage.zoom(x, 1.5)),
    "label": Sample(ndimage.label, dtype="?"),
    "holes": Sample(ndimage.binary_fill_holes, dtype="?"),
    "distance": Sample(ndimage.distance_transform_edt, VOLUME, "?"),
    "means by label": Sample(lambda x: ndimage.mean(x, x, [1, 2]), dtype="i4"),
    "sections": Sample(
        lambda x: signal.sosfilt(np.ones((2, 6), "f4") / [1, 1, 1, 1, 2, 4], x), LINE
    ),
    "polynomial": Sample(lambda x: signal.lfilter([1.0], [1, 0.5], x, 0)),
    "change of rate": Sample(lambda x: signal.resample_poly(x, 3, 2), LINE),
    "stencil": Sample(lambda x: syclten.stencil(lambda u, k: u[-1, 0] - k * u[0, 1], x, 0.5)),
    "generic filter": Sample(lambda x: ndimage.generic_filter(x, np.std, 3)),
    "layer": Sample(lambda x: syclten.conv(x, np.ones((64, 16, 3, 3), "f4")), (8, 16, 99, 99)),
    "depthwise layer": Sample(
        lambda x: syclten.conv(x, np.ones((16, 1, 3, 3), "f4"), groups=16, channel_axis=-1),
        (8, 99, 99, 16),
    ),
    "sobel": Sample(ndimage.sobel),
    "laplace": Sample(ndimage.laplace),
    "fold": Sample(lambda x: syclten.fold_patches(x, (404, 404), stride=4), (10_000, 8, 8)),
    "fourier": Sample(correlating(41, 41, method="fft"), (500, 500)),
    "fourier, measured": Sample(correlating(101, 101, method="auto"), (2000, 2000)),
}

FLOAT64 = {
    "scan of float64": Sample(syclten.cumsum, LINE, "f8"),
    "variance of float64": Sample(lambda x: syclten.var(x, 1), dtype="f8"),
    "product of float64": Sample(squaring, dtype="f8"),
    "correlation of float64": Sample(correlating(7, 7), dtype="f8"),
    "wide mean of float64": Sample(lambda x: ndimage.uniform_filter(x, 501), dtype="f8"),
    "gaussian of float64": Sample(lambda x: ndimage.gaussian_filter(x, 2), dtype="f8"),
}

SAMPLES = ONE_OF_EACH_FAMILY | OTHERS | FLOAT64
