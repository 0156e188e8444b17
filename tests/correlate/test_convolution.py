"""The values of `convolve` and `correlate`, on every device, schedule and layout."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from syclten._ops.window import tuning as schedules
from syclten._ops.window.specs import IN_TEAMS
from tests.correlate.reference import reference
from tests.targets import DTYPES, assert_matches, random, to_host

NAMES = ["convolve", "correlate"]
MODES = ["full", "same", "valid"]
BOUNDARIES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def check(target, name, a, v, mode=None, order="C", **options):
    modes = [mode] if mode else []
    call = partial(getattr(syclten, name), target.put(a, order), target.put(v), *modes, **options)
    target.check(call, reference(name, a, v, mode, **options), order)


@pytest.mark.parametrize(
    ("taps", "axes", "shape"),
    [((4,), (0,), (50, 55, 51)), ((4, 5), (0, 1), (50, 51, 51)), ((4, 5, 3), None, (50, 51, 49))],
)
def test_eigens_large_cases(target, order, taps, axes, shape):
    a, v = random((53, 55, 51)), random(taps, seed=1)
    assert reference("correlate", a, v, axes=axes).shape == shape
    check(target, "correlate", a, v, order=order, axes=axes)


def test_eigens_small_cases(target, order):
    a, v, w = random((3, 3)), random(2, seed=1), random((2, 2), seed=2)
    on_axis_0 = [[a[i, j] * v[0] + a[i + 1, j] * v[1] for j in range(3)] for i in range(2)]
    on_both = [
        [
            a[i, j] * w[0, 0]
            + a[i, j + 1] * w[0, 1]
            + a[i + 1, j] * w[1, 0]
            + a[i + 1, j + 1] * w[1, 1]
            for j in range(2)
        ]
        for i in range(2)
    ]
    target.check(partial(syclten.correlate, target.put(a, order), v, axes=0), on_axis_0, order)
    target.check(partial(syclten.correlate, target.put(a, order), w), on_both, order)


@pytest.mark.parametrize(
    ("mode", "expected"), [("valid", [2.5]), ("same", [1, 2.5, 4]), ("full", [0, 1, 2.5, 4, 1.5])]
)
def test_eigens_modes(target, mode, expected):
    a, v = target.put(np.float32([1, 2, 3])), np.float32([0.5, 1, 0])
    target.check(partial(syclten.correlate, a, v, mode), np.float32(expected))


def test_eigens_strides(target):
    x, v = random(13), random(3, seed=1)
    expected = [x[0] * v[0] + x[3] * v[1] + x[6] * v[2], x[6] * v[0] + x[9] * v[1] + x[12] * v[2]]
    target.check(partial(syclten.correlate, target.put(x)[::3], v, stride=2), expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", MODES)
def test_one_dimension_is_numpys(target, name, mode):
    for n, m in [(1, 1), (7, 4), (4, 7), (5, 8), (6, 6), (1, 9), (9, 1), (500, 33), (34, 500)]:
        a, v = random(n, "c8"), random(m, "c8", seed=1)
        call = partial(getattr(syclten, name), target.put(a), target.put(v), mode)
        target.check(call, getattr(np, name)(a, v, mode))


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("shape", "taps", "axes"),
    [
        ((40_003,), (14,), None),
        ((61, 1100), (4, 5), None),
        ((19, 30, 70), (3, 4, 2), None),
        ((33, 90, 3), (3, 4), (0, 1)),
        ((2, 1, 3), (9, 4, 11), None),
    ],
)
def test_boundaries(target, order, boundary, shape, taps, axes):
    fill_value = 2.5 if boundary == "constant" else 0
    options = {"axes": axes, "boundary": boundary, "fill_value": fill_value}
    check(target, "convolve", random(shape), random(taps, seed=1), "full", order, **options)


@pytest.mark.parametrize(
    ("shape", "taps", "axes"),
    [
        ((5, 40, 50), (3, 4), None),
        ((40, 5, 50), (3, 4), (2, 0)),
        ((40, 50, 70), (3, 4), (-2, 0)),
        ((3, 2, 30, 2, 20), (5,), 2),
        ((300, 2), (2,), 1),
        ((6, 7, 8, 20), (2, 3, 2, 4), None),
        ((4, 3, 5, 3, 4, 17), (2, 2, 3, 2, 2, 3), None),
        ((3, 9, 20), (30, 41), None),
        ((9, 3, 20), (30, 41), (0, 2)),
        ((9, 60), (30, 4), None),
    ],
)
@pytest.mark.parametrize("name", NAMES)
def test_axes_ranks_and_longer_filters(target, order, name, shape, taps, axes):
    check(target, name, random(shape), random(taps, seed=1), "same", order, axes=axes)


@pytest.mark.parametrize(
    ("stride", "dilation"), [(2, 1), (1, 3), ((3, 1), (2, 5)), ((4, 6), (6, 4)), (50, 1), (1, 40)]
)
@pytest.mark.parametrize("boundary", ["constant", "reflect"])
@pytest.mark.sanitize
def test_strides_and_dilations(target, order, stride, dilation, boundary):
    a, v = random((130, 210)), random((4, 5), seed=1)
    options = {"stride": stride, "dilation": dilation, "boundary": boundary}
    check(target, "convolve", a, v, "same", order, **options)


@pytest.mark.parametrize(
    ("shape", "taps"), [((2200,), (1100,)), ((400, 40), (310, 2)), ((9, 300), (2, 150))]
)
def test_filters_past_local_memory(target, shape, taps):
    check(target, "correlate", random(shape), random(taps, seed=1), "same")


@pytest.mark.parametrize("which", range(6))
@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.sanitize
def test_every_tiling(tuned, launches, monkeypatch, which, stride):
    """The cost model may pick any of them, so each must be right on any problem that it accepts."""
    every = schedules.tilings
    monkeypatch.setattr(schedules, "tilings", lambda *key: (every(*key) * 2)[which : which + 1])
    for shape, taps, dilation in [
        ((70_001,), (19,), 1),
        ((3, 9000), (30,), 2),
        ((9000,), (7,), 3),
        ((11, 37, 290), (3, 18, 4), 1),
        ((50, 15), (5, 2), 2),
    ]:
        a, v = random(shape), random(taps, seed=1)
        check(tuned, "correlate", a, v, "same", boundary="wrap", stride=stride, dilation=dilation)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.sanitize
def test_dtypes(target, dtype):
    check(
        target,
        "correlate",
        random((29, 150), dtype),
        random((3, 6), dtype, seed=1),
        "same",
        boundary="edge",
    )


@pytest.mark.parametrize(
    ("a", "v"), [("u1", "f4"), ("i1", "u1"), ("i8", "u8"), ("?", "i2"), ("f2", "i1"), ("f8", "c8")]
)
@pytest.mark.wide
def test_promotion(target, a, v):
    check(target, "correlate", random((29, 150), a), random((3, 2), v, seed=1))


def test_every_float16_survives_and_rounds_as_numpys(target):
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    for factor in np.float16([1, 0.3, 3]):
        with np.errstate(all="ignore"):
            expected = every * factor
        assert_matches(syclten.convolve(target.put(every), [factor]), expected, tolerance=0)


def test_narrow_integers_wrap(target):
    x = np.random.default_rng(12).integers(-20000, 20000, 300, np.int16)
    call = partial(syclten.correlate, target.put(x), target.put(x[40:90]), "full")
    target.check(call, np.correlate(x, x[40:90], "full"))


def test_one_huge_sample_stays_local(target):
    x, v = random(12_000, "f8") + 2, random(11_000, "f8", seed=1) + 2
    x[-1] = 1e22
    result = to_host(syclten.convolve(target.put(x), target.put(v)))
    np.testing.assert_allclose(result[:11_999], np.convolve(x, v)[:11_999], rtol=1e-9)


@pytest.mark.parametrize("poisoned", ["a", "v"])
@pytest.mark.parametrize("value", [np.inf, np.nan])
@pytest.mark.parametrize(("shape", "taps"), [((40, 150), (5, 4)), ((3, 6), (90,))])
@pytest.mark.sanitize
def test_terms_past_the_edge_are_left_out(target, poisoned, value, shape, taps):
    operands = {"a": random(shape), "v": random(taps, seed=1)}
    operands[poisoned].flat[-2] = value
    a, v = operands.values()
    expected = reference("convolve", a, v)
    assert np.isfinite(expected).any()
    for weights in (v, target.put(v)):
        target.check(partial(syclten.convolve, target.put(a), weights), expected)


def test_a_long_sum_does_not_drift(target):
    a = np.full(1_000_000, 0.1, np.float32)
    result = syclten.correlate(target.put(a), target.put(np.ones_like(a)))
    assert_matches(result, np.float32([a.sum(dtype="f8")]), tolerance=2e-5)


@pytest.mark.sanitize
def test_teams_share_long_sums(tuned, launches, monkeypatch):
    monkeypatch.setattr(schedules, "tilings", lambda *key: [])
    check(tuned, "correlate", random((5, 700)), random((4, 698), seed=1))
    assert {launch.spec.factory for launch in launches} == {IN_TEAMS}


VIEWS = {
    "reversed": lambda xp, x: x[::-1, :, ::-1],
    "stepped": lambda xp, x: x[1::2, 5:, 70:9:-2],
    "offset": lambda xp, x: x[2:, 3:-4, 5:],
    "transposed": lambda xp, x: x.transpose(1, 2, 0),
    "broadcast": lambda xp, x: xp.broadcast_to(x[:1, :, :1], (4, 30, 40)),
}


@pytest.mark.parametrize("view", VIEWS)
def test_views(target, view):
    a, v, of = random((9, 30, 90)), random((7, 9), seed=1), VIEWS[view]
    call = partial(syclten.convolve, of(target.xp, target.put(a)), target.put(v)[::-2, 1::3].T)
    target.check(call, reference("convolve", of(np, a), v[::-2, 1::3].T))


def test_repeatable(target):
    a, v = target.put(random((200, 300))), target.put(random((9, 9), seed=1))
    first = to_host(syclten.convolve(a, v))
    for _ in range(3):
        assert_matches(syclten.convolve(a, v), first, tolerance=0)


@given(data=st.data())
def test_random_problems(target, data):
    lengths = st.one_of(st.integers(1, 6), st.integers(15, 35))
    shape = data.draw(st.lists(lengths, min_size=1, max_size=3))
    axes = data.draw(st.lists(st.sampled_from(range(len(shape))), min_size=1, unique=True))
    taps, stride, dilation = (
        data.draw(st.tuples(*[st.integers(1, most)] * len(axes))) for most in (6, 3, 2)
    )
    boundary = data.draw(st.sampled_from(BOUNDARIES))
    fits = all((k - 1) * d < shape[axis] for axis, k, d in zip(axes, taps, dilation, strict=True))
    mode = data.draw(st.sampled_from(MODES if fits or boundary == "constant" else ["full"]))
    name, order = data.draw(st.sampled_from(NAMES)), data.draw(st.sampled_from("CF"))
    options = {"axes": axes, "boundary": boundary, "stride": stride, "dilation": dilation}
    check(target, name, random(shape), random(taps, seed=1), mode, order, **options)


@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize("boundary", [("constant", "wrap"), ("reflect", "constant")], ids=str)
def test_a_boundary_for_each_axis(tuned, boundary, method):
    a, v = random((14, 2, 45)), random((5, 3), seed=1)
    padded = np.pad(
        np.pad(a, ((0, 0), (0, 0), (2, 2)), boundary[0]), ((1, 1), (0, 0), (0, 0)), boundary[1]
    )
    options = {"axes": (2, 0), "boundary": boundary, "method": method}
    expected = reference("correlate", padded, v, axes=(2, 0))
    tuned.check(partial(syclten.correlate, tuned.put(a), v, "same", **options), expected)
