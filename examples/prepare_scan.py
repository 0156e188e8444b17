"""Resamples and normalises a scan with its labels, with any kind of array.

The slice is a real MRI of a head, from Matplotlib. The stack and its labels are synthetic.
"""

import numpy as np

from syclten import ndimage

ZOOM = (3.0, 1.25, 1.25)  # from slices of 3 mm, and pixels of 1.25 mm, to 1 mm


def data(scale=1.0):
    from matplotlib.cbook import get_sample_data

    with get_sample_data("s1045.ima.gz") as file:
        head = np.frombuffer(file.read(), ">u2").reshape(256, 256)
    gains = np.sin(np.linspace(0.5, 2.6, int(60 * scale**2)))[:, None, None]
    scan = (gains * head).astype(np.int16)
    return scan, np.digitize(scan, [20, 90, 150]).astype(np.uint8)


def pipeline(scan, labels, ndimage=ndimage):
    """Both in cubes of 1 mm, and the scan in deviations from the mean of what is labelled."""
    scan = ndimage.zoom(scan, ZOOM, np.float32, order=3, mode="nearest")
    labels = ndimage.zoom(labels, ZOOM, order=0, mode="nearest")
    mean, spread = ndimage.mean(scan, labels), ndimage.standard_deviation(scan, labels)
    return (scan - mean) / spread, labels


def main():
    import scipy.ndimage

    ours, theirs = (pipeline(*data(0.4), library) for library in (ndimage, scipy.ndimage))
    for result, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-4)
    print(f"The scan and its labels, of shape {ours[0].shape}, agree with SciPy's")


if __name__ == "__main__":
    main()
