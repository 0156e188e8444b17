"""Scans, on every device, schedule and layout."""

import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from syclten._core.operators import NAMED
from tests.targets import DTYPES, assert_matches, random, to_host

# Either side of a packet, a tile and a cut into pieces, for both families.
LENGTHS = [
    1,
    2,
    15,
    16,
    17,
    31,
    32,
    33,
    63,
    64,
    65,
    239,
    241,
    3839,
    3840,
    3841,
    7681,
    32769,
    200_003,
]
SHAPES = [(70,), (37, 130), (3, 9000), (9000, 3), (700, 10), (5, 19, 33), (3, 4, 70, 5)]


def last_nonzero(a, b):
    return b if b != 0 else a


def sparse(shape, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.integers(1, 99, shape) * (rng.random(shape) < 0.02)).astype("i4")


def by_definition(x, op, identity, axis=-1, exclusive=False, reverse=False, segments=False):
    """One line at a time, and one segment at a time."""
    result = np.empty_like(x)
    lines = (np.moveaxis(a, axis, -1) for a in (x, np.broadcast_to(segments, x.shape), result))
    values, starts, results = lines
    for line in np.ndindex(values.shape[:-1]):
        found = []
        for segment in np.split(values[line], np.flatnonzero(starts[line])):
            ordered, combine = segment.tolist(), op
            if reverse:
                ordered, combine = ordered[::-1], lambda later, earlier: op(earlier, later)
            running = list(itertools.accumulate(ordered, combine, initial=identity))
            running = running[:-1] if exclusive else running[1:]
            found += running[::-1] if reverse else running
        results[line] = found
    return result


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_axis(tuned, order, shape):
    x = random(shape)
    for axis in [*range(x.ndim), None]:
        expected = np.cumsum(x, axis, "f8").astype("f4")
        tuned.check(partial(syclten.cumsum, tuned.put(x, order), axis), expected, order)


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
def test_lengths_around_every_edge(tuned, exclusive, reverse):
    for length in LENGTHS:
        x = np.random.default_rng(length).integers(0, 9, length).astype("f4")
        expected = (np.cumsum(x[::-1])[::-1] if reverse else np.cumsum(x)) - x * exclusive
        call = partial(syclten.scan, tuned.put(x), exclusive=exclusive, reverse=reverse)
        tuned.check(call, expected, tolerance=0)


@pytest.mark.sanitize
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("segmented", [False, True])
def test_an_operator_that_does_not_commute(tuned, reverse, segmented):
    for shape, axis in [((70_001,), 0), ((300, 37), 0)]:
        x, segments = sparse(shape), sparse(shape, seed=1) > 70 if segmented else None
        for exclusive in (False, True):
            options = {"axis": axis, "exclusive": exclusive, "reverse": reverse}
            expected = by_definition(
                x, last_nonzero, 0, segments=segments if segmented else False, **options
            )
            call = partial(
                syclten.scan, tuned.put(x), last_nonzero, identity=0, segments=segments, **options
            )
            tuned.check(call, expected)


@pytest.mark.parametrize("reverse", [False, True])
def test_no_value_crosses_a_segments_edge(tuned, reverse):
    x, segments = random((2, 70_001)), sparse(70_001) > 90
    x[0, 5000], x[1, 40_000] = np.nan, np.inf
    for exclusive in (False, True):
        options = {"exclusive": exclusive, "reverse": reverse, "segments": segments}
        expected = by_definition(x, lambda a, b: a + b, 0.0, **options)
        tuned.check(partial(syclten.scan, tuned.put(x), **options), expected)


