"""Lazy expressions give what NumPy gives step by step."""

import math
import operator

import numpy as np
import pytest

import syclten
from syclten import lazy
from syclten._core.operators import ELEMENTWISE
from tests.targets import assert_matches, random, to_host

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def check(target, tensor, expected, **options):
    expected = np.asarray(expected)
    assert (tensor.shape, tensor.dtype, tensor.ndim) == (
        expected.shape,
        expected.dtype,
        expected.ndim,
    )
    target.check(tensor.eval, expected, **options)


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", MODES)
def test_padding(tuned, mode):
    x, widths = random((5, 37)), ((12, 1), (3, 80))  # also further than the array is long
    check(tuned, lazy(tuned.put(x)).pad(widths, mode), np.pad(x, widths, mode), tolerance=0)


@pytest.mark.sanitize
def test_padding_many_short_rows(tuned):
    x = random((180, 190, 127), "i2")
    check(tuned, lazy(tuned.put(x)).pad(3, "edge"), np.pad(x, 3, "edge"), tolerance=0)


def test_padding_with_a_constant_for_each_side_and_twice_over(device):
    x, values = random((4, 21), "i2"), ((1, 2), (3, 4))
    inner = np.pad(x, 2, constant_values=values)[::-1, 1::2]
    tensor = lazy(device.put(x)).pad(2, constant_values=values)[::-1, 1::2]
    check(device, tensor.T.pad((0, 7), "wrap"), np.pad(inner.T, (0, 7), "wrap"))


VIEWS = {
    "slices": lambda t: t[1:, ::-1, 2:17:3],
    "ints and new axes": lambda t: t[None, -1, ..., 3, None],
    "one element": lambda t: t[1, 2, 3],
    "nothing": lambda t: t[:, 4:2].reshape(0, 7),
    "transpose": lambda t: t.transpose(1, -1, 0).transpose((2, 0, 1)).T,
    "a reshape that strides allow": lambda t: t.reshape(-1, 4, 5),
    "a reshape that they do not": lambda t: t[:, 1:].reshape(4, -1)[::-1, ::-1],
    "a reshape across axes": lambda t: t.T.reshape(16, 30)[3:9],
    "a slice of joined axes": lambda t: t.T.reshape(-1)[5:400:7],
    "in Fortran order": lambda t: t.reshape(24, 20, order="F"),
}


@pytest.mark.parametrize("name", VIEWS)
def test_views(device, name):
    x = random((4, 6, 20))
    check(device, VIEWS[name](lazy(device.put(x))), VIEWS[name](x), tolerance=0)


def test_stride(device):
    x = random((9, 50))
    check(device, lazy(device.put(x)).stride((2, 3)).stride(2), x[::4, ::6], tolerance=0)


@pytest.mark.parametrize("dtype", ["i1", "f4"])
def test_every_ufunc(device, dtype):
    """Each takes a row of its own, so that a few kernels serve them all."""
    a = (random(40) * (0.3 if dtype == "f4" else 2) + 0.31).astype(dtype)
    b = (random(40, seed=1) + 2).astype(dtype)
    rows = np.arange(len(ELEMENTWISE))[:, None]
    t, u, row = lazy(device.put(a)), lazy(device.put(b)), lazy(device.put(rows))
    total, expected = None, np.zeros((len(rows), 40), "f4")
    for i, name in enumerate(sorted(ELEMENTWISE)):
        ufunc = getattr(np, name)
        if name == "arccosh":
            given, lazily = [b], [u]
        else:
            given, lazily = [a, b][: ufunc.nin], [t, u][: ufunc.nin]
        try:
            with np.errstate(all="ignore"):
                value = ufunc(*given)
        except TypeError:
            with pytest.raises(TypeError, match=f"{name} is not defined for"):
                ufunc(*lazily)
            continue
        assert ufunc(*lazily).dtype == value.dtype
        if dtype == "f4" or value.dtype.kind != "f":
            term = (row == i) * ufunc(*lazily).astype("f4")
            total, expected[i] = term if total is None else total + term, value
    np.testing.assert_allclose(to_host(total.eval()), expected, rtol=1e-5)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f4", "c8"])
