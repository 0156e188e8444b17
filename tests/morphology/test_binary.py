"""Binary morphology against SciPy."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage
from syclten._call.stages import Stages
from tests.dask_arrays import assert_computes, chunked
from tests.ndimage.reference import agree
from tests.targets import assert_matches, random
from tests.window.test_unions import ball

NAMES = [name for name in ndimage.__all__ if name.startswith("binary")]


def mask(shape, share, seed=0):
    return np.random.default_rng(seed).random(shape) < share


@st.composite
def calls(draw):
    name = draw(st.sampled_from(NAMES))
    shape = draw(st.lists(st.sampled_from([0, 1, 4, 9, 70]), min_size=1, max_size=3))
    axes = sorted(draw(st.sets(st.sampled_from(range(len(shape))), min_size=1)))
    taps = [draw(st.integers(1, 4)) for _ in axes]
    structure = mask(taps, draw(st.sampled_from([0, 0.5, 1])), draw(st.integers(0, 9)))
    iterations = draw(st.sampled_from([1, 1, 2, 5, 55, 0]))
    origin = draw(st.integers(-(min(taps) // 2), (min(taps) - 1) // 2))
    if not iterations or name in ("binary_propagation", "binary_fill_holes"):
        structure[tuple(n // 2 + origin for n in taps)] = True  # or it may never settle
    options = {
        **dict.fromkeys(["structure", "structure1"], structure),
        **dict.fromkeys(["origin", "origin1"], origin),
        "iterations": iterations,
        "mask": draw(st.sampled_from([None, mask(shape, 0.7, 1)])),
        "border_value": draw(st.integers(0, 1)),
        "brute_force": True,
        "axes": axes,
    }
    accepted = inspect.signature(getattr(ndimage, name)).parameters
    x = mask(shape, draw(st.sampled_from([0.1, 0.5, 0.9])))
    return name, x, {key: value for key, value in options.items() if key in accepted}


def by_brute_force(name, x, options):
    """SciPy's other way corrupts memory where the structure is larger than the array."""
    until_stable = {"iterations": 0, "brute_force": True, **options}
    if name == "binary_propagation":
        return scipy.ndimage.binary_dilation(x, **until_stable)
    if name == "binary_fill_holes":
        return ~scipy.ndimage.binary_dilation(x & False, mask=~x, border_value=1, **until_stable)
    return getattr(scipy.ndimage, name)(x, **options)


@settings(max_examples=120)
@given(calls())
def test_any_call_agrees_with_scipy(native, call):
    name, x, options = call
    assert_matches(getattr(ndimage, name)(x, **options), by_brute_force(name, x, options))


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", [(333, 130), (3, 5003), (37, 40, 45)], ids=str)
def test_an_opening(tuned, shape):
    structure = ball(*[2] * len(shape))
    for border in (0, 1):
        agree(tuned, "binary_opening", mask(shape, 0.97), structure, border_value=border)


@pytest.mark.sanitize
def test_iterations_outlast_a_halo(tuned):
    x, allowed = mask((333, 130), 0.001), mask((333, 130), 0.8, 1)
    for iterations in (19, 61, 0):
        agree(tuned, "binary_dilation", x, iterations=iterations, mask=allowed)


def test_any_dtypes_and_layouts(native, order):
    x = random((70, 90)) * mask((70, 90), 0.9)
    x[3, 4] = np.nan
    expected = scipy.ndimage.binary_closing(x, np.ones((3, 5)))
    output = np.empty(x.shape, "i2")
    ndimage.binary_closing(native.put(x, order), np.ones((3, 5)), output=output)
    assert_matches(output, expected.astype("i2"))


@pytest.mark.parametrize("step", [-1, 3])
def test_a_strided_line_that_one_word_holds(tuned, step):
    x, line = np.array([0, 1, 1, 1, 0, 1, 0, 0] * 3, bool), slice(8, 8 + 5 * step, step)
    whole, expected = tuned.put(np.full(24, 77, "u1")), np.full(24, 77, "u1")
    expected[line] = scipy.ndimage.binary_erosion(x[line], [1, 1], border_value=1)
    ndimage.binary_erosion(tuned.put(x)[line], [1, 1], output=whole[line], border_value=1)
    assert_matches(whole, expected)


