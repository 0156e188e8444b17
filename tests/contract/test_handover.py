"""What `method="auto"` hands to NumPy's BLAS, and to a GPU's tensor cores."""

import numpy as np
import pytest

import syclten
from tests.targets import assert_matches, random

LARGE = [
    ((3001, 2900), (2900,)),
    ((2900,), (2900, 3001)),
    ((901, 803), (803, 800)),
    ((2, 1, 901, 803), (2, 803, 800)),
]


@pytest.mark.parametrize("shapes", LARGE, ids=str)
def test_large_products(native, launches, shapes, order):
    a, b = (np.asarray(random(shape, seed=len(shape)), order=order) for shape in shapes)
    expected = (a.astype("f8") @ b.astype("f8")).astype("f4")
    assert_matches(syclten.matmul(a, b), expected)
    assert not launches or (order == "F" and a.ndim > 2)
    native.check(lambda out: syclten.matmul(a, b, out=out), expected)


def test_a_tensordot_of_any_axes(native, launches):
    a, b = random((30, 28, 29, 31), "c8"), random((31, 27, 28, 25), "c8", seed=1)
    axes = (1, 3), (2, 0)
    assert_matches(syclten.tensordot(a, b, axes), np.tensordot(a, b, axes))
    assert not launches


def test_what_numpy_would_loop_over_stays_ours(native, launches):
    a, b = random((901, 1606))[:, ::2], random((803, 800))[::-1]
    assert_matches(syclten.matmul(a, b), a.copy() @ b.copy())
    assert launches


def test_an_overflow_raises_no_warning(native):
    a = np.full((901, 901), 1e30, "f4")
    assert np.isposinf(syclten.matmul(a, a)).all()


@pytest.mark.parametrize(
    ("dtype", "result"), [("f2", "f2"), ("i1", "i1"), ("u1", "u1"), ("i1", "i4"), ("u1", "i4")]
)
def test_narrow_products_are_summed_in_32_bits(device, dtype, result, order):
    if device.device.backend != "cuda":
        pytest.skip("only NVIDIA's GPUs hand these over")
    a, b = random((131, 70_001), dtype), random((70_001, 150), dtype, seed=1)
    exact = a.astype("f8") @ b.astype("f8")
    expected = (exact if dtype == "f2" else exact.astype("i8")).astype(result)
    x, y = device.put(a, order), device.put(b, order)
    device.check(lambda out: syclten.matmul(x, y, out, dtype=result), expected, tolerance=1e-3)
