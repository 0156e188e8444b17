"""The rules that every function keeps about its operands and `out`."""

import numpy as np
import pytest

import syclten
from tests.correlate.reference import reference
from tests.targets import POISON, assert_matches, random, to_host

A, V = random((20, 40)), random((3, 3), seed=1)
SAME = reference("convolve", A, V, "same")


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_a_new_result_has_its_inputs_order(device, axes):
    a = device.put(random((4, 5, 6))).transpose(axes)
    assert syclten.convolve(a, V, "same").strides == a.strides


@pytest.mark.sanitize
def test_out_may_be_the_input(target, order):
    a = target.put(A, order)
    assert syclten.convolve(a, V, "same", out=a) is a
    assert_matches(a, SAME)


def test_out_may_overlap_the_input_or_the_filter(target):
    host = random(300)
    x = target.put(host)
    syclten.correlate(x[:200], x[250:255], out=x[100:296])
    host[100:296] = np.correlate(host[:200], host[250:255])
    assert_matches(x, host)


def test_out_may_have_any_strides_and_a_wider_dtype(target):
    whole = target.put(np.full((80, 20), POISON, "c16"))
    syclten.convolve(target.put(A), V, "same", out=whole[::-2].T)
    expected = np.full((80, 20), POISON, "c16")
    expected[::-2] = SAME.T
    assert_matches(whole, expected, tolerance=1e-5)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda xp, out: out[1:], ValueError, r"shape \(19, 40\)"),
        (lambda xp, out: out.astype("i4"), TypeError, "same_kind"),
        (lambda xp, out: xp.broadcast_to(out[0], out.shape), ValueError, "broadcast|read-only"),
        (lambda xp, out: to_host(out).tolist(), TypeError, "must be an array"),
    ],
)
def test_a_bad_out_is_refused_untouched(device, make, error, message):
    out = device.put(np.full_like(A, POISON))
    with pytest.raises(error, match=message):
        syclten.convolve(device.put(A), V, "same", out=make(device.xp, out))
    assert (to_host(out) == POISON).all()


def test_any_operand_may_be_on_the_host(device):
    array_type = type(device.put(A))
    for result in [
        syclten.convolve(A, device.put(V), "same"),
        syclten.convolve(A, V, "same", out=device.put(np.zeros_like(A))),
    ]:
        assert type(result) is array_type
        assert_matches(result, SAME)
    out = np.zeros_like(A)
    assert syclten.convolve(device.put(A), V, "same", out=out) is out
    assert_matches(out, SAME)


def test_a_host_operand_may_change_after_the_call(device):
    a, v = device.put(random((1500, 1500))), V.copy()
    expected = to_host(syclten.convolve(a, v))
    result = syclten.convolve(syclten.convolve(a, np.ones((1, 1), "f4")), v)
    v[:] = 0
    assert_matches(result, expected, tolerance=0)


def test_empty_batches(device):
    assert_matches(
        syclten.convolve(device.put(np.zeros((0, 5), "f4")), V[0]), np.zeros((0, 7), "f4")
    )


def test_scalars_are_read_as_numpy_reads_them(device):
    assert_matches(syclten.convolve(device.put(A[0]), 2.0), np.convolve(A[0], 2.0))
    assert_matches(syclten.convolve(3, device.put(A[0])), np.convolve(3, A[0]))


def test_numpy_arrays_and_lists_give_numpy_arrays(native):
    result = syclten.convolve([1, 2, 3], (0, 1, 0.5))
    assert type(result) is np.ndarray
    assert_matches(result, np.convolve([1, 2, 3], [0, 1, 0.5]))
    out = np.asfortranarray(A)
    assert syclten.convolve(out, V, "same", out=out) is out
    assert_matches(out, SAME)


def test_awkward_numpy_memory(native):
    packed = np.zeros(A.shape, [("flag", "u1"), ("value", "f4")])
    packed["value"] = A
    read_only = A.copy()
    read_only.flags.writeable = False
    for a in (packed["value"], A.astype(">f4"), read_only):
        assert_matches(syclten.convolve(a, V, "same"), SAME)
    for out in (packed["value"], A.astype(">f4")):
        assert_matches(syclten.convolve(A, V, "same", out=out).astype("f4"), SAME)
    with pytest.raises(ValueError, match="read-only"):
        syclten.convolve(A, V, "same", out=read_only)