@pytest.mark.parametrize("name", NAMED)
def test_named_operators(tuned, name):
    x = random((3, 700), "i2" if "bitwise" in name else "f4")
    if name == "multiply":
        x = 1 + x / 100
    elif "logical" in name:
        x = x * (x > (-0.99 if name == "logical_and" else 1.9))
    elif "bitwise" not in name:
        x[1, 300] = x[2, 0] = np.nan
    with np.errstate(invalid="ignore"):
        expected = getattr(np, name).accumulate(x, axis=1)
    for spelling in (name, getattr(np, name), getattr(tuned.xp, name)):
        tuned.check(partial(syclten.scan, tuned.put(x), spelling), expected)


@pytest.mark.parametrize(
    ("name", "dtype", "first"),
    [
        ("minimum", "i1", 127),
        ("maximum", "f4", -np.inf),
        ("fmax", "f4", np.nan),
        ("bitwise_and", "u1", 255),
    ],
)
def test_an_exclusive_scan_starts_with_the_identity(device, name, dtype, first):
    x = random(700, dtype)
    expected = np.insert(getattr(np, name).accumulate(x)[:-1], 0, first)
    device.check(partial(syclten.scan, device.put(x), name, exclusive=True), expected)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_dtypes_promote_as_numpys(device, dtype):
    x = random((2, 700), dtype)
    wide = np.result_type(dtype, "f8") if dtype.kind in "fc" else None
    expected = np.cumsum(x, 1, wide).astype(np.cumsum(x).dtype)
    device.check(partial(syclten.cumsum, device.put(x), 1), expected)


def test_dtype_and_out_decide_as_in_numpy(device):
    x = random(700, "i1")
    device.check(partial(syclten.cumsum, device.put(x), dtype="i1"), np.cumsum(x, dtype="i1"))
    halves, out = np.full(700, 0.5, "f4"), device.put(np.zeros(700, "i4"))
    assert_matches(syclten.cumsum(halves, out=out), np.cumsum(halves, out=np.zeros(700, "i4")))
    with pytest.raises(TypeError, match="same_kind"):
        syclten.scan(halves, out=out)


@pytest.mark.parametrize("name", ["cumulative_sum", "cumulative_prod"])
@pytest.mark.parametrize("shape", [(40, 3), (0, 3), (3, 0)])
def test_include_initial(device, name, shape):
    x = 1 + random(shape) / 9
    ufunc, pad = (np.add, 0) if name == "cumulative_sum" else (np.multiply, 1)
    expected = np.insert(ufunc.accumulate(x, 0), 0, pad, axis=0)
    device.check(
        partial(getattr(syclten, name), device.put(x), axis=0, include_initial=True), expected
    )
    device.check(partial(syclten.cumprod, device.put(x), 0), np.cumprod(x, 0))


def test_scalars_empty_axes_and_negative_zero(device):
    assert_matches(syclten.cumsum(device.put(np.float32(3))), np.float32([3]))
    assert_matches(syclten.scan(device.put(np.zeros((3, 0), "i1"))), np.zeros((3, 0), "i8"))
    assert np.signbit(to_host(syclten.cumsum(device.put(-np.zeros(99, "f4"))))).all()


@pytest.mark.parametrize("shape", [(200_003,), (300, 70)])
def test_in_place_and_overlapping(tuned, shape):
    host = np.random.default_rng(0).integers(0, 9, shape).astype("f4")
    x = tuned.put(host)
    assert syclten.cumsum(x, 0, out=x) is x
    assert_matches(x, np.cumsum(host, 0), tolerance=0)
    x = tuned.put(host)
    assert_matches(syclten.cumsum(x[:-1], 0, out=x[1:]), np.cumsum(host[:-1], 0), tolerance=0)


@pytest.mark.parametrize("shape", [(1_000_000,), (1_000_000, 9), (3, 1_000_000)], ids=str)
def test_float32_sums_do_not_drift(tuned, shape):
    x, axis = np.full(shape, 0.1, np.float32), int(np.argmax(shape))
    result = to_host(syclten.cumsum(tuned.put(x), axis))
    np.testing.assert_allclose(result, np.cumsum(x, axis, "f8"), rtol=1e-5)


