"""Wide means, minima and maxima, whose neighbouring windows share their totals."""

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest
import scipy.ndimage

from syclten import ndimage
from syclten._arrays.placement import place
from syclten._core.views import View, dense_strides
from syclten._ops.window.cascades import plan_cascades
from syclten._scipy.filter_arithmetic import Data
from syclten._scipy.filter_passes import settle
from syclten._scipy.neighbourhoods import box_line
from tests.dask_arrays import chunked
from tests.ndimage.reference import MODES, agree, windows
from tests.targets import assert_matches, random, to_host
from tests.window.test_pairs import LARGEST, assert_mirrors, filtered

PAD_MODES = dict(zip(MODES, ["symmetric", "constant", "edge", "reflect", "wrap"], strict=True))
SHAPES = [
    ((70, 333), (45, 52)),
    ((70, 333), (45, 1)),
    ((37, 1333), (1, 52)),
    ((50, 333, 3), (40, 61, 1)),
    ((30_000,), 301),
]
WIDER_THAN_A_TILE = [((30_000,), 9001), ((700, 70), (5000, 1)), ((19, 700), (1, 5000))]


@pytest.mark.sanitize
@pytest.mark.parametrize(("shape", "size"), SHAPES + WIDER_THAN_A_TILE, ids=str)
def test_means_at_every_edge(tuned, no_rivals, shape, size):
    for mode in MODES:
        agree(tuned, "uniform_filter", random(shape), size, mode=mode, cval=0.3)


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["u1", "f4", "i4"])
def test_extremes_at_every_edge(tuned, no_rivals, dtype):
    for shape, size in SHAPES + WIDER_THAN_A_TILE[:1]:
        x = np.sort(random(shape, dtype), axis=0)[::-1]  # so that a wide window's result varies
        x = np.where(random(shape) < 1.99, x, random(shape, dtype, seed=1))
        for mode in MODES:
            agree(tuned, "maximum_filter", x, size, mode=mode, cval=1)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f2", "f8", "c8", "c16"])
def test_means_of_other_dtypes(tuned, no_rivals, dtype):
    for shape, size in SHAPES[:1] + WIDER_THAN_A_TILE[:1]:
        x = random(shape, dtype)
        expected = scipy.ndimage.uniform_filter(x.astype("f4" if dtype == "f2" else dtype), size)
        agree(tuned, "uniform_filter", x, size, expected=expected.astype(dtype))


@hypothesis.given(
    shape=st.tuples(st.integers(1, 90), st.integers(1, 300)),
    size=st.tuples(st.integers(31, 700), st.integers(31, 6000)),
    lean=st.floats(-1, 1),
    mode=st.sampled_from(MODES),
)
def test_any_box(tuned, no_rivals, shape, size, lean, mode):
    origin = [int(lean * ((n - 1) // 2)) for n in size]
    agree(tuned, "uniform_filter", random(shape), size, mode=mode, origin=origin, cval=-2)


@pytest.mark.wide
@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_both_axes_of_an_image(device, dtype):
    x = (250 * abs(random((700, 900))) ** 0.05).astype(dtype)
    agree(device, "minimum_filter", x, (601, 450), output="f8")
    agree(device, "uniform_filter", x, (61, 45), layout="F")
    result = ndimage.minimum_filter(chunked(x, 400, device), 301).compute()
    assert_matches(result, scipy.ndimage.minimum_filter(x, 301), 0)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["uniform_filter", "maximum_filter"])
def test_a_nan_or_an_infinity_reaches_only_its_own_windows(device, name, dtype):
    x = random(30_000, dtype)
    x[12_345], x[22_000] = np.nan, np.inf
    for reach in (150, 4500):
        result = filtered(device, name, x, 2 * reach + 1)
        for test, at in [(np.isnan, 12_345), (np.isposinf, 22_000)]:
            np.testing.assert_array_equal(
                np.flatnonzero(test(result)), np.r_[-reach : reach + 1] + at
            )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_wide_means_are_mirrored_flat_and_do_not_overflow(device, dtype):
    assert_mirrors(device, "uniform_filter", random((70, 333), dtype), (45, 51))
    assert_mirrors(device, "uniform_filter", random(30_000, dtype), 9001)
    for value in (0.1, -LARGEST, np.finfo(dtype).max):
        for shape, size in [((70, 333), (45, 51)), (30_000, 9001), (3000, 10**8)]:
            x = np.full(shape, value, dtype)
            np.testing.assert_array_equal(filtered(device, "uniform_filter", x, size), x)


def test_a_peak_leaves_no_trace_beyond_its_windows(device):
    x = random((70, 333))
    x[30, 100] = 1e30
    expected = windows(x.astype("f8"), (21, 41)).mean(axis=(2, 3))
    np.testing.assert_allclose(filtered(device, "uniform_filter", x, (21, 41)), expected, 3e-7)


@pytest.mark.parametrize("mode", MODES)
def test_a_window_far_wider_than_the_image(device, mode):
    x, size, options = random((9, 11)), 10**9 + 1, {"mode": mode, "cval": -0.9}
    padding = {"constant_values": -0.9} if mode == "constant" else {}
    for lean in (-1, 0, 1):  # the window lies after its element, around it, or before it
        origin = lean * (size // 2)
        expected = scipy.ndimage.minimum_filter1d(x, 101, origin=lean * 50, **options)
        agree(device, "minimum_filter1d", x, size, origin=origin, expected=expected, **options)
        # 220 is a whole number of every boundary's periods.
        around = np.pad(x.astype("f8"), [(0, 0), (220, 220)], PAD_MODES[mode], **padding)
        share = (1 + lean) / 2
        limit = share * around[:, :220].mean(1) + (1 - share) * around[:, -220:].mean(1)
        result = to_host(ndimage.uniform_filter1d(device.put(x), size, origin=origin, **options))
        assert_matches(result, np.broadcast_to(limit[:, None], x.shape).astype("f4"))


@hypothesis.given(
    shape=st.lists(st.sampled_from([1, 2, 3, 15, 17, 100, 3000]), min_size=1, max_size=3),
    size=st.sampled_from([4098, 70_000, 2**30]),
    dtype=st.sampled_from(["u1", "i4", "f2", "f4", "f8", "c8", "c16"]),
    order=st.sampled_from("CF"),
)
@hypothesis.settings(max_examples=150)
def test_a_box_with_no_rival_always_has_a_plan(tuned, shape, size, dtype, order):
    hardware, dtype = place({"x": tuned.put([0])}).engine.hardware, np.dtype(dtype)
    axes = tuple(range(len(shape)))[:: 1 if order == "C" else -1]
    views = [View(slot, dtype, tuple(shape), dense_strides(shape, axes)) for slot in (0, 1)]
    for axis in axes:
        mean = box_line("mean", len(shape), size, axis, "reflect", 0)
        passes, _ = settle(mean, Data(len(shape), dtype, dtype, False), 0)
        assert plan_cascades(hardware, views[:1], views[1], passes).launches