def test_an_out_that_overlaps_itself_is_refused(native):
    out = np.lib.stride_tricks.as_strided(np.zeros(60, "f4"), A.shape, (4, 4))
    with pytest.raises(ValueError, match="share memory"):
        syclten.convolve(A, V, "same", out=out)


def test_float64_is_rounded_once_on_its_way_to_float16(device):
    a = np.array([1 + 2**-11 + 2**-30, -1 - 2**-11 + 2**-30, 1e300, 1e-300, np.nan, np.inf])
    out = syclten.convolve(device.put(a), [1.0], out=device.put(np.zeros(6, "f2")))
    with np.errstate(over="ignore"):
        assert_matches(out, a.astype("f2"), tolerance=0)


class Convertible:
    def __array__(self, dtype=None, copy=None):
        raise AssertionError("operands must not be coerced")


@pytest.mark.no_device
@pytest.mark.parametrize(
    ("operand", "message"),
    [
        (Convertible(), "Convertible"),
        ("abc", "str"),
        (None, "NoneType"),
        (np.ma.ones(3), "filled"),
        ([np.ma.ones(3)], "filled"),
        ([[Convertible()]], "a is a list"),
    ],
)
def test_other_types_are_refused(operand, message):
    with pytest.raises(TypeError, match=message):
        syclten.convolve(operand, [1.0])


@pytest.mark.parametrize("dtype", ["O", "U1", "m8[s]", "g"])
def test_other_dtypes_are_refused(device, dtype):
    with pytest.raises(TypeError, match="v: dtype"):
        syclten.convolve(device.put(A), np.ones(2, dtype))


def test_running_out_of_memory(device):
    # An operating system may grant NumPy whatever fits the address space.
    dilation = 10**8 if device.device.backend == "native" else 10**6
    with pytest.raises(MemoryError):
        syclten.convolve(device.put(A), V, dilation=dilation)
    with pytest.raises(MemoryError):
        syclten.convolve(device.put(np.ones((1024, 1), "f4")), V[0, :2], dilation=2**52)
    assert_matches(syclten.convolve(device.put(A), V, "same"), SAME)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"mode": "all"}, ValueError, "mode must be one of"),
        ({"mode": None}, TypeError, "mode"),
        ({"boundary": "mirror"}, ValueError, "boundary must be one of"),
        ({"axes": (0, 2)}, np.exceptions.AxisError, "axes"),
        ({"axes": (0, -2)}, ValueError, "twice"),
        ({"axes": 0}, ValueError, "one axis for each"),
        ({"stride": 0}, ValueError, "stride"),
        ({"stride": 1.0}, TypeError, "stride"),
        ({"dilation": (1, 2, 3)}, ValueError, "dilation"),
        ({"dilation": 2**70}, ValueError, "dilation"),
        ({"fill_value": 1j}, ValueError, "fill_value"),
        ({"fill_value": 1e300}, ValueError, "fill_value"),
        ({"v": [[1], [1, 2]]}, ValueError, "v: "),
        ({"fill_value": "0"}, TypeError, "fill_value"),
        ({"mode": "same", "dilation": 10, "boundary": "edge"}, ValueError, "spans 21"),
        ({"mode": "valid", "dilation": 10, "fill_value": 1}, ValueError, "spans 21"),
        ({"v": np.ones((2, 2, 2))}, ValueError, "3 dimensions"),
        ({"v": []}, ValueError, "v cannot be empty"),
    ],
)
def test_bad_convolution_arguments(device, options, error, message):
    with pytest.raises(error, match=message):
        syclten.convolve(**{"a": device.put(A), "v": V, **options})


@pytest.mark.parametrize("dtype", ["i2", "f4", "c8"])
def test_a_device_takes_the_other_byte_order(device, dtype):
    x = random((3, 8), dtype)
    swapped, upload = x.astype(x.dtype.newbyteorder()), device.device.asarray
    assert_matches(upload(swapped), x, tolerance=0)
    assert_matches(upload(swapped.T[::-2]), x.T[::-2], tolerance=0)
    assert_matches(upload([swapped[0], swapped[1]]), x[:2], tolerance=0)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_a_matrix_is_read_as_a_plain_array(native):
    x = random((3, 700))
    result = syclten.sum(np.matrix(x), 1)
    assert type(result) is np.ndarray
    assert_matches(result, x.sum(1))
