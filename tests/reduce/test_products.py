"""No partial product of floats overflows or underflows, however the factors are grouped."""

import numpy as np
import pytest

import syclten
from tests.dask_arrays import chunked
from tests.scan.test_float_products import LONG, assert_close, hard_factors, safe_factors, spliced


def exact_products(x):
    """Of each row, by adding the exponents as integers."""
    fractions, exponents = np.frexp(x.astype("f8"))
    with np.errstate(all="ignore"):
        logarithms = np.log2(abs(fractions)).sum(1)
        whole = np.nan_to_num(logarithms, posinf=0, neginf=0).round().astype(int)
        signs = np.copysign(1, x).prod(1)
        return np.ldexp(signs * 2 ** (logarithms - whole), exponents.sum(1) + whole).astype(x.dtype)


def factors(n, dtype="f4"):
    info, ones = np.finfo(dtype), np.ones(n, dtype)
    faint = np.sqrt(info.smallest_subnormal) * 1.3  # whose square has one bit
    rows = [
        np.resize(np.array([2, 0.5], dtype), n),  # the even ones overflow, and the odd underflow
        spliced(ones, 1, info.smallest_subnormal, info.max, 3),
        spliced(ones, 1, info.max, 1 / 3),
        spliced(ones, 1, info.tiny, 1 / 4),
    ]
    for step in (1, 2, 8):  # so that they meet in one lane
        row = ones.copy()
        row[: 3 * step : step] = [faint, faint, 1 / faint][: len(row[: 3 * step : step])]
        rows.append(row)
    return np.concatenate([hard_factors(n, dtype), rows])


@pytest.mark.parametrize("n", [300, pytest.param(7, marks=pytest.mark.wide), LONG])
def test_rows_and_columns(tuned, n):
    x = factors(n)
    assert_close(syclten.prod(tuned.put(x), 1), exact_products(x))
    assert_close(syclten.prod(tuned.put(x.T), 0), exact_products(x))


@pytest.mark.wide
@pytest.mark.parametrize("dtype", ["f8", "c8"])
def test_other_dtypes(tuned, dtype):
    x = safe_factors(LONG, np.finfo(dtype).dtype).astype(dtype)
    x = np.concatenate([x, [spliced(np.full(LONG, 7, dtype), 3, 0)]])
    if x.dtype.kind == "c":
        x[:, 1::3] *= 1j
    assert_close(syclten.reduce(tuned.put(x), "multiply", axis=1), np.prod(x, 1))


@pytest.mark.wide
@pytest.mark.parametrize("initial", [0, 1e-44, -3, 3e38])
def test_initial_is_one_more_factor(device, initial):
    x = np.float32([[2.0**power] * 4 + [np.nan] for power in range(-80, 81, 5)])
    result = syclten.prod(device.put(x), 1, initial=initial, where=~np.isnan(x))
    assert_close(result, exact_products(np.nan_to_num(x, nan=initial)))


def test_chunks(device):
    x = factors(300)
    assert_close(syclten.prod(chunked(x, (-1, 150), device), 1).compute(), exact_products(x))