def test_repeatable(tuned):
    x = tuned.put(random(700_001) - np.float32(0.5))
    first = to_host(syclten.cumsum(x))
    for _ in range(5):
        assert_matches(syclten.cumsum(x), first, tolerance=0)


@pytest.mark.sanitize
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("shape", "axis"), [((2, 40_001), 1), ((300, 37), 0)])
def test_linear_recurrence(tuned, reverse, shape, axis):
    a = 1 - random(shape) ** 2 / 99
    b = random(shape, seed=1)
    initial = random(shape[1 - axis], seed=2)
    expected, y = np.empty(shape), initial.astype("f8")
    for i in range(shape[axis])[:: -1 if reverse else 1]:
        at = (slice(None),) * axis + (i,)
        expected[at] = y = a[at] * y + b[at]
    operands = map(tuned.put, (a, b))
    call = partial(
        syclten.linear_recurrence, *operands, axis=axis, initial=initial, reverse=reverse
    )
    tuned.check(call, expected.astype("f4"), tolerance=1e-4)


def test_python_scalars_do_not_widen_a_recurrence(device):
    halving = partial(syclten.linear_recurrence, 0.5, device.put(np.ones(3, "f4")), initial=4)
    device.check(halving, np.float32([3, 2.5, 2.25]))
    doubling = partial(syclten.linear_recurrence, device.put(np.full(9, 2, "u1")), 1)
    device.check(doubling, np.uint8([1, 3, 7, 15, 31, 63, 127, 255, 255]))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"op": "subtract"}, ValueError, "op must be"),
        ({"op": np.subtract}, ValueError, "subtract"),
        ({"op": divmod}, TypeError, "plain Python function"),
        ({"op": lambda a: a, "identity": 0}, TypeError, "two scalars"),
        ({"op": last_nonzero}, ValueError, "identity"),
        ({"op": "bitwise_or"}, TypeError, "not defined for float32"),
        ({"identity": 0}, ValueError, "has its own"),
        ({"axis": 2}, np.exceptions.AxisError, "axis"),
        ({"axis": (0, 1)}, TypeError, "axis"),
        ({"segments": [0, 1, 0]}, TypeError, "booleans"),
        ({"segments": [True, False]}, ValueError, "segments has shape"),
        ({"dtype": "O"}, TypeError, "dtype"),
    ],
)
def test_bad_arguments(device, options, error, message):
    with pytest.raises(error, match=message):
        syclten.scan(device.put(random((2, 3))), **options)


@given(data=st.data())
def test_random_views(tuned, data):
    shape = data.draw(st.lists(st.sampled_from([1, 2, 5, 17, 40]), min_size=1, max_size=3))
    steps = tuple(slice(None, None, data.draw(st.sampled_from([1, -1, 2]))) for _ in shape)
    x, axis = random(shape), data.draw(st.integers(0, len(shape) - 1))
    options = {
        "axis": axis,
        "exclusive": data.draw(st.booleans()),
        "reverse": data.draw(st.booleans()),
    }
    expected = by_definition(x[steps], lambda a, b: a + b, 0.0, **options)
    assert_matches(syclten.scan(tuned.put(x)[steps], **options), expected)


@pytest.mark.huge
def test_more_than_2_to_the_32_elements(device):
    length = 2**32 + 1001
    ones = device.xp.empty_like(device.put(np.uint8([1])), shape=length)
    for start in range(0, length, 2**30):  # dpnp's own kernels stop at 2**31 elements
        ones[start : start + 2**30] = 1
    assert int(syclten.sum(ones)) == length
    counts = syclten.cumsum(ones, dtype="u1", out=ones)
    assert_matches(counts[-2000:], (np.arange(length - 2000, length) + 1).astype("u1"))
    assert_matches(syclten.correlate(counts, np.uint8([255, 1]))[-2000:], np.ones(2000, "u1"))