def test_promotion_is_numpys(device, dtype):
    x = np.ones(3, dtype)
    operators = [
        operator.add,
        operator.sub,
        operator.mul,
        operator.truediv,
        operator.pow,
        operator.lt,
    ]
    for other in [True, 3, 2, 2.5, 1j, np.float64(3), np.int16(3), np.ones(3, "u8"), [1, 2, 3]]:
        for function in [*operators, operator.floordiv, operator.and_, operator.rshift]:
            for ordered in (lambda a, b: (a, b), lambda a, b: (b, a)):
                try:
                    with np.errstate(all="ignore"):
                        wanted = function(*ordered(x, other)).dtype
                except TypeError:
                    with pytest.raises(TypeError):
                        function(*ordered(lazy(device.put(x)), other))
                    continue
                if function is not operator.pow or dtype != "?":  # NumPy's ** has shortcuts
                    assert function(*ordered(lazy(device.put(x)), other)).dtype == wanted


@pytest.mark.sanitize
def test_operators_broadcast_and_round_at_each_step(tuned, order):
    x, y, z = random((7, 1, 45)), random((6, 45), seed=1), random((7, 6, 1), "i1")

    def formula(x, y, z):
        return (x * y + z - 0.1) * (abs(z) > 60) - (1 - y) ** 2 / 3

    tensors = (lazy(tuned.put(array, order)) for array in (x, y, z))
    check(tuned, formula(*tensors), formula(x, y, z), order=order, tolerance=1e-6)


def test_products_are_not_fused_with_sums(device):
    x = random(100)
    t, u = lazy(device.put(x)), lazy(device.put(x))
    assert not to_host((t * t - u * u).eval()).any()


def test_integers_wrap_and_compare_exactly(device):
    x = random(50, "u1")
    t = lazy(device.put(x))
    check(
        device, (t * 3 + 200 >> 1 ^ ~t) % 7 + (t < 300) + (t > -1), (x * 3 + 200 >> 1 ^ ~x) % 7 + 2
    )
    with pytest.raises(OverflowError):
        t + 300


def test_complex_powers(device):
    x = np.append(random(20, "c8"), np.complex64(0))
    t = lazy(device.put(x))
    check(device, t**3 + t**2 + t**0 + 2**t, x**3 + x**2 + 1 + 2**x)


def test_map(tuned):
    def blend(a, b, weight, floor=0.25):
        return max(floor, a * weight) if b > 0 else math.sqrt(a * a + 1)

    x, y = random((3, 41)), random(41, "i2")
    tensor = (lazy(tuned.put(x)) + 1).map(blend, y, 0.5) - lazy(x).map(np.abs)
    blended = np.where(y > 0, np.maximum(0.25, (x + 1) * 0.5), np.sqrt((x + 1) ** 2 + 1))
    check(tuned, tensor, blended - abs(x))


def test_map_casts_to_its_dtype(device):
    x = np.arange(20)
    with pytest.warns(RuntimeWarning, match=r"fn\(1\) = 0.25.*int64.*dtype=np.float32") as caught:
        check(device, lazy(device.put(x)).map(lambda a: a / 4), x // 4)
    assert [warning.filename for warning in caught] == [__file__]
    assert lazy(x).map(lambda a: a > 3, dtype=bool).dtype == bool


@pytest.mark.parametrize(
    ("fn", "dtype", "others"),
    [
        (lambda a: a / 255, "u1", ()),
        (lambda a: a / 255 if a > 200 else 0, "u1", ()),
        (lambda a, b: (a + b) / 2, "i2", (1,)),
        (lambda a: math.log(a - 2), "i4", ()),
        (lambda a: 0.5 * a, "?", ()),
        (np.sqrt, "i8", ()),
    ],
)
def test_map_warns_of_fractions_that_only_its_default_dtype_drops(fn, dtype, others):
    x = np.ones(3, dtype)
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="drops the fractions"):
            assert lazy(x).map(fn, *others).dtype == dtype
    lazy(x).map(fn, *others, dtype=dtype)
    lazy(x.astype("f4")).map(fn, *others)


