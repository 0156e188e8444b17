"""Segments and measures nuclei in a synthetic 3-D stack, with any kind of array."""

import numpy as np

from syclten import ndimage

SPACING = (2.0, 1.0, 1.0)


def data(scale=1.0):
    """Bright balls with dark nucleoli, in a camera's noise."""
    rng, shape = np.random.default_rng(0), (64, int(500 * scale), int(500 * scale))
    z, y, x = np.ogrid[-6:7, -12:13, -12:13]
    squares = (2 * z) ** 2 + y**2 + x**2
    ball, stack = np.where(squares > 20, 900, 100) * (squares < 140), np.full(shape, 200, np.uint16)
    for corner in rng.integers(0, np.subtract(shape, ball.shape), (stack.size // 40_000, 3)):
        place = stack[tuple(map(slice, corner, corner + ball.shape))]
        place[...] = np.maximum(place, 200 + ball)
    return (stack + rng.integers(0, 400, shape, np.uint16),)


def pipeline(stack, ndimage=ndimage):
    """The labels of the nuclei's cores, and the mean depth and brightness of each."""
    smooth = ndimage.gaussian_filter(stack, (1, 2, 2))
    nuclei = ndimage.binary_fill_holes(ndimage.binary_opening(smooth > 800))
    depth = ndimage.distance_transform_edt(nuclei, SPACING)
    cores, count = ndimage.label(depth > 7.5)  # which parts the nuclei that touch
    index = np.arange(1, int(count) + 1)
    return cores, ndimage.mean(depth, cores, index), ndimage.mean(stack, cores, index)


def main():
    import scipy.ndimage

    ours, theirs = (pipeline(*data(0.5), library) for library in (ndimage, scipy.ndimage))
    for result, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(result, expected)
    print(f"The measurements of {len(ours[1])} nuclei agree with SciPy's")


if __name__ == "__main__":
    main()
