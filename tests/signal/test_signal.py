"""`syclten.signal` beside `scipy.signal`: each test runs one body against both."""

import inspect
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syclten import lazy, signal
from tests.targets import assert_matches, random, run_python, to_host

scipy_signal = pytest.importorskip("scipy.signal")

MODES = ["full", "same", "valid"]
DIRECT = ["convolve", "correlate", "convolve2d", "correlate2d"]


def agree(target, name, a, b, *arguments, tolerance=None, **options):
    """The same shape, dtype and values as SciPy, or the same type of error."""

    def run(library, put):
        return getattr(library, name)(put(a), put(b), *arguments, **options)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            expected = run(scipy_signal, np.asarray)
    except ValueError:
        with pytest.raises(ValueError, match=r"\w"):
            run(signal, target.put)
        return False
    result = run(signal, target.put)
    assert isinstance(result, target.xp.ndarray)
    assert_matches(result, expected, tolerance)
    return True


@pytest.mark.parametrize("name", DIRECT)
@pytest.mark.parametrize("mode", MODES)
def test_even_odd_and_larger_filters(device, name, mode):
    for a, b in [
        ((7, 6), (2, 4)),
        ((6, 7), (3, 5)),
        ((2, 3), (9, 10)),
        ((4, 4), (4, 4)),
        ((1, 8), (3, 2)),
        ((5, 1), (1, 1)),
    ]:
        agree(device, name, random(a), random(b, seed=1), mode)


@pytest.mark.parametrize("name", DIRECT)
def test_tuned_kernels_take_scipys_centres(tuned, name):
    assert agree(tuned, name, random((40, 150)), random((4, 6), seed=1), "same")
    assert agree(tuned, name, random((4, 6)), random((40, 150), seed=1), "same")


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("method", ["direct", "fft", "auto"])
@pytest.mark.parametrize("mode", MODES)
def test_methods(device, name, method, mode):
    for n, m in [(130, 90), (90, 131), (1, 70), (70, 1)]:
        assert agree(device, name, random(n, "c8"), random(m, "c8", seed=1), mode, method)


@pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])
@pytest.mark.parametrize("boundary", ["fill", "pad", "wrap", "circular", "symm", "symmetric"])
@pytest.mark.parametrize("mode", MODES)
def test_boundaries(device, name, boundary, mode):
    for a, b in [((7, 6), (4, 3)), ((3, 2), (10, 9))]:
        assert agree(device, name, random(a), random(b, seed=1), mode, boundary, -1.5)


@pytest.mark.parametrize("fillvalue", [2.7, -2.7, [3], [[3]], 2**40, 1j, np.nan, [1, 2], [], "a"])
@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_fill_values(device, fillvalue, dtype):
    agree(device, "convolve2d", random((3, 4), dtype), random((2, 2), dtype), fillvalue=fillvalue)


def test_a_fill_of_zero_is_multiplied(device):
    kernel = random((2, 3))
    kernel[0, 0] = np.inf
    assert agree(device, "convolve2d", random((5, 6)) + 2, kernel)


@pytest.mark.parametrize(
    ("name", "a", "b"),
    [
        ("convolve", "i2", "i2"),
        ("convolve", "u1", "f4"),
        ("fftconvolve", "i2", "f4"),
        ("fftconvolve", "f2", "f2"),
        ("oaconvolve", "?", "?"),
    ],
)
def test_dtypes(device, name, a, b):
    assert agree(device, name, random(130, a), random(90, b, seed=1), tolerance=1e-5)


