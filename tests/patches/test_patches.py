"""`extract_patches` and `fold_patches`."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from tests.targets import assert_matches, random, to_host


def windows(x, patch, stride=1, dilation=1, padding=0, order="C"):
    strides, dilations = np.broadcast_to(stride, x.ndim), np.broadcast_to(dilation, x.ndim)
    reach = (np.array(patch) - 1) * dilations + 1
    every = np.lib.stride_tricks.sliding_window_view(np.pad(x, padding), reach)
    picked = every[tuple(slice(None, None, step) for step in (*strides, *dilations))]
    stack = picked.reshape((-1, *patch), order=order)
    return stack if order == "C" else np.moveaxis(stack, 0, -1)


def folded(patches, shape, patch, **options):
    positions = windows(np.arange(1, np.prod(shape) + 1).reshape(shape), patch, **options)
    sums = np.bincount(positions.ravel(), patches.ravel(), minlength=np.prod(shape) + 1)
    return sums[1:].reshape(shape).astype(patches.dtype)


CASES = [
    ((3000,), (7,), {}),
    ((900,), (300,), {"stride": 7}),
    ((23, 190), (5, 5), {}),
    ((9, 11), (9, 11), {}),
    ((6, 700), (2, 3), {}),
    ((5, 1500), (3, 4), {"padding": 2}),
    ((4, 5, 40), (2, 3, 3), {}),
    ((19, 30), (3, 4), {"stride": (2, 3), "dilation": (3, 2), "padding": ((4, 1), (0, 7))}),
    ((2, 3), (4, 5), {"padding": 1}),
    ((7, 9, 3), (2, 3, 3), {"stride": 2}),
]


@pytest.mark.sanitize
@pytest.mark.parametrize(("shape", "patch", "options"), CASES, ids=str)
def test_extracting_and_folding(tuned, order, shape, patch, options):
    x, options = random(shape), {**options, "order": order}
    expected = windows(x, patch, **options)
    tuned.check(
        partial(syclten.extract_patches, tuned.put(x), patch, **options), expected, order, 0
    )
    assert syclten.extract_patches(tuned.put(x), patch, **options).flags[f"{order}_CONTIGUOUS"]

    patches = random(expected.shape, seed=1)
    fold = partial(syclten.fold_patches, tuned.put(patches), shape, **options)
    tuned.check(fold, folded(patches, shape, patch, **options))
    # The adjoint identity: <extract(x), patches> = <x, fold(patches)>.
    back = to_host(fold()).astype("f8")
    assert np.vdot(expected.astype("f8"), patches) == pytest.approx(np.vdot(x, back), rel=1e-5)


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "c16"])
def test_dtypes_and_views(device, dtype):
    x = random((20, 30), dtype)
    patches = syclten.extract_patches(device.put(x)[::-1, 1::2], (4, 5), stride=(4, 5))
    assert_matches(patches, windows(x[::-1, 1::2], (4, 5), (4, 5)), tolerance=0)
    assert_matches(
        syclten.fold_patches(patches, (20, 15), stride=(4, 5)), x[::-1, 1::2], tolerance=0
    )


def test_an_empty_array_can_be_padded(device):
    call = partial(syclten.extract_patches, device.put(np.zeros(0, "f4")), 2, padding=2)
    device.check(call, np.zeros((3, 2), "f4"))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: syclten.extract_patches(x, (4, 6), padding=1), ValueError, "spans 6.*only 5"),
        (lambda x: syclten.extract_patches(x, (2,)), ValueError, "each of 2 axes"),
        (lambda x: syclten.extract_patches(x, (0, 1)), ValueError, "patch_shape"),
        (lambda x: syclten.extract_patches(x, (1, 1), padding=-1), ValueError, "padding"),
        (lambda x: syclten.extract_patches(x, (1, 1), padding=1.0), TypeError, "padding"),
        (lambda x: syclten.extract_patches(x, (1, 1), padding=(1, 2, 3)), ValueError, "padding"),
        (lambda x: syclten.extract_patches(x, (1, 1), order="K"), ValueError, "order"),
        (lambda x: syclten.extract_patches(x, (1, 1), padding=2**40), MemoryError, "no room"),
        (lambda x: syclten.fold_patches(x, (5,)), ValueError, r"gives \(3, 3\)"),
        (lambda x: syclten.fold_patches(x, (5, 5)), ValueError, "3 dimensions"),
    ],
)
def test_bad_arguments(device, call, error, message):
    with pytest.raises(error, match=message):
        call(device.put(random((2, 3))))


@given(data=st.data())
def test_random_layouts(tuned, data):
    shape, patch, stride, dilation = (
        data.draw(st.tuples(*[st.integers(*bounds)] * 2))
        for bounds in [(9, 40), (4, 5), (1, 3), (1, 2)]
    )
    options = {"stride": stride, "dilation": dilation, "padding": data.draw(st.integers(0, 6))}
    x = random(shape)
    assert_matches(
        syclten.extract_patches(tuned.put(x), patch, **options), windows(x, patch, **options), 0
    )


def test_other_axes_are_a_batch(device, order):
    x, options = random((7, 2, 9, 3)), {"stride": (2, 1), "padding": 1, "order": order}
    each = [[windows(x[:, i, :, j].T, (4, 3), **options) for j in range(3)] for i in range(2)]
    expected = np.array(each) if order == "C" else np.moveaxis(each, (0, 1), (-2, -1))
    options["axes"] = (2, 0)
    patches = syclten.extract_patches(device.put(x), (4, 3), **options)
    assert_matches(patches, expected, tolerance=0)
    assert_matches(syclten.lazy(device.put(x)).extract_patches((4, 3), **options).eval(), expected)
    back = to_host(syclten.fold_patches(patches, x.shape, **options))
    assert np.vdot(expected, expected) == pytest.approx(np.vdot(x, back), rel=1e-5)
