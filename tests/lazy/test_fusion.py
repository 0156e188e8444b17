"""What fuses: launches and allocations are counted, beside the values."""

from functools import partial

import numpy as np
import pytest

import syclten
from syclten import lazy
from syclten._arrays.placement import place
from syclten._call.launching import SLACK
from tests.correlate.reference import reference
from tests.patches.test_patches import windows
from tests.targets import assert_matches, random


@pytest.fixture
def evaluate(launches, monkeypatch):
    """Checks a tensor's values, and gives its launches and the bytes allocated beside `out`."""

    def run(target, tensor, expected, tolerance=None):
        expected, allocated = np.asarray(expected), []
        out = target.put(np.full(expected.shape, 77).astype(expected.dtype))
        kind = type(place({"out": out}))
        allocator = kind.allocator

        def counting(placement, shape, dtype, strides):
            allocate = allocator(placement, shape, dtype, strides)
            return lambda: allocated.append(int(np.prod(shape)) * dtype.itemsize) or allocate()

        launches.clear()
        with monkeypatch.context() as patch:
            patch.setattr(kind, "allocator", counting)
            assert tensor.eval(out) is out
        assert_matches(out, expected, tolerance)
        counts = tensor.explain().splitlines()[0].split()
        assert (int(counts[0]), int(counts[2])) == (len(launches), len(allocated))
        return len(launches), sum(nbytes - SLACK for nbytes in allocated)

    return run


@pytest.mark.parametrize("width", [0, 1, 2])
def test_pad_then_convolve(target, evaluate, width):
    x, weights = np.array([1, 2, 3], "f4"), np.array([2, 1], "f4")
    tensor = lazy(target.put(x)).pad(width).correlate(target.put(weights))
    assert evaluate(target, tensor, np.correlate(np.pad(x, width), weights)) == (1, 0)


@pytest.mark.sanitize
def test_stride_convolve_stride(target, evaluate):
    x, weights = random(1300), random(3, seed=1)
    tensor = lazy(target.put(x)).stride(3).correlate(target.put(weights)).stride(2)
    assert evaluate(target, tensor, np.correlate(x[::3], weights)[::2]) == (1, 0)


@pytest.mark.sanitize
def test_a_filter_between_element_wise_steps(target, evaluate):
    x, weights = random((45, 150), "u1"), random((7, 7))
    tensor = abs(lazy(target.put(x)).astype("f4").pad(3, "reflect").correlate(weights)) * 2
    expected = reference("correlate", np.pad(x.astype("f4"), 3, "reflect"), weights, "valid")
    assert evaluate(target, tensor, abs(expected) * 2) == (1, 0)


PADDINGS = {
    "a fill": lambda pad, t: pad(t, ((1, 2), (3, 0)), constant_values=5),
    "two fills": lambda pad, t: pad(t, 2, constant_values=(5, 7)),
    "then a stride": lambda pad, t: pad(t, 4, "symmetric")[::2, 1:],
}


@pytest.mark.sanitize
@pytest.mark.parametrize("name", PADDINGS)
def test_padding_before_a_filter(tuned, evaluate, name):
    x, weights = random((21, 70)), random((3, 4), seed=1)
    tensor = PADDINGS[name](syclten.LazyTensor.pad, lazy(tuned.put(x))).correlate(weights)
    expected = reference("correlate", PADDINGS[name](np.pad, x), weights, "valid")
    assert evaluate(tuned, tensor, expected) == (1, 0)


@pytest.mark.sanitize
@pytest.mark.parametrize("axes", [(0, 1), (2,)])
def test_axes_merge_only_if_every_array_allows_it(device, evaluate, axes):
    x, weights = random((20, 30, 3)), random((3,) * len(axes), seed=1)
    filtered = partial(reference, "correlate", v=weights, mode="same", axes=axes)
    for other in (random(3), random((20, 30, 1)), random((30, 1)), random((3, 30, 20)).T):
        t, on_device = lazy(device.put(x)), device.put(other, "F")
        before = (t - on_device).correlate(weights, "same", axes=axes)
        evaluate(device, before + on_device, filtered(x - other) + other)
    widths = ((1, 1), (0, 0), (0, 2))
    tensor = t.pad(widths, "edge").correlate(weights, "same", axes=axes)
    evaluate(device, tensor, filtered(np.pad(x, widths, "edge")))


def test_padding_is_multiplied_though_a_border_is_left_out(device, evaluate):
    x, weights = random(9), np.array([np.inf, 1, 2], "f4")
    for mode in ("valid", "full"):
        with np.errstate(invalid="ignore"):
            expected = np.convolve(np.pad(x, 1), weights, mode)
        evaluate(device, lazy(device.put(x)).pad(1).convolve(weights, mode), expected)


AFTERWARDS = {
    "a slice": lambda t, y: t[1:, 3:-2:2, ::-3],
    "an index": lambda t, y: t[1, :, 5],
    "a transpose": lambda t, y: t.transpose(2, 0, 1),
    "a reshape": lambda t, y: t.reshape(-1, 5),
    "other arrays": lambda t, y: (t * t - y)[:, ::2].T,
}


@pytest.mark.parametrize("name", AFTERWARDS)
def test_steps_after_a_filter_go_into_its_stores(device, evaluate, name):
    x, weights, y = random((3, 20, 30)), random((2, 3), seed=1), random(30, seed=2)
    filtered = reference("convolve", x, weights, "same")
    tensor = AFTERWARDS[name](lazy(device.put(x)).convolve(weights, "same"), device.put(y))
    assert evaluate(device, tensor, AFTERWARDS[name](filtered, y)) == (1, 0)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "steps",
    [
        lambda t, y: (t * y).cumsum(axis=1)[::2] / y,
        lambda t, y: (t + 1).max(axis=0, keepdims=True)[:, 1::3] - 2,
        lambda t, y: ((t - 1) @ t.T)[3:, ::2] * y[:10],
    ],
    ids=["scan", "reduction", "product"],
)
def test_other_operations_fuse_on_both_sides(tuned, evaluate, steps):
    x, y = random((19, 45)), random(45, seed=1) + 2
    assert evaluate(tuned, steps(lazy(tuned.put(x)), tuned.put(y)), steps(x, y)) == (1, 0)