def test_peers_faults(native):
    agree(native, "binary_dilation", mask((40, 70), 0.03), [[1, 0, 1], [0, 0, 1], [0, 1, 0]], 2)
    agree(native, "binary_fill_holes", mask((90, 140), 0.58), np.ones((3, 3)))
    bytes_as_bool = (random((40, 70), "u1") & 0xFE).view(bool)
    expected = scipy.ndimage.binary_erosion(bytes_as_bool.view("u1") != 0)
    assert_matches(ndimage.binary_erosion(bytes_as_bool), expected)


def test_a_fixed_point_takes_few_waits(native, monkeypatch):
    waits, report = [], Stages.report
    monkeypatch.setattr(Stages, "report", lambda *given: waits.append(1) or report(*given))
    assert not ndimage.binary_erosion(np.ones(4000), iterations=0).any()
    assert 0 < len(waits) < 12


def test_numpy_arrays_on_a_queue_are_read_only_once_written(sycl, monkeypatch):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", "gpu")
    x = np.ones((600, 600), bool)
    x[0, 0] = False
    assert not ndimage.binary_erosion(x, iterations=0, border_value=1).any()
    with pytest.raises(RuntimeError):
        ndimage.label(np.indices((1000, 1000)).sum(0) % 2, output=np.uint8)


def test_a_pattern_that_blinks(native):
    x, structure = np.arange(9) == 0, [1, 0, 1]
    expected = scipy.ndimage.binary_dilation(x, structure, 101)
    assert_matches(ndimage.binary_dilation(x, structure, 10**12 + 1), expected)
    with pytest.raises(ValueError, match="never stops changing"):
        ndimage.binary_dilation(x, structure, 0)


def test_a_pattern_with_an_odd_period(native):
    x, structure = np.arange(40) == 20, [0, 1, 0, 0, 0, 0, 1]
    expected = scipy.ndimage.binary_dilation(x, structure, 503)
    assert_matches(ndimage.binary_dilation(x, structure, 10**12 + 3), expected)
    with pytest.raises(ValueError, match="never stops changing"):
        ndimage.binary_dilation(x, structure, 0)


def test_lazily_and_on_chunks_smaller_than_the_halo(device):
    x, allowed = mask((40, 33), 0.6), mask((40, 33), 0.8, 1)
    for name, options in [
        ("binary_closing", {"iterations": 2, "border_value": 1}),
        ("binary_erosion", {"iterations": 0}),
    ]:
        expected = getattr(scipy.ndimage, name)(x, mask=allowed, **options)
        given, its_mask = chunked(x, (3, 11), device), chunked(allowed, 17, device)
        assert_computes(getattr(ndimage, name)(given, mask=its_mask, **options), expected, device)
    expected = scipy.ndimage.binary_hit_or_miss(x)
    assert_computes(ndimage.binary_hit_or_miss(chunked(x, 7, device)), expected, device)
    holes = ndimage.binary_fill_holes(syclten.lazy(device.put(x)))
    assert_matches(holes.eval(), scipy.ndimage.binary_fill_holes(x))


def test_structures(native):
    for rank, connectivity in [(0, 1), (1, 0), (2, 1), (3, 2), (4, 9)]:
        expected = scipy.ndimage.generate_binary_structure(rank, connectivity)
        assert_matches(ndimage.generate_binary_structure(rank, connectivity), expected)
    structure = [[0, 1, 1, 0], [1, 0, 0, 0]]
    ours, theirs = (x.iterate_structure(structure, 3, -1) for x in (ndimage, scipy.ndimage))
    assert_matches(ours[0], theirs[0])
    assert ours[1] == theirs[1]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"structure": [1, 1]}, RuntimeError, "structure.ndim"),
        ({"structure": np.ones((0, 3))}, RuntimeError, "empty"),
        ({"mask": np.ones(3)}, RuntimeError, "mask has shape"),
        ({"iterations": 1.5}, TypeError, "iterations"),
        ({"origin": 2}, IndexError, "origin"),
        ({"input": np.ones((4, 5), "c8")}, TypeError, "complex"),
        ({"output": np.ones((4, 4))}, RuntimeError, "shape"),
    ],
)
def test_bad_arguments_are_refused_as_in_scipy(native, options, error, cause):
    options = {"input": np.ones((4, 5)), **options}
    with pytest.raises(error, match=cause):
        ndimage.binary_erosion(**options)
    with pytest.raises(error):
        scipy.ndimage.binary_erosion(**options)
