"""Interpolation against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage
from syclten._ops.resample.operation import Resampling
from tests.dask_arrays import assert_computes, chunked
from tests.ndimage.reference import agree
from tests.targets import POISON, assert_matches, random, to_host

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]
TURN = np.array([[0.83, 0.31], [-0.29, 0.91]])


@pytest.mark.parametrize(
    "spline", [0, 1, 3, *(pytest.param(n, marks=pytest.mark.wide) for n in (2, 4, 5))]
)
def test_every_mode_far_past_short_axes(native, spline):
    places = [np.arange(-90, 90, 0.25)]  # with every tie
    for mode in MODES:
        for length, prefilter in [(1, True), (2, True), (3, False), (40, True)]:
            prefilter &= mode != "reflect" or length != 2  # where SciPy's recursion starts wrongly
            options = {"order": spline, "mode": mode, "cval": 2.5, "prefilter": prefilter}
            x = random(length, "f8")
            expected = scipy.ndimage.map_coordinates(x, places, **options)
            assert_matches(ndimage.map_coordinates(x, places, **options), expected, 1e-12)


@st.composite
def calls(draw):
    shape = draw(st.lists(st.sampled_from([1, 17, 21]), min_size=2, max_size=2))
    numbers = st.sampled_from([1, 1, 0.3, 2.5, 0.7])
    pair = draw(numbers), draw(numbers)
    name, arguments = draw(
        st.sampled_from(
            [
                ("shift", [(pair[0] - 1, -3 * pair[1])]),
                ("zoom", [(pair[0] + 0.3, pair[1])]),
                ("rotate", [100 * pair[0], (1, 0), pair[1] == 1]),
                ("affine_transform", [(pair[0], -pair[1]), (-2, 9.5)]),
                ("affine_transform", [np.diag(pair), 0.2]),
                ("affine_transform", [TURN * pair, (-2, 9.5), (19, 9)]),
            ]
        )
    )
    return name, shape, arguments, {"mode": draw(st.sampled_from(MODES)), "cval": 2.5}


@pytest.mark.parametrize("spline", [1, 3])
@settings(max_examples=100)
@given(calls())
def test_any_call_agrees_with_scipy(native, spline, call):
    name, shape, arguments, options = call
    x = random(shape, "f8")
    expected = getattr(scipy.ndimage, name)(x, *arguments, order=spline, **options)
    result = getattr(ndimage, name)(x, *arguments, order=spline, **options)
    assert_matches(result, expected, 1e-11)


@pytest.mark.sanitize
@pytest.mark.parametrize(("dtype", "spline"), [("f4", 1), ("f4", 3), ("u2", 0)], ids=str)
def test_a_warp_with_inner_and_outer_tiles(tuned, dtype, spline):
    x = random((201, 333), dtype)
    for mode in ("constant", "reflect", "nearest"):
        agree(tuned, "affine_transform", x, TURN, (-90, 60), order=spline, mode=mode, cval=7)


@pytest.mark.sanitize
def test_a_zoom_along_every_axis(tuned):
    x = random((9, 30, 75))
    agree(tuned, "zoom", x, (2.5, 0.7, 1.3), order=1, mode="reflect", grid_mode=True)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("mode", "spline"), [("nearest", 3), ("grid-constant", 3), ("grid-wrap", 5), ("mirror", 2)]
)
def test_a_float32_spline_is_right_to_its_last_place(tuned, mode, spline):
    x = random((5, 110, 131), "i2")
    options = {"output": "f4", "order": spline, "mode": mode, "cval": 7}
    expected = scipy.ndimage.zoom(x, (2.5, 0.7, 1.3), **options)
    result = to_host(ndimage.zoom(tuned.put(x), (2.5, 0.7, 1.3), **options))
    assert_matches(result, expected)
    assert abs(result - expected).max() <= np.spacing(abs(expected).max())


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", [(150, 301), (5003,), (40, 50, 3)], ids=str)
def test_the_prefilter(tuned, shape):
    x = random(shape, "f8")
    for order, mode in [(2, "mirror"), (3, "grid-wrap"), (4, "constant"), (5, "grid-wrap")]:
        expected = scipy.ndimage.spline_filter(x, order, mode=mode)
        assert_matches(ndimage.spline_filter(tuned.put(x), order, mode=mode), expected)


@pytest.mark.parametrize(
    ("shape", "axes"), [((150, 201, 3), (0, 1)), ((30, 20, 37), (0, 1))], ids=str
)
def test_planes_are_turned_together(tuned, shape, axes):
    agree(tuned, "rotate", random(shape), 33, axes, order=1)


def test_coordinates_on_a_device_that_are_not_finite(device):
    x = random((9, 8), "f8")
    places = np.array([[1.5, np.nan, np.inf, -1e300, 1e18, 2], [2.25, 1, 1, 1, 1, -np.inf]])
    for mode in MODES:
        result = ndimage.map_coordinates(
            device.put(x), device.put(places), order=1, mode=mode, cval=1
        )
        expected = scipy.ndimage.map_coordinates(x, places[:, :1], order=1)
        assert_matches(result[:2], [*expected, 1])
        assert bool(((result >= x.min()) & (result <= x.max())).all())


def test_integers_are_rounded_and_clipped(native):
    x = np.kron(random((5, 6), "?"), np.full((4, 4), 255)).astype("u1")
    agree(native, "shift", x, (0.3, -1.4), cval=-5)
    agree(native, "shift", x.astype("i2") - 99, (0.5, 0), order=1, output="i1", cval=-2.5)


def test_complex_data_and_four_axes(native):
    agree(native, "shift", random((17, 20), "c16"), 0.4, cval=1j, mode="grid-constant")
    matrix = np.eye(4) + 0.1 * random((4, 4), "f8")
    agree(native, "affine_transform", random((4, 5, 3, 6), "f8"), matrix, order=1, mode="mirror")


def test_what_is_exact(device):
    labels, x = random((9, 13), "i8"), random((9, 13))
    assert_matches(
        ndimage.zoom(device.put(labels), 3, order=0, mode="nearest", grid_mode=True),
        labels.repeat(3, 0).repeat(3, 1),
    )
    assert_matches(ndimage.rotate(device.put(x), 90), np.rot90(x), tolerance=0)


def test_float32_keeps_its_coordinates_and_its_plateaus(native):
    x = random(100_003)
    agree(native, "shift", x, 0.123, order=1)
    white = np.full((40, 50), 0.7, "f4")
    assert (ndimage.affine_transform(white, TURN, order=1, mode="nearest") == white).all()


def test_peers_faults(native):
    agree(native, "shift", random((9, 11), "f8"), (0.125, -0.25), order=1, cval=7)
    assert ndimage.zoom(np.ones((30, 59)), (15 / 30, 22 / 59), order=1).min() == 1
    plane = [[0.31, 0.12], [0.83, -0.11], [0.07, 0.93]]
    agree(
        native,
        "affine_transform",
        random((10, 14, 15), "f8"),
        plane,
        (1.2, 2.3, 0.6),
        (9, 10),
        order=1,
    )
    knots = np.array([[5, 1], [1, 5]]) / 6
    assert_matches(ndimage.spline_filter([1.0, 3], mode="reflect"), np.linalg.solve(knots, [1, 3]))


def test_lazily_and_chunk_by_chunk(device):
    x = random((90, 70), "f8")
    for name, argument, mode in [
        ("rotate", 33, "nearest"),
        ("zoom", (1.7, 0.6), "grid-wrap"),
        ("shift", 40.5, "constant"),
    ]:
        expected = getattr(scipy.ndimage, name)(x, argument, mode=mode)
        result = getattr(ndimage, name)(chunked(x, (41, 33), device), argument, mode=mode)
        assert_computes(result, expected, device, 1e-12)
    result = ndimage.shift(syclten.lazy(device.put(x)) * 2, 0.5, order=1)
    assert_matches(result.eval(), scipy.ndimage.shift(2 * x, 0.5, order=1))


@pytest.mark.parametrize("mode", MODES)
def test_a_chunk_reads_only_its_box(native, monkeypatch, mode):
    x, sizes, plan = random((90, 70), "f8"), [], Resampling.plan

    def noting(self, hardware, inputs, outputs):
        sizes.append(inputs[0].size)
        return plan(self, hardware, inputs, outputs)

    monkeypatch.setattr(Resampling, "plan", noting)
    options = {"offset": (-30, 100), "order": 1, "mode": mode}
    result = ndimage.affine_transform(chunked(x, 10), TURN, **options)
    assert_computes(result, scipy.ndimage.affine_transform(x, TURN, **options))
    assert np.median(sizes) < x.size / 5
    places = 80 * random((2, 9, 7), "f8")
    result = ndimage.map_coordinates(chunked(x, 50), chunked(places, (1, 4, 4)), order=1, mode=mode)
    assert_computes(result, scipy.ndimage.map_coordinates(x, places, order=1, mode=mode))


@pytest.mark.parametrize(
    ("name", "options", "error", "cause"),
    [
        ("shift", {"shift": 1, "order": 6}, RuntimeError, "order"),
        ("shift", {"shift": (1, 2, 3)}, RuntimeError, "shift"),
        ("shift", {"shift": 1, "mode": "edge"}, RuntimeError, "mode"),
        ("zoom", {"zoom": 2}, RuntimeError, "output has shape"),
        ("zoom", {"zoom": np.nan}, ValueError, "finite"),
        ("rotate", {"angle": 5, "axes": (0, 2)}, ValueError, "axes"),
        ("affine_transform", {"matrix": np.ones((3, 3))}, ValueError, "homogeneous"),
        ("affine_transform", {"matrix": np.ones((1, 2))}, RuntimeError, "matrix"),
        ("map_coordinates", {"coordinates": np.ones((3, 5, 6))}, RuntimeError, "3 rows"),
    ],
)
def test_bad_arguments_are_refused_as_in_scipy(native, name, options, error, cause):
    x, output = random((5, 6)), np.full((5, 6), POISON, "f4")
    with pytest.raises(error, match=cause):
        getattr(ndimage, name)(x, output=output, **options)
    assert (output == POISON).all()
    with pytest.raises(error):
        getattr(scipy.ndimage, name)(x, output=output, **options)


@pytest.mark.parametrize("factor", [1e7, 1e300])
def test_an_absurd_zoom_is_refused_at_once(native, factor):
    with pytest.raises(MemoryError):
        ndimage.zoom(np.ones((5, 6)), factor)
    with pytest.raises(MemoryError):
        ndimage.zoom(chunked(np.ones((5, 6)), 3), factor)


def test_empty_chunks_give_the_fill(native):
    result = ndimage.affine_transform(chunked(np.ones((0, 4)), -1), [2, 2], 0, (3, 3), cval=7)
    assert_computes(result, np.full((3, 3), 7.0))
