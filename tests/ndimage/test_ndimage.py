"""What syclten.ndimage's arguments mean, against SciPy, on arrays too small for tiles."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage
from tests.ndimage.reference import FILTERS, MODES, agree, windows
from tests.targets import assert_matches, random, to_host

CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
modes = st.sampled_from([*MODES, "grid-mirror", "grid-constant", "grid-wrap"])


def origins(taps):
    return st.integers(-(taps // 2), (taps - 1) // 2)


@st.composite
def calls(draw):
    """A function's name, the input's shape, and any valid arguments."""
    name = draw(st.sampled_from(FILTERS))
    shape = tuple(draw(st.lists(st.sampled_from([0, 1, 2, 3, 5, 8, 8]), min_size=1, max_size=3)))
    rank, accepted = len(shape), inspect.signature(getattr(ndimage, name)).parameters
    combines = "laplace" in name or "gradient" in name
    # Each number of derivatives is a kernel of its own.
    count = min(2, rank) if combines else draw(st.integers(0, rank))
    axes = [axis - rank * draw(st.booleans()) for axis in draw(st.permutations(range(rank)))]
    count = 1 if name.endswith("1d") else count if "axes" in accepted else rank

    def each(values, count=count):
        several = st.tuples(*[values] * count)
        return draw(values if name.endswith("1d") else values | several)

    taps = [draw(st.sampled_from([1, 2, 3, 4, 5, 7, 20])) for _ in range(count)]
    sigmas, radii = st.sampled_from([0.4, 1, 2.5]), st.sampled_from([None, 0, 1, 4])
    options = {
        "axis": axes[0],
        "axes": tuple(axes[:count]),
        "cval": draw(st.sampled_from([0, 3, 2.5])),
        "mode": each(modes),
        "order": each(st.integers(0, 3)),
        "origin": each(origins(min(taps, default=1))),
        "radius": each(radii, rank if combines else count),
        "sigma": each(sigmas, rank if "gradient" in name else count),
        "size": taps[0] if name.endswith("1d") else taps,
        "truncate": draw(st.sampled_from([4.0, 1.7])),
    }
    if "weights" in accepted or ("footprint" in accepted and draw(st.booleans())):
        # Far past the edge, SciPy's N-D filters lose their way.
        taps = taps if name.endswith("1d") else [min(n, 4) for n in taps]
        weights = random(taps, "f8", seed=1)
        weights = np.where(weights == weights.max(), 1, weights * (weights > 0))
        if name.endswith("1d") and draw(st.booleans()):
            weights = weights + draw(st.sampled_from([1, -1])) * weights[::-1]
        options |= {"weights": weights, "footprint": weights, "size": None, "mode": draw(modes)}
        options["origin"] = each(origins(min(taps, default=1)))
    return name, shape, {key: value for key, value in options.items() if key in accepted}


@pytest.mark.parametrize("dtype", ["f8", "u1"])
@settings(max_examples=350)
@given(calls())
def test_any_call_agrees_with_scipy(device, dtype, call):
    name, shape, options = call
    x = random(shape, dtype)
    expected = getattr(scipy.ndimage, name)(x, **options)
    result = getattr(ndimage, name)(device.put(x), **options)
    # A derivative can cancel to nothing, so errors are measured against the input.
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(to_host(result), expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_the_signature_is_scipys(name):
    def listed(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters if p.kind != p.VAR_KEYWORD]

    theirs = listed(scipy.ndimage)
    assert listed(ndimage)[: len(theirs)] == theirs


@pytest.mark.no_device
def test_a_missing_function_is_named():
    with pytest.raises(AttributeError, match=r"has no 'watershed_ift'.*gaussian_filter"):
        _ = ndimage.watershed_ift


# Integers


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gaussian_filter1d", (2,)),
        ("gaussian_filter1d", (0.7,)),
        ("uniform_filter1d", (7,)),
        ("uniform_filter1d", (6,)),
        ("correlate1d", (np.full(7, 1 / 7),)),
        ("correlate1d", (np.array([1, 2, 3, 4, 5, 6]) / 21,)),
        ("convolve1d", (np.array([1, 2, 3, 4, 5]) / 15,)),
        ("correlate", (np.array([[1, 2, 0], [4, 5, 9]]) / 21,)),
    ],
)
def test_every_plateau_is_truncated_as_in_scipy(device, name, arguments):
    levels = np.repeat(np.arange(256, dtype="u1"), 2)[:, None].repeat(2, axis=1)
    for some in np.split(levels, 4):  # few enough terms for the direct kernel
        agree(device, name, some, *arguments)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u4", "i8", "u8"])
def test_integers_are_truncated_and_wrap(device, dtype):
    x = random(40, dtype)
    x = x if x.itemsize < 4 else x >> 2  # C leaves a cast from beyond 32 or 64 bits undefined
    agree(device, "correlate1d", x, [0.7, -1.3, 0.9, 0.6], mode="constant", cval=1.5)


def test_negligible_weights_tip_no_integer(device):
    x = np.array([255, 1, 255, 1], "u1")
    agree(device, "correlate", x, [-2e-16, 1, np.nan])
    agree(device, "correlate1d", x, [-2e-16, 1])


def test_uint64_keeps_its_upper_half(device):
    agree(device, "correlate1d", np.array([2**63 + 2**12, 5, 2**64 - 2**11], "u8"), [0.0, 1.0])


@pytest.mark.parametrize(("given", "output"), [("f8", "u1"), ("u1", "f4"), ("u1", bool)])
def test_the_output_may_have_another_dtype(device, given, output):
    x = (random((7, 9), "f8") * 5 + 5).astype(given)
    agree(device, "gaussian_filter", x, 1, order=(1, 0), output=output)
    agree(device, "gaussian_filter", x, 0, output=output)


def test_sums_too_large_for_float32_stay_exact(device):
    agree(device, "correlate1d", random(40, "u2") | 0x8000, [301, 7, 555])


# Other dtypes


def test_float16_is_computed_in_float32(device):
    x = random((7, 9), "f2")
    expected = scipy.ndimage.gaussian_filter(x.astype("f4"), 1).astype("f2")
    agree(device, "gaussian_filter", x, 1, expected=expected)


def test_complex_data(device):
    x, weights = random((7, 9), "c16"), random((2, 3), "c16", seed=1)
    options = {"mode": "constant", "cval": 1 - 2j}
    agree(device, "correlate", x, weights, **options)
    agree(device, "convolve", x, weights, **options)
    agree(device, "correlate1d", x, weights[0], **options)
    agree(device, "uniform_filter", x, 3, **options)
    agree(device, "gaussian_gradient_magnitude", x, 1, **options)
    agree(device, "convolve1d", x.real, weights[0])


def test_an_infinity_stays_in_its_own_part(device):
    x = random((7, 9), "c16")
    x[3, 4] = np.inf
    for name, argument in [("gaussian_filter", 0.5), ("correlate", [[1, 0, 1j]])]:
        result = to_host(getattr(ndimage, name)(device.put(x), argument))
        expected = getattr(scipy.ndimage, name)(x.real, argument)
        assert np.array_equal(
            np.isfinite(result.view("f8")), np.isfinite((expected + 0j).view("f8"))
        )


def test_a_real_dtype_for_complex_data_is_promoted(device):
    with pytest.warns(UserWarning, match="promoted to complex") as caught:
        result = ndimage.uniform_filter(device.put(random((7, 9), "c16")), output=np.float64)
    assert (result.dtype, caught[0].filename) == (np.complex128, __file__)


# Values that are not finite


def test_a_zero_weight_hides_an_infinity(device):
    x = random((6, 7), "f8")
    x[2, 4], x[4, 1] = np.inf, np.nan
    pick = np.array([[0, 0, 1], [1e-17, 0, 0], [0, np.nan, 0]])
    agree(device, "correlate", x, pick)
    on_device = ndimage.convolve(device.put(x), device.put(pick))
    assert_matches(on_device, scipy.ndimage.convolve(x, pick))
    agree(device, "laplace", x)
    agree(device, "sobel", x)  # in one dimension, zeros are multiplied


@pytest.mark.parametrize("name", ["mean", "min", "max"])
def test_a_nan_reaches_exactly_its_windows(device, name):
    x = random((12, 14), "f8")
    x[3, 4] = np.nan
    function = {"mean": "uniform_filter", "min": "minimum_filter", "max": "maximum_filter"}[name]
    agree(device, function, x, 3, expected=getattr(windows(x, (3, 3)), name)(axis=(-2, -1)))
    if name != "mean":
        expected = getattr(windows(x, (3, 3))[..., CROSS == 1], name)(axis=-1)
        agree(device, function, x, footprint=CROSS, expected=expected)


def test_a_mean_keeps_whole_numbers_and_huge_ones(device):
    for level in (1, 41, -np.finfo("f8").max / 2 ** (1 / 3)):
        for size in (3, 7, 49):
            result = ndimage.uniform_filter1d(device.put(np.full(9, level, "f8")), size)
            assert_matches(result, np.full(9, level, "f8"), tolerance=0 if level > 0 else 1e-14)


def test_each_pass_pads_with_cval_anew(device):
    agree(device, "gaussian_filter", random((9, 10), "f8"), 1, (1, 0), mode="constant", cval=2)


# Minimum and maximum


@pytest.mark.parametrize("cval", [2**63 - 1500, np.inf])
def test_extremes_are_exact_on_int64(device, cval):
    x = np.iinfo("i8").max - random((6, 7), "u1").astype("i8") * 11
    around = windows(x, (3, 3), "constant", constant_values=min(cval, 2**63 - 1))
    options = {"mode": "constant", "cval": cval}
    agree(device, "minimum_filter", x, 3, expected=around.min(axis=(-2, -1)), **options)
    agree(device, "maximum_filter", x, 3, expected=windows(x, (3, 3)).max(axis=(-2, -1)))


@pytest.mark.parametrize("cval", [-1, 300, 2.5])
def test_a_cval_that_the_input_cannot_hold(device, cval):
    x, options = random((6, 7), "u1"), {"mode": "constant", "cval": cval}
    agree(device, "minimum_filter", x, 3, **options)
    agree(device, "minimum_filter", x, footprint=CROSS, **options)
    agree(device, "minimum_filter1d", x, 3, output="f4", **options)


def test_a_mask_can_be_dilated(device):
    agree(device, "maximum_filter", random((9, 8), "?"), footprint=CROSS)


def test_a_footprint_overrides_a_size(device):
    x = random((6, 7), "f8")
    with pytest.warns(UserWarning, match="size is ignored") as caught:
        result = ndimage.minimum_filter(device.put(x), 5, device.put(CROSS))
    assert caught[0].filename == __file__
    assert_matches(result, scipy.ndimage.minimum_filter(x, footprint=CROSS))


# Arrays


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("convolve", (CROSS,)), ("gaussian_filter", (1,)), ("gaussian_laplace", (1,))],
)
def test_the_output_may_be_the_input(device, name, arguments):
    x = random((9, 11), "f8")
    shared = device.put(x)
    assert getattr(ndimage, name)(shared, *arguments, output=shared) is shared
    assert_matches(shared, getattr(scipy.ndimage, name)(x, *arguments))


@pytest.mark.parametrize("dtype", ["f8", "u1"])
def test_weights_on_the_device_take_the_work_there(device, dtype):
    x, weights = random(9, dtype), np.array([0.1, 0.7, 0.1])
    result = ndimage.correlate1d(x, device.put(weights))
    assert isinstance(result, device.xp.ndarray)
    assert_matches(result, scipy.ndimage.correlate1d(x, weights))


def test_weights_on_the_device_are_not_waited_for(device, monkeypatch):
    if device.xp is np:
        pytest.skip("weights on the host are read without waiting")
    monkeypatch.setattr(syclten._scipy.filter_arguments, "inspected", None)
    x = random((6, 7), "f8")
    result = ndimage.correlate(device.put(x), device.put(CROSS / 5))
    assert_matches(result, scipy.ndimage.correlate(x, CROSS / 5))


def test_numpy_arrays_of_either_byte_order(native):
    x, output = random((6, 7), "f8").astype(">f8"), np.empty((6, 7), ">f8")
    assert_matches(ndimage.sobel(x), scipy.ndimage.sobel(x))
    assert ndimage.sobel(x, output=output) is output
    assert_matches(output.astype("f8"), scipy.ndimage.sobel(x))


def test_no_dimensions(device):
    agree(device, "correlate", np.array(1.5), 2.0)
    agree(device, "gaussian_filter", np.array(1.5), 2.0)


def test_a_result_has_its_inputs_order(device):
    x = random((6, 7), "f8")
    assert ndimage.gaussian_filter(device.put(x, "F"), 1).flags.f_contiguous


ERRORS = [
    ("correlate", {"weights": [1, 1]}, "weights.ndim is 1"),
    ("correlate", {"weights": np.ones((0, 2))}, "weights cannot be empty"),
    ("correlate", {"weights": CROSS, "mode": ["wrap", "wrap"]}, "mode must be one string"),
    ("correlate", {"weights": CROSS, "origin": (0, 2)}, "origin must lie between -1 and 1"),
    ("correlate", {"weights": CROSS, "origin": (0, 0, 0)}, "origin must be one value, or"),
    ("correlate", {"weights": CROSS, "origin": 1.0}, "origin must be an int"),
    ("correlate", {"weights": CROSS, "output": complex}, "output cannot be complex128"),
    ("correlate", {"weights": CROSS, "cval": 1j}, "cval cannot be complex"),
    ("correlate", {"weights": CROSS, "cval": "0"}, "cval must be a number"),
    ("correlate", {"weights": CROSS * 1j, "cval": 1j}, "cval cannot be complex"),
    ("correlate", {"weights": CROSS * 1j, "output": "f8"}, "output must have complex dtype"),
    ("convolve1d", {"weights": [1, 1], "origin": 1}, "origin must lie between -1 and 0"),
    ("convolve1d", {"weights": []}, "not be empty"),
    ("correlate1d", {"weights": CROSS}, "weights must have one dimension"),
    ("correlate1d", {"weights": [1], "axis": 2}, "axis 2 is out of bounds"),
    ("gaussian_filter", {"sigma": (1, 1, 1)}, "sigma must be one value, or"),
    ("gaussian_filter", {"sigma": "1"}, "sigma must be a number"),
    ("gaussian_filter", {"sigma": 1, "order": -1}, "order cannot be negative"),
    ("gaussian_filter", {"sigma": 1, "radius": 1.5}, "radius"),
    ("gaussian_filter", {"sigma": 1, "axes": (0, -2)}, "axes names an axis twice"),
    ("gaussian_filter", {"sigma": 1, "axes": (2,)}, "axes: axis 2 is out of bounds"),
    ("gaussian_filter", {"sigma": 1, "axes": 1.5}, "axes must be an int"),
    ("gaussian_filter", {"sigma": 1, "axes": object()}, "axes must be an int"),
    ("gaussian_filter", {"sigma": 1, "output": "?"}, "output must have a numeric dtype"),
    ("gaussian_filter", {"sigma": 1, "output": np.ones((5, 4))}, r"output has shape \(5, 4\)"),
    ("gaussian_filter1d", {"sigma": 0}, "sigma cannot be 0"),
    ("gaussian_filter1d", {"sigma": -1}, r"truncate \* sigma"),
    ("uniform_filter", {"mode": "edge"}, "mode must be one of 'reflect'"),
    ("uniform_filter", {"size": 4, "origin": 2}, "origin must lie between -2 and 1"),
    ("uniform_filter1d", {"size": 0}, "size must be at least 1"),
    ("uniform_filter1d", {"size": 2.5}, "size must be an int"),
    ("minimum_filter", {}, "either a size or a footprint"),
    ("minimum_filter", {"footprint": np.zeros((2, 2))}, "all zeros"),
    ("minimum_filter", {"footprint": [1, 0]}, "footprint.ndim is 1"),
    ("maximum_filter", {"footprint": CROSS, "mode": ["wrap", "wrap"]}, "mode must be one string"),
    ("maximum_filter", {"size": 3, "input": np.ones((4, 5), complex)}, "input cannot be complex"),
    ("sobel", {"mode": ["wrap"]}, "mode must be one value, or"),
    ("sobel", {"input": np.ones((4, 5), complex), "output": float}, "must have complex dtype"),
    ("laplace", {"output": np.broadcast_to(0.0, (4, 5))}, "read-only"),
]


@pytest.mark.parametrize(("name", "options", "cause"), ERRORS)
def test_errors_are_of_scipys_types(device, name, options, cause):
    options = {"input": np.ones((4, 5)), **options}
    with pytest.raises(Exception) as theirs:  # noqa: PT011
        getattr(scipy.ndimage, name)(**options)
    is_poisoned = "output" not in options
    output = options.setdefault("output", device.put(np.full((4, 5), 7, options["input"].dtype)))
    if np.iscomplexobj(options.get("weights")) and not isinstance(output, str):
        options["output"] = None
    with pytest.raises(theirs.type, match=cause):
        getattr(ndimage, name)(**options | {"input": device.put(options["input"])})
    if is_poisoned:
        assert (to_host(output) == 7).all()


def test_an_absurd_size_is_refused(device):
    with pytest.raises(ValueError, match="size must be at most"):
        ndimage.maximum_filter(device.put(np.ones(3)), 2**40)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"input": {1, 2}}, "input must be a dpnp, CuPy or NumPy array"),
        ({"weights": np.ma.ones(3)}, "weights is a masked array"),
        ({"weights": np.array(["1"])}, "weights: dtype <U1 is not supported"),
        ({"output": [0, 0, 0]}, "output must be .* or a dtype"),
        ({"output": object}, "output: dtype object is not supported"),
    ],
)
def test_nothing_is_coerced(device, options, cause):
    with pytest.raises(TypeError, match=cause):
        ndimage.correlate(**{"input": device.put(np.ones(3)), "weights": [1], **options})


def test_numbers_may_be_device_arrays(device):
    x = device.put(random((6, 7)))
    options = {"sigma": device.put([1.0, 2.0]), "cval": x.mean()}
    expected = scipy.ndimage.gaussian_filter(
        random((6, 7)), [1, 2], mode="constant", cval=float(x.mean())
    )
    assert_matches(ndimage.gaussian_filter(x, mode="constant", **options), expected)
