"""Rank filters against SciPy, or against a sort of every window."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage, signal
from syclten._ops.rank import ordinals, selection
from tests.dask_arrays import assert_computes, chunked
from tests.ndimage.reference import MODES, agree, windows
from tests.targets import DTYPES, POISON, assert_matches, random

RING = np.add.outer(*[np.arange(-4, 5) ** 2] * 2) // 5 % 3 == 1


def by_sorting(x, footprint, rank, mode="symmetric"):
    footprint = np.ones(footprint, bool) if isinstance(footprint, tuple) else footprint
    return np.sort(windows(x, footprint.shape, mode)[..., footprint])[..., rank]


@pytest.fixture
def only(monkeypatch, launches):
    """Leaves one kernel to choose from."""

    def keep(kernel):
        if kernel != "ordinals":
            monkeypatch.setattr(selection, "ordinal_candidates", lambda *arguments: ())
        for other in {"network", "histograms"} - {kernel}:
            monkeypatch.setattr(selection.Selection, f"_by_{other}", lambda *arguments: ())

    return keep


@st.composite
def calls(draw):
    shape = draw(st.lists(st.sampled_from([0, 1, 2, 5, 9, 9]), min_size=2, max_size=3))
    axes = draw(st.permutations(range(len(shape))))[: draw(st.integers(1, len(shape)))]
    taps = [draw(st.integers(1, 4)) for _ in axes]
    footprint = random(taps, seed=draw(st.integers(0, 9))) > draw(st.sampled_from([-2, 0]))
    footprint.flat[-1] = True
    origins = st.integers(-(min(taps) // 2), (min(taps) - 1) // 2)
    count = int(footprint.sum())
    return shape, {
        "rank": draw(st.integers(-count, count - 1)),
        "footprint": footprint,
        "axes": axes,
        "origin": [draw(origins) for _ in axes],
        "mode": draw(st.sampled_from(MODES)),
        "cval": draw(st.sampled_from([0, 0.5, 200])),
    }


@pytest.mark.parametrize("dtype", ["f8", "u1"])
@settings(max_examples=150)
@given(calls())
def test_any_call_agrees_with_scipy(device, dtype, call):
    shape, options = call
    x = random(shape, dtype)
    expected = scipy.ndimage.rank_filter(x, **options)
    assert_matches(ndimage.rank_filter(device.put(x), **options), expected, tolerance=0)


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["f4", "u2"])
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((70, 333), {"size": 5}),
        ((11, 40, 75), {"size": 3}),
        ((70, 111, 3), {"size": 5, "axes": (0, 1)}),
        ((5003,), {"size": 8, "origin": 2}),
    ],
    ids=str,
)
def test_networks(tuned, only, shape, options, dtype):
    only("network")
    for mode in MODES:
        agree(tuned, "median_filter", random(shape, dtype), mode=mode, cval=1, **options)


@pytest.mark.sanitize
@pytest.mark.parametrize("is_local", [True, False])
def test_ordinals(tuned, only, monkeypatch, is_local):
    only("ordinals")
    monkeypatch.setitem(ordinals.MOST_CELLS, not is_local, 0)
    x = random((70, 133))
    for mode, options in zip(
        MODES,
        [{"size": (20, 13)}, {"footprint": RING}, {"size": (1, 50)}, {"size": (9, 1)}, {"size": 4}],
        strict=True,
    ):
        agree(tuned, "percentile_filter", x, 35, mode=mode, cval=1, **options)
    agree(tuned, "median_filter", np.add.outer(np.arange(70), np.arange(133)).astype("f4"), 9)
    agree(tuned, "median_filter", x.reshape(7, 10, 133), (3, 4, 5))
    agree(tuned, "median_filter", x.ravel(), 3001)


@pytest.mark.parametrize("dtype", ["u1", "i1"])
def test_histograms(tuned, only, dtype):
    if tuned.schedule == "gpu":
        pytest.skip("only a CPU has this kernel")
    only("histograms")
    x = random((50, 500), dtype)
    x[:, 100:300] //= 20  # the result then stays in one coarse bin
    for mode, size, rank in zip(
        MODES, [9, (3, 30), (20, 1), 2, (1, 7)], [40, -2, 1, 2, 3], strict=True
    ):
        agree(tuned, "rank_filter", x, rank, size, mode=mode, cval=5)


@pytest.mark.wide
@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype.kind != "c"], ids=str)
def test_every_dtype_is_exact(native, dtype):
    x = random((9, 8), dtype)
    agree(native, "median_filter", x, 3, expected=by_sorting(x, (3, 3), 4))


@pytest.mark.parametrize("kernel", ["network", "ordinals"])
def test_nan_comes_last_and_stays_in_its_windows(tuned, only, kernel):
    only(kernel)
    x = random((70, 333))
    x[10:14, 20:24], x[30:33, :4], x[50:54, 9:13], x[60:, 90:99] = np.nan, -np.nan, np.inf, -np.inf
    assert_matches(ndimage.median_filter(tuned.put(x), 5), by_sorting(x, (5, 5), 12), 0)


def test_the_first_and_last_ranks_sort_nan_last_too(native):
    x = random((9, 8))
    x[2:5, 2:6] = np.nan
    for rank in (0, -1):
        assert_matches(ndimage.rank_filter(x, rank, 3), by_sorting(x, (3, 3), rank), 0)


def test_windows_beyond_the_input_and_holes_along_one_axis(device):
    x = random((4, 5), "f8")
    agree(device, "median_filter", x, (31, 40), expected=by_sorting(x, (31, 40), 620))
    gaps = np.array([1, 0, 0, 1, 1], bool)
    agree(device, "median_filter", x[0], footprint=gaps, expected=by_sorting(x[0], gaps, 1))


def test_four_axes_another_dtype_and_in_place(native):
    x = random((4, 5, 3, 6), "f8") * 9
    agree(native, "median_filter", x, (2, 3, 2, 3), output="i2")
    expected = scipy.ndimage.median_filter(x[0], 3)
    assert_matches(ndimage.median_filter(x[0], 3, output=x[0]), expected, 0)


def test_lazily_and_on_chunks_smaller_than_the_halo(device):
    x = random((22, 15), "f8")
    expected = scipy.ndimage.median_filter(x, footprint=RING, mode="wrap")
    result = ndimage.median_filter(chunked(x, (3, 7), device), footprint=RING, mode="wrap")
    assert_computes(result, expected, device, 0)
    result = ndimage.median_filter(syclten.lazy(device.put(x)) * 2, footprint=RING, mode="wrap")
    assert_matches((result + 1).eval(), 2 * expected + 1)


def test_the_medians_of_signal(device):
    x = random((9, 13), "f8")
    for name, arguments in [("medfilt", ()), ("medfilt2d", ([3, 5],)), ("order_filter", (RING, 4))]:
        expected = getattr(scipy.signal, name)(x, *arguments)
        assert_matches(getattr(signal, name)(device.put(x), *arguments), expected, 0)
    assert_matches(signal.medfilt(device.put(x[0]), 13), by_sorting(x[0], (13,), 6, "constant"), 0)
    with pytest.warns(UserWarning, match="kernel_size exceeds"):
        signal.medfilt(device.put(x), 11)
    with pytest.raises(ValueError, match="odd"):
        signal.medfilt(device.put(x), 4)


@pytest.mark.parametrize(
    ("name", "options", "error", "cause"),
    [
        ("median_filter", {}, RuntimeError, "size or a footprint"),
        ("median_filter", {"size": 0}, RuntimeError, "empty"),
        ("median_filter", {"size": -1}, ValueError, "negative"),
        ("median_filter", {"size": 10**6}, MemoryError, "too many"),
        ("median_filter", {"size": 3, "origin": 2}, ValueError, "origin"),
        ("median_filter", {"size": 3, "mode": ["wrap"] * 2}, RuntimeError, "one string"),
        ("median_filter", {"footprint": np.zeros((2, 2))}, RuntimeError, "of 0 elements"),
        ("rank_filter", {"size": 3, "rank": 9}, RuntimeError, "rank 9"),
        ("rank_filter", {"size": 3, "rank": 1.5}, TypeError, "rank"),
        ("percentile_filter", {"size": 3, "percentile": 101}, RuntimeError, "percentile"),
    ],
)
def test_bad_arguments_are_refused_as_in_scipy(native, name, options, error, cause):
    x, output = random((5, 6)), np.full((5, 6), POISON, "f4")
    with pytest.raises(error, match=cause):
        getattr(ndimage, name)(x, output=output, **options)
    assert (output == POISON).all()
    with pytest.raises(error):
        getattr(scipy.ndimage, name)(x, **options)
