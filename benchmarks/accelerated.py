"""python -m benchmarks.accelerated: what `accelerate` does to scikit-image, and at its worst."""

import re
import time
from functools import partial

import numpy as np
import scipy.ndimage
import scipy.signal
import skimage

import syclten
from syclten._accelerate import rules

SECTIONS, TAPS = scipy.signal.butter(2, 0.1, output="sos"), scipy.signal.butter(2, 0.1)


def jobs():
    from skimage import feature, filters, measure, morphology, restoration, transform

    image = transform.rescale(skimage.data.camera(), 3)
    counts, mask = (255 * image).astype("u1"), image > 0.5
    return {
        "filters.gaussian": partial(filters.gaussian, image, 3),
        "filters.sobel": partial(filters.sobel, image),
        "filters.median": partial(filters.median, counts, morphology.disk(3)),
        "filters.unsharp_mask": partial(filters.unsharp_mask, image, 5),
        "filters.threshold_local": partial(filters.threshold_local, image, 35),
        "feature.canny": partial(feature.canny, image, 2),
        "feature.corner_harris": partial(feature.corner_harris, image),
        "feature.peak_local_max": partial(feature.peak_local_max, image, 20, threshold_rel=0.9),
        "morphology.white_tophat": partial(morphology.white_tophat, counts, morphology.disk(7)),
        "measure.label": partial(measure.label, mask),
        "transform.resize": partial(transform.resize, image, (1000, 1000), order=3),
        "restoration.richardson_lucy": partial(
            restoration.richardson_lucy, image, np.ones((5, 5)) / 25, 5
        ),
    }


def cheapest_calls(module, name):
    """On the fewest elements that are served, where SciPy has least to do."""
    side = int(np.ceil(np.sqrt(rules.FEWEST_OF.get(name, rules.FEWEST))))
    x = np.random.default_rng(0).random((side, side))
    mask, labels = (
        scipy.ndimage.uniform_filter(x, 5) > 0.5,
        (np.indices(x.shape)[0] // 8).astype("i4"),
    )
    if (
        name.startswith(("generic", "vectorized"))
        or name.endswith(("_bf", "position"))
        or name == "extrema"
    ):
        return None
    for pattern, arguments in [
        ("binary|label$|distance", [mask]),
        ("find_objects|value_indices", [labels]),
        ("rank_filter|percentile", [x, 1, 3]),
        ("order_filter", [x, np.ones((3, 3)), 2]),
        ("histogram", [x, 0, 1, 10, labels, np.arange(9)]),
        ("^(sum|mean|var|stand|center)|^m.*(mum|dian)$", [x, labels, np.arange(9)]),
        ("(convolve|correlate)1d", [x, np.ones(3)]),
        ("convolve|correlate", [x, np.ones((3, 3))]),
        ("affine", [x, [[1, 0.1], [0.1, 1]]]),
        ("map_coord", [x, side * np.stack([x, x.T])[:, : side // 2 + 1]]),
        ("sosfilt", [SECTIONS, x]),
        ("lfilter|filtfilt", [*TAPS, x]),
        ("upfirdn", [np.ones(3), x, 2, 3]),
        ("resample_poly|savgol", [x, 3, 2]),
        ("gaussian|zoom|shift|rotate|fourier", [x, 0.7]),
        ("sobel|prewitt|^laplace|hilbert", [x]),
        ("", [x, 3]),
    ]:
        if re.search(pattern, name.replace("sum_labels", "sum")):
            return lambda given=arguments: getattr(module, name)(*given)


def seconds(run, repeats):
    run()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return np.median(times)


def both(run, repeats):
    theirs = seconds(run, repeats)
    with syclten.accelerate():
        return seconds(run, repeats), theirs


def main():
    print("| scikit-image, 1536×1536 | Accelerated, ms | Plain, ms | Speed-up |\n|---|---|---|---|")
    for name, run in jobs().items():
        expected = run()
        with syclten.accelerate():
            assert np.isclose(run(), expected).mean() > 0.9999, name
        ours, theirs = both(run, 3)
        print(
            f"| {name} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {theirs / ours:.1f}× |", flush=True
        )

    ratios = {}
    for module, own in [(scipy.ndimage, syclten.ndimage), (scipy.signal, syclten.signal)]:
        for name in sorted(set(own.__all__) - rules.LEFT_ALONE):
            if run := cheapest_calls(module, name):
                ours, theirs = both(run, 9)
                ratios[f"{module.__name__}.{name}"] = ours / theirs
    worst = sorted(ratios, key=ratios.get, reverse=True)[:12]
    print(
        "\nAt the threshold, time over SciPy's:",
        *(f"{x} {ratios[x]:.2f}" for x in worst),
        sep="\n  ",
    )
    ours, theirs = both(lambda x=np.ones((4, 4)): scipy.ndimage.correlate1d(x, [1.0]), 20_000)  # noqa: B008
    print(f"A tiny call takes {1e6 * (ours - theirs):.1f} µs longer.")


if __name__ == "__main__":
    main()