def test_map_warns_of_imaginary_parts_too():
    with pytest.warns(RuntimeWarning, match="drops the imaginary parts.*complex64"):
        lazy(np.ones(3)).map(lambda a: a * 1j)
    lazy(np.ones(3, complex)).map(lambda a: a * 1j)


def test_map_is_silent_on_whole_results():
    def endless_if_odd(a):
        while a:
            a -= 2
        return a

    for fn in (lambda a: a // 2, lambda a: np.floor(a / 2), lambda a: 2.0 * a, endless_if_odd):
        assert lazy(np.zeros(3, "u1")).map(fn).dtype == "u1"


def test_numpy_operands_give_numpy_results(native):
    x = random((3, 5))
    assert_matches((x + lazy(x.astype(">f4")) @ np.eye(5, dtype="f4")).eval(), 2 * x)
    assert type(lazy(x).sum().eval()) is np.float32
    product = syclten.matmul(lazy(x), np.eye(5, dtype="f4"), method="blas")
    assert_matches((product + native.put(x)).eval(), 2 * x)
    out = native.put(x)
    assert (lazy(x) * 2).eval(out) is out
    assert_matches(out, 2 * x)


def test_inputs_are_read_at_eval(device):
    x, weights = device.put(np.ones(9, "f4")), np.ones(2, "f4")
    tensor = lazy(x).convolve(weights)
    x[...], weights[0] = 2, np.inf
    assert_matches(tensor.eval(), np.convolve(to_host(x), weights))
    weights.resize(1, 2, refcheck=False)
    with pytest.raises(ValueError, match=r"was float32 of shape \(2,\)"):
        tensor.eval()


EAGER = {
    "convolve": lambda x: syclten.convolve([1, 2], x[0]),
    "correlate": lambda x: syclten.correlate(x, x[:2, :3], "same", boundary="wrap"),
    "scan": lambda x: syclten.scan(x, "maximum", reverse=True, segments=np.arange(20) % 3 == 0),
    "linear_recurrence": lambda x: syclten.linear_recurrence(0.5, x, initial=x[:, 0]),
    "cumsum": lambda x: syclten.cumsum(x[:, :7]),
    "cumulative_sum": lambda x: syclten.cumulative_sum(x, axis=1, include_initial=True),
    "mean": lambda x: syclten.mean(x, axis=0, keepdims=True),
    "matmul": lambda x: syclten.matmul(x, x[0]),
    "blas": lambda x: syclten.tensordot(x, x, ([1], [1]), method="blas"),
    "extract_patches": lambda x: syclten.extract_patches(x, (2, 3), padding=1, order="F"),
    "fold_patches": lambda x: syclten.fold_patches(x, (25,)),
}


@pytest.mark.parametrize("name", EAGER)
def test_every_function_takes_lazy_operands(device, name):
    x = device.put(random((6, 20)))
    tensor = EAGER[name](-lazy(x))
    assert isinstance(tensor, syclten.LazyTensor)
    assert_matches((tensor * 2).eval(), 2 * to_host(EAGER[name](device.put(-to_host(x)))))


def test_given_out_a_function_evaluates(device):
    x = random((6, 20))
    out = device.put(np.zeros(20, "i4"))
    assert syclten.sum(lazy(device.put(x)), 0, "f4", out) is out  # NumPy's casts unsafely
    assert_matches(out, x.sum(0).astype("i4"))


@pytest.mark.parametrize(
    "step",
    [lambda t: t[::-1] + 1, lambda t: t.T, lambda t: t.cumsum(0) + t, lambda t: t @ t],
    ids=["reversed", "transposed", "scanned", "multiplied"],
)
def test_out_may_overlap_an_input(device, step):
    x = random((21, 21))
    whole = device.put(x)
    step(lazy(whole[:20, :20])).eval(out=whole[1:, 1:])
    x[1:, 1:] = step(x[:20, :20].copy())
    assert_matches(whole, x)


def test_custom(device):
    x, y, calls = random((5, 20)), random(20, seed=1), []

    def sort_and_add(a, b, out):
        calls.append(out)
        assert type(a) is type(b) is type(out) is type(whole)
        out[...] = device.xp.sort(a, axis=1) + b

    whole = device.put(np.zeros((7, 20), "f4"))
    tensor = (-lazy(device.put(x))).custom(sort_and_add, y, shape=(5, 20))
    expected = np.sort(-x, axis=1) + y
    out = whole[1:6]
    assert tensor.eval(out) is out
    assert calls[0] is out
    assert_matches(whole, np.pad(expected, ((1, 1), (0, 0))))
    assert_matches((tensor * tensor).sum(0).eval(), (expected**2).sum(0))
    assert len(calls) == 2
    assert "call custom sort_and_add" in tensor.explain()
    check(device, tensor, expected)


def test_custom_does_not_write_over_its_input(device):
    def reverse(a, out):
        for i in range(len(a)):
            out[i] = a[-1 - i]

    x = device.put(np.arange(4, dtype="f4"))
    lazy(x).custom(reverse, shape=4).eval(out=x)
    assert to_host(x).tolist() == [3, 2, 1, 0]
    for forgetful in (lambda a, out: a + 1, lambda a, out: lazy(a) + 1):
        with pytest.raises(TypeError, match="must write to out"):
            lazy(x).custom(forgetful, shape=4).eval()
    with pytest.raises(ValueError, match="out has shape"):
        (lazy(x).custom(lambda a, out: pytest.fail("it ran"), shape=4) + 1).eval(out=x[1:])


def test_repr_shows_the_tree(sycl):
    shared = lazy(np.ones((2, 3), "f4")).T
    assert repr(shared * shared).splitlines() == [
        "LazyTensor(shape=(3, 2), dtype=float32)",
        "  multiply: float32 (3, 2)",
        "    transpose: float32 (3, 2)",
        "      array: float32 (2, 3)",
        "    transpose: float32 (3, 2), as above",
    ]


@pytest.mark.parametrize(
    ("build", "error", "cause"),
    [
        (bool, TypeError, "eval"),
        (np.asarray, TypeError, "eval"),
        (lambda t: t + np.ones(4), ValueError, "broadcast"),
        (lambda t: t + "1", TypeError, "str"),
        (lambda t: t & 1, TypeError, "bitwise_and is not defined for float32 and int"),
        (lambda t: t.astype("i4") ** -1, ValueError, "negative"),
        (lambda t: np.arcsin(t * 1j), TypeError, "complex"),
        (lambda t: np.array_equal(t, t), TypeError, "array_equal"),
        (np.sort, TypeError, "numpy.sort has no lazy form"),
        (lambda t: np.where(t > 0), TypeError, "only with x and y"),
        (lambda t: np.modf(t), TypeError, "map"),
        (lambda t: np.add.reduce(t), TypeError, "add.reduce"),
        (lambda t: t.astype("U3"), TypeError, "not supported"),
        (lambda t: t[2], IndexError, "outside axis 0"),
        (lambda t: t[0, 0, 0], IndexError, "3 axes"),
        (lambda t: t[[0]], IndexError, "eval"),
        (lambda t: t.reshape(4, -1), ValueError, "cannot reshape"),
        (lambda t: t.transpose(0, 0), ValueError, "twice"),
        (lambda t: t.stride(0), ValueError, "steps"),
        (lambda t: t.pad(-1), ValueError, "pad_width"),
        (lambda t: t.pad(1, "mean"), ValueError, "mode"),
        (lambda t: t.pad(1, "edge", 3), ValueError, "constant_values"),
        (lambda t: t[:0].pad(1, "wrap"), ValueError, "empty"),
        (lambda t: t.map(lambda a, b: a), TypeError, "one scalar"),
        (lambda t: t.sum(axis=2), np.exceptions.AxisError, "axis 2"),
        (lambda t: t.contract(t, [(0, 1)]), ValueError, "length"),
        (lambda t: t.custom(3, shape=1), TypeError, "callable"),
        (lambda t: t.custom(lambda a: a, shape=1), TypeError, "and then out"),
        (lambda t: list(t.sum()), TypeError, "no length"),
        (lambda t: lazy(np.ma.ones(2)), TypeError, "masked"),
    ],
)
def test_errors_come_as_the_expression_is_built(device, build, error, cause):
    with pytest.raises(error, match=cause):
        build(lazy(device.put(np.ones((2, 3), "f4"))))
