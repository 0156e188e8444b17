"""Products of floats give a serial loop's answer, wherever a block's own product would stray."""

import numpy as np
import pytest

import syclten
from syclten._ops.lines import tuning
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import ChainedScanSpec, RepairSpec
from tests.dask_arrays import chunked
from tests.targets import to_host

LONG = 70_001  # which every schedule cuts into pieces


def assert_close(result, expected, tolerance=1e-4):
    """Element by element, as magnitudes differ widely; zeros and infinities by their signs too."""
    result = to_host(result)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    tiny = np.finfo(expected.dtype).tiny
    np.testing.assert_allclose(result, expected, rtol=tolerance, atol=tiny)
    if expected.dtype.kind == "f":
        numbers = ~np.isnan(expected)
        np.testing.assert_array_equal(np.signbit(result[numbers]), np.signbit(expected[numbers]))


def spliced(line, at, *values):
    line = line.copy()
    line[at : at + len(values)] = values
    return line


def hard_factors(n, dtype="f4"):
    """One kind of line in each row."""
    rng, info = np.random.default_rng(n), np.finfo(dtype)
    big, signs = 2.0 ** (info.maxexp * 3 // 4), rng.choice([-1, 1], n).astype(dtype)
    growing, middle = signs * rng.integers(2, 9, n).astype(dtype), n // 2 - 2
    swings = np.resize(np.array([big, big, 1 / big, 1 / big], dtype), n) * signs
    rows = [
        spliced(growing, 3, 0),  # zero, and then blocks that overflow
        spliced(growing, 0, 1 / big, 1 / big),  # likewise after an underflow
        spliced(1 / growing, 0, big, big),  # infinity, and then blocks that underflow
        spliced(spliced(growing, 0, big, big), n - 2, 0),  # NaN from there on
        spliced(spliced(growing, 0, 0), n - 2, np.inf),
        spliced(signs, middle, np.nan),
        spliced(signs, middle, big, big, 1 / big, 1 / big),  # an overflow lasts
        spliced(signs, middle, 1 / big, 1 / big, big, big),
        *safe_factors(n, dtype),
        spliced(swings, 0, 1 / big, 1, 1, 1),
    ]
    return np.array(rows, dtype)


def safe_factors(n, dtype="f4"):
    """Blocks overflow or underflow, but no product from the start of a line does."""
    big = 2.0 ** (np.finfo(dtype).maxexp * 3 // 4)
    signs = np.random.default_rng(n).choice([-1, 1], n).astype(dtype)
    rows = [np.resize(np.array([big, 1 / big], dtype), n)]
    for far in (big, 1 / big):
        rows.append(spliced(spliced(signs, 0, 1 / far), n - 4, far, 3 * far, 1 / far))
        rows.append(spliced(spliced(signs, 0, 1 / far), n // 2, far, far))
    return np.array(rows, dtype)


def hard_steps(n, dtype="f4"):
    """`a`, `b` and `initial`, with one kind of line in each row."""
    rng, ones = np.random.default_rng(n), np.ones(n)
    big, zeros, noise = 2.0 ** (np.finfo(dtype).maxexp * 3 // 4), 0 * ones, rng.uniform(-1, 1, n)
    rows = [
        (1.5 * ones, spliced(zeros, n - 4, 1), 0),  # at rest until near the end
        (spliced(-3 * ones, 2, 0), zeros, 5),
        (2 * ones, -ones, 1),  # a fixed point, though a block's terms cancel
        (1.5 * ones, noise, 9),  # infinite, with one sign
        (spliced(ones / 2, 0, big, big), noise, 1),
        (spliced(ones / 1024, n - 2, 0), spliced(ones, 1, np.inf), 0),
        (spliced(ones, n // 2, big, big), zeros, 1 / big),
        (spliced(ones, n // 2, 1 / big, 1 / big), zeros, big),
    ]
    return tuple(np.array(column, dtype) for column in zip(*rows, strict=True))


def serial_products(x, axis=-1):
    with np.errstate(all="ignore"):
        return np.cumprod(x, axis)


def serial_recurrence(a, b, initial):
    y, state = np.empty_like(b), initial
    with np.errstate(all="ignore"):
        for i in range(b.shape[-1]):
            y[..., i] = state = a[..., i] * state + b[..., i]
    return y


@pytest.mark.parametrize("n", [7, 300, LONG])
def test_running_products_of_rows_and_of_columns(target, n):
    x = hard_factors(n)
    assert_close(syclten.cumprod(target.put(x), 1), serial_products(x))
    assert_close(syclten.cumprod(target.put(x.T), 0), serial_products(x).T)
    for line in x:
        assert_close(syclten.cumprod(target.put(line)), serial_products(line))


@pytest.mark.parametrize("dtype", ["f8", "c8"])
def test_running_products_in_other_dtypes(tuned, dtype):
    for line in hard_factors(LONG, np.finfo(dtype).dtype).astype(dtype):
        if line.dtype.kind == "c":
            line[1::3] *= 1j
        assert_close(syclten.cumprod(tuned.put(line)), serial_products(line))


@pytest.mark.parametrize("n", [300, LONG])
def test_recurrences_that_grow(target, n):
    a, b, initial = hard_steps(n)
    expected = serial_recurrence(a, b, initial)
    result = syclten.linear_recurrence(target.put(a), target.put(b), initial=initial)
    assert_close(result + 0, expected + 0)
    result = syclten.linear_recurrence(target.put(a.T), target.put(b.T), axis=0, initial=initial)
    assert_close(result + 0, expected.T + 0)
    for i, line in enumerate(expected):
        result = syclten.linear_recurrence(target.put(a[i]), target.put(b[i]), initial=initial[i])
        assert_close(result + 0, line + 0)


def test_segments_backwards_and_exclusive(tuned):
    x = hard_factors(LONG)[[0, 6, 9]]
    starts = np.arange(x.size) % LONG == 0
    expected = np.insert(serial_products(x)[:, :-1], 0, 1, axis=1).ravel()[::-1]
    options = {"segments": tuned.put(starts), "reverse": True, "exclusive": True}
    assert_close(syclten.scan(tuned.put(x.ravel()[::-1]), "multiply", **options), expected)


def test_in_place_flattened_and_lazily(tuned):
    line = hard_factors(LONG - 1)[9]
    expected, x = serial_products(line), tuned.put(line)
    assert_close(syclten.cumprod(tuned.put(line.reshape(100, -1), "F")), expected)
    assert_close((syclten.lazy(x).cumprod() * 2).eval(), expected * 2)
    assert syclten.cumprod(x, out=x) is x
    assert_close(x, expected)


def test_in_one_pass(grouped, launches, monkeypatch):
    monkeypatch.setattr(tuning, "GPU_CHAIN_BYTES", 0)
    for line in hard_factors(LONG):
        assert_close(syclten.cumprod(grouped.put(line)), serial_products(line))
    a, b, initial = hard_steps(LONG)
    for i, line in enumerate(serial_recurrence(a, b, initial)):
        steps = grouped.put(a[i]), grouped.put(b[i])
        assert_close(syclten.linear_recurrence(*steps, initial=initial[i]) + 0, line + 0)
    assert {ChainedScanSpec, RepairSpec} <= {type(launch.spec) for launch in launches}


@pytest.mark.parametrize("chain_bytes", [0, tuning.GPU_CHAIN_BYTES])
def test_ordinary_data_needs_no_repair(tuned, launches, monkeypatch, chain_bytes):
    """A repair is serial, and would hide a wrong guess from the other tests."""
    monkeypatch.setattr(tuning, "GPU_CHAIN_BYTES", chain_bytes)
    monkeypatch.setattr(LinePlanner, "_repair", lambda *arguments: None)
    decays, terms = np.random.default_rng(0).uniform(0.5, 1, (2, LONG)).astype("f4")
    assert_close(syclten.cumprod(tuned.put(decays)), serial_products(decays))
    result = syclten.linear_recurrence(tuned.put(decays), tuned.put(terms), initial=np.float32(1))
    assert_close(result, serial_recurrence(decays, terms, np.float32(1)))


@pytest.mark.parametrize("chunks", [41, 150])
def test_chunks_take_turns(device, chunks):
    x = hard_factors(300)
    result = syclten.cumprod(chunked(x, (8, chunks), device), 1)
    assert_close(result.compute(), serial_products(x))
    result = syclten.scan(
        chunked(x[:, ::-1], (-1, chunks), device), "multiply", reverse=True, exclusive=True
    )
    assert_close(result.compute(), np.insert(serial_products(x)[:, :-1], 0, 1, axis=1)[:, ::-1])

    a, b, initial = hard_steps(300)
    result = syclten.linear_recurrence(a, chunked(b, (-1, chunks), device), initial=initial)
    assert_close(result.compute() + 0, serial_recurrence(a, b, initial) + 0)