@pytest.mark.parametrize("name", ["fftconvolve", "oaconvolve"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("a", "b", "axes"),
    [
        ((200,), (70,), None),
        ((1, 200), (3, 70), -1),
        ((3, 200), (1, 70), None),
        ((3, 70), (3, 200), [1]),
        ((3, 200), (2, 70), 1),
        ((150, 140), (4, 5), (1, 0)),
        ((3, 1), (3, 70), 1),
        ((3, 1), (1, 70), None),
    ],
)
def test_axes_and_broadcasting(device, name, mode, a, b, axes):
    """SciPy's "same" crops a broadcast axis too."""
    agree(device, name, random(a), random(b, seed=1), mode, axes)


@pytest.mark.parametrize("name", ["convolve", "correlate", "fftconvolve", "oaconvolve"])
def test_scalars(sycl, name):
    assert agree(sycl, name, np.complex64(2 + 1j), np.complex64(3 - 2j))
    result = getattr(signal, name)(6, 7)
    assert (type(result), result) == (np.int64, 42)


@pytest.mark.parametrize("name", ["convolve", "convolve2d", "fftconvolve"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("a", "b"), [((0,), (3,)), ((3,), (0,)), ((0, 2), (2, 2)), ((3, 3), (0, 2))]
)
def test_empty_axes(device, name, mode, a, b):
    agree(device, name, random(a), random(b), mode)


def test_an_empty_image_is_all_fill(device):
    assert agree(device, "convolve2d", random((0, 4)), random((3, 2)), fillvalue=2)
    with pytest.raises(ValueError, match="in1 is empty"):
        signal.convolve2d(device.put(random((0, 4))), random((3, 2)), boundary="wrap")


@pytest.mark.parametrize(
    ("name", "a", "b", "options", "cause"),
    [
        ("convolve", (4,), (2, 2), {}, "same dimensionality"),
        ("fftconvolve", (), (2,), {}, "same dimensionality"),
        ("correlate2d", (4,), (2,), {}, "must be 2-D"),
        ("correlate", (4, 2), (2, 4), {"mode": "valid"}, "one operand must cover the other"),
        ("convolve", (4,), (2,), {"mode": "f"}, "mode must be one of"),
        ("fftconvolve", (4,), (2,), {"mode": 2}, "mode must be one of"),
        ("convolve", (4,), (2,), {"method": None}, "method must be one of"),
        ("convolve2d", (4, 4), (2, 2), {"boundary": "edge"}, "boundary must be one of"),
        ("oaconvolve", (4,), (2,), {"axes": ()}, "axes is empty"),
        ("oaconvolve", (4,), (2,), {"axes": 1.5}, "axes must be an int"),
        ("fftconvolve", (4,), (2,), {"axes": 1}, "out of bounds"),
        ("fftconvolve", (4,), (2,), {"axes": (0, -1)}, "names an axis twice"),
    ],
)
def test_errors(device, name, a, b, options, cause):
    assert not agree(device, name, random(a), random(b), **options)
    with pytest.raises(ValueError, match=cause):
        getattr(signal, name)(device.put(random(a)), random(b), **options)


def test_a_reversed_view(device):
    x, k = random(90), random(6, seed=1)
    result = signal.convolve(device.put(x)[70:9:-2], device.put(k), method="direct")
    assert_matches(result, np.convolve(x[70:9:-2], k))


def test_correlate2d_conjugates_in2_when_it_is_the_larger(device):
    small, large = random((2, 3), "c8"), random((5, 7), "c8", seed=1)
    result = signal.correlate2d(device.put(small), device.put(large), "valid")
    assert_matches(result, scipy_signal.correlate2d(small, large)[1:-1, 2:-2])


@pytest.mark.parametrize(("value", "position"), [(np.nan, 300), (1e22, -1)])
def test_by_default_one_bad_sample_stays_local(device, value, position):
    x, k = random(12_000, "f8") + 2, random(11_000, "f8", seed=1) + 2
    x[position] = value
    result = signal.convolve(device.put(x), device.put(k))
    np.testing.assert_allclose(to_host(result), np.convolve(x, k), rtol=1e-9)


def test_a_numpy_result_warns_when_the_fft_spreads_nan(native):
    x = random(700)
    x[650] = np.nan
    with pytest.warns(RuntimeWarning, match="method='direct'"):
        signal.convolve(x, random(200), method="fft")


@pytest.mark.parametrize(
    ("name", "a", "b", "options"),
    [
        ("convolve", (130,), (90,), {"method": "fft"}),
        ("correlate2d", (7, 6), (2, 4), {"mode": "same", "boundary": "symm"}),
        ("fftconvolve", (3, 1), (3, 70), {"axes": 1}),
    ],
)
def test_lazy_operands(device, name, a, b, options):
    a, b = random(a), random(b, seed=1)
    result = getattr(signal, name)(lazy(device.put(a)) * 2, b, **options)
    assert_matches(result.eval(), getattr(scipy_signal, name)(a * 2, b, **options))


def test_choose_conv_method(device):
    x, k = random(240_000), random(200_000)
    assert signal.choose_conv_method(device.put(x), k) == "fft"
    assert signal.choose_conv_method(device.put(x), k[:9]) == "direct"
    assert signal.choose_conv_method(device.put(x.astype("i4")), k.astype("i4")) == "direct"
    assert signal.choose_conv_method(lazy(device.put(x)), k) == "fft"
    x[77] = np.inf
    assert signal.choose_conv_method(device.put(x), k) == "direct"


def test_choose_conv_method_measures(device):
    method, times = signal.choose_conv_method(device.put(random(130)), random(90), measure=True)
    assert set(times) == {"direct", "fft"}
    assert 0 < times[method] == min(times.values())


@given(data=st.data())
def test_random_problems(device, data):
    name = data.draw(st.sampled_from(DIRECT))
    rank = 2 if name.endswith("2d") else data.draw(st.integers(1, 3))
    a, b = (data.draw(st.tuples(*[st.integers(1, 7)] * rank)) for _ in range(2))
    mode = data.draw(st.sampled_from(MODES))
    agree(device, name, random(a), random(b, seed=1), mode, tolerance=1e-4)


@pytest.mark.no_device
@pytest.mark.parametrize("name", signal.__all__)
def test_signatures_are_scipys(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
        for function in (getattr(signal, name), getattr(scipy_signal, name))
    )
    assert ours in (theirs, [*theirs, ("dtype", inspect.Parameter.KEYWORD_ONLY, None)])


@pytest.mark.no_device
def test_a_function_that_we_lack_is_named():
    message = r"syclten\.signal has no 'butter'\. Of scipy\.signal it offers only .*oaconvolve"
    with pytest.raises(AttributeError, match=message):
        _ = signal.butter
    with pytest.raises(ImportError, match=message):
        from syclten.signal import butter  # noqa: F401
    assert not hasattr(signal, "__wrapped__")


@pytest.mark.no_device
def test_importing_is_light():
    heavy = "{'dpnp', 'dpctl', 'numba', 'cupy', 'scipy', 'dask'}"
    script = f"import sys, syclten.signal; print({heavy} & set(sys.modules))"
    assert run_python(script=script).stdout == "set()\n"