@pytest.mark.sanitize
def test_a_sum_of_squared_differences(tuned, evaluate):
    x, y = random((300, 1001)), random((300, 1001), seed=1)
    tensor = ((lazy(tuned.put(x)) - tuned.put(y)) ** 2).sum()
    _, allocated = evaluate(tuned, tensor, ((x - y) ** 2).sum())
    assert allocated < x.nbytes / 100


@pytest.mark.sanitize
@pytest.mark.parametrize("width", [12, 300])
def test_patches_are_contracted_without_being_stored(tuned, evaluate, width):
    x, filters, bias = random((9, width)), random((32, 5, 5), seed=1), random(32, seed=2)
    patches = lazy(tuned.put(x)).extract_patches((5, 5))
    tensor = patches.contract(tuned.put(filters), [(1, 1), (2, 2)])
    expected = np.einsum("pij,fij->pf", windows(x, (5, 5)), filters)
    assert evaluate(tuned, tensor, expected) == (1, 0)
    as_image = tensor.reshape(5, -1, 32) + tuned.put(bias)
    assert evaluate(tuned, as_image, expected.reshape(5, -1, 32) + bias) == (1, 0)


def test_patches_fuse_into_other_operations(device, evaluate):
    x = random((9, 30))
    patches = lazy(device.put(x)).extract_patches((2, 3), stride=2, padding=1)
    expected = windows(x, (2, 3), stride=2, padding=1)
    assert evaluate(device, patches.cumsum(axis=2), expected.cumsum(axis=2)) == (1, 0)
    assert evaluate(device, patches.max(axis=1)[::-1], expected.max(axis=1)[::-1]) == (1, 0)
    assert evaluate(device, patches.mean(axis=(1, 2)), expected.mean(axis=(1, 2))) == (1, 0)
    assert evaluate(device, patches.cumsum(axis=0), expected.cumsum(axis=0)) == (2, expected.nbytes)


def test_what_cannot_fuse_makes_a_temporary_that_explain_shows(device, evaluate):
    x = random((8, 40))
    tensor = lazy(device.put(x)).cumsum(axis=1)[:, ::2]
    assert evaluate(device, tensor, x.cumsum(axis=1)[:, ::2]) == (2, x.nbytes)
    assert tensor.explain().splitlines() == [
        "2 launches, 1 temporary",
        "launch 1: scan, on input 1, temporary 1",
        "launch 2: copy, on temporary 1, the result",
        "temporary 1: 1,280 bytes",
    ]


def test_a_slice_between_filters_is_all_that_is_stored(device, evaluate):
    x, weights = random(400), random(3, seed=1)
    halved = np.correlate(x, weights)[::2]
    tensor = lazy(device.put(x)).correlate(weights)[::2].correlate(weights)
    assert evaluate(device, tensor, np.correlate(halved, weights)) == (2, halved.nbytes)


def test_what_is_used_twice_is_computed_once_if_that_is_cheaper(device, evaluate):
    x = random(60)
    t = lazy(device.put(x))

    def difference(a):
        return a[1:] - a[:-1]

    def slow(a):
        return np.sin(np.exp(np.cos(a)))

    assert evaluate(device, difference(t.cumsum()), difference(x.cumsum())) == (2, x.nbytes)
    assert evaluate(device, difference(slow(t)), difference(slow(x))) == (2, x.nbytes)
    assert evaluate(device, difference(t * 2), difference(x * 2)) == (1, 0)
    assert evaluate(device, slow(t) * (1 + slow(t)), slow(x) * (1 + slow(x))) == (1, 0)


def test_an_operation_on_both_sides_of_a_custom_step_runs_once(device, launches):
    x = random(60)
    scanned = lazy(device.put(x)).cumsum()
    tensor = (-scanned).custom(lambda a, out: device.xp.abs(a, out=out), shape=60) + scanned
    assert_matches(tensor.eval(), abs(x.cumsum()) + x.cumsum())
    assert sum(launch.spec.factory.endswith("scan.scan") for launch in launches) == 1


def test_a_changing_number_needs_no_new_kernel(device, launches):
    x = random(50)
    for a, b in [(2, 2), (0.5, 3), (-1.5, 0)]:
        assert_matches((lazy(device.put(x)) * a + b).eval(), x * a + b, tolerance=0)
    assert len(launches) == 3
    assert len(set(launches)) == 1


def test_very_long_chains_are_split_and_reuse_their_temporaries(device, evaluate, launches):
    expected = random(50)
    tensor = lazy(device.put(expected))
    for i in range(1500):
        tensor, expected = ((a * 0.5 + i % 3)[::-1] for a in (tensor, expected))
    count, allocated = evaluate(device, tensor, expected, tolerance=0)
    assert 10 < count < 200
    assert len({launch.spec for launch in launches}) <= 4
    assert allocated == 2 * expected.nbytes
    assert len(repr(tensor).splitlines()) < 50


def test_a_chain_that_doubles_at_each_step_stays_small(device, evaluate):
    x = random(50) + 2
    tensor, expected = lazy(device.put(x)), x
    t = tensor
    for _ in range(40):
        tensor, expected = (tensor + t / tensor) / 2, (expected + x / expected) / 2
    assert evaluate(device, tensor, expected)[0] < 5
