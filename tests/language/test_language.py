"""The kernel language means the same in each dialect."""

import numpy as np
import pytest

from syclten._arrays.placement import place
from syclten._core.dtypes import record_dtype
from syclten._core.errors import CompileError
from syclten._core.launches import Index, Local, Radix, Scalar, Word
from syclten._core.views import View
from tests.language.probes import Probe, run
from tests.targets import POISON, assert_matches, random, run_python


def poisoned(shape, dtype):
    return np.full(shape, POISON, dtype)


@pytest.mark.parametrize(("dtype", "lanes"), [("u1", 64), ("f4", 8), ("c8", 4)])
def test_packets(device, dtype, lanes):
    lanes = lanes if device.device.backend == "native" else min(lanes, 16)
    a, b = source = random((2, lanes), dtype)
    c, sevens = np.dtype(dtype).type(5), np.full(lanes, 7, dtype)
    sevens[1] = b[-1]
    expected = [
        a * b - c,
        a * b + c,
        np.where(a < b, a, c),
        source.ravel()[3 : 3 + lanes],
        a.conj()[::-1],
        sevens,
        np.arange(lanes),
        np.maximum(a, b) + 1,
        np.minimum(a.real, b.real) - np.maximum(a.real, b.real),
    ]
    arrays = [source, poisoned((9, lanes), dtype)]
    _, result = run(device, Probe("packets", (dtype, lanes)), arrays, Scalar.of(c, c.dtype))
    assert_matches(result, np.array(expected).astype(dtype))


def test_casts(device):
    halves = np.arange(0, 2**16, 64, "u2").view("f2")
    floats = random(1024) * np.logspace(-9, 6, 1024, dtype="f4")
    cases = [
        (halves, "f4"),
        (floats, "f2"),
        (floats, "u1"),
        (floats, "i4"),
        (random(1024, "i1"), "u4"),
        (random(1024, "u8"), "f4"),
        (random(1024, "i8"), "i2"),
        (random(1024, "u1") // 128 * 6, "?"),
        (random(1024, "?"), "c8"),
    ]
    source = np.zeros((len(cases), 8192), "u1")
    for row, (values, _) in zip(source, cases, strict=True):
        row[: values.nbytes] = values.view("u1")
    probe = Probe("casts", (8, 8192, tuple((values.dtype.str, new) for values, new in cases)))
    _, result = run(device, probe, [source, poisoned(source.shape, "u1")], groups=128)
    for row, (values, new) in zip(result, cases, strict=True):
        with np.errstate(over="ignore", invalid="ignore"):  # Arm flags a signalling NaN
            wide = values.astype("i4") if values is floats and new == "u1" else values
            assert_matches(row.view(new)[:1024], wide.astype(new), tolerance=0)


def test_indices(device):
    shape, flats = np.array([40_000, 300, 7]), np.array([0, 6, 7, 2099, 2100, 83_999_999, 12_345])
    arguments = Index(shape.tolist()), Radix.of(shape.tolist()), Word(1)
    arrays = [flats, poisoned((len(flats), 16), "i8")]
    _, result = run(device, Probe("indices"), arrays, *arguments, groups=len(flats), words=(9, 3))
    for flat, row in zip(flats, result, strict=True):
        index = np.array(np.unravel_index(flat, shape))
        nearby = index + np.array([0, 1, -2])
        assert row.tolist() == [
            *np.concatenate([index, index + np.array([2**33 * shape[0], 0, 0]), index]).tolist(),
            ((nearby >= 0) & (nearby < shape)).all(),
            (2 * np.array([*index[:2], 5]) - 1) @ shape,
            np.clip(index, 1, shape - 2).prod() * 9,
            flat * 2**20 // 300,
            (index[2] + 9) // 7,
            flat,
            index[flat % 3],
        ]


@pytest.mark.parametrize("bounds", [(2, 31, 4), (5, 6, 9), (3, 3, 1), (0, -4, 2)])
def test_loops(device, bounds):
    (result,) = run(device, Probe("loops"), [poisoned(5, "i8")], *bounds)
    start, stop, _ = bounds
    assert result.tolist() == [
        sum(range(*bounds)),
        sum(j for i in range(*bounds) for j in range(i)),
        sum(i for i in range(start, min(stop, 21)) if i % 3),
        len(range(0, stop, 3)) + len(range(2, stop, 3)),
        len(range(1, stop, 3)),
    ]


def test_records(device):
    kinds = ("i1", "f4", "c8")
    dtype = record_dtype(*map(np.dtype, kinds))
    rows, filler = [(n, n + 0.5, n * 1j) for n in range(4)], (9, 8, 7j)
    scalars = tuple(map(Scalar.of, filler, map(np.dtype, kinds)))
    arrays = [np.array(rows, dtype).view("u1"), poisoned(12 * dtype.itemsize, "u1")]
    _, result, sums = run(device, Probe("records", kinds), [*arrays, poisoned(4, "f4")], scalars)
    assert result.view(dtype).tolist() == [
        *((2 * n, 3.5 - n, -n * n) for n in range(4)),
        *(filler, filler, *rows[2:]),
        *((n, n, n) for n in range(4)),
    ]
    assert sums.tolist() == [0.5, 2.5, 4.5, 6.5]


@pytest.mark.parametrize("stride", [3, 0, -5])
def test_memory(device, stride):
    source, expected = random(32), poisoned(21, "f4")
    _, result = run(device, Probe("memory"), [source, expected], Local(16), Local(4), stride)
    expected[1:5] = source[20 + stride * np.arange(4)]
    expected[12:4:-2] = source[3:7]
    expected[16:20] = source[5:9] + source[30]
    assert_matches(result, expected, tolerance=0)


@pytest.mark.parametrize("length", [48, 37, 1])
def test_readers_and_writers(device, length):
    source, expected = random(50, "i1"), poisoned(150, "i4")
    backwards = View(0, source.dtype, (length,), (-1,), offset=49)
    spread = View(1, expected.dtype, (length,), (3,), offset=1)
    probe = Probe("doubler", (backwards.spec(), spread.spec(), 16))
    arguments = backwards.arguments(), spread.arguments(), length
    _, result = run(device, probe, [source, expected], *arguments, groups=3)
    expected[1::3][:length] = 2 * source[::-1][:length]
    assert_matches(result, expected)


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8"])
def test_atomics(device, dtype):
    values = random(200_000, dtype)
    arrays = [values, np.array([0, values[0], values[0], 0, 0], dtype), np.zeros_like(values)]
    probe = Probe("atomics", (dtype,))
    _, cells, tickets = run(device, probe, arrays, Local(8), groups=len(values))
    folded = np.bitwise_xor.reduce(values), (2 * values).sum(dtype=dtype)
    assert cells.tolist() == [len(values), values.min(), values.max(), *folded]
    assert_matches(np.sort(tickets), np.arange(len(values), dtype=dtype))


def test_atomics_refuse_floats(device):
    with pytest.raises(CompileError, match="atomics take one integer of 32 or 64 bits"):
        run(device, Probe("atomics", ("f4",)), [random(5)] * 3, Local(8))


@pytest.mark.parametrize(("dtype", "words"), [("i2", 1), ("c8", 2)])
def test_messages(device, dtype, words):
    source = random(1, dtype)
    arrays = [source, np.zeros(4, "u8"), poisoned(1, dtype), poisoned(2, "i8")]
    _, mailbox, result, arrivals = run(device, Probe("messages", (dtype,)), arrays)
    assert arrivals.tolist() == [False, True]
    assert np.flatnonzero(mailbox).tolist() == list(range(1, 1 + words))
    assert_matches(result, source, tolerance=0)


def test_barriers(device):
    items = min(64, place({"x": device.put([0])}).engine.hardware.max_items)
    source = random((5, items), "i4")
    arrays = [source, poisoned(source.shape, "i4")]
    _, result = run(device, Probe("barriers", items=items), arrays, Local(4 * items), groups=5)
    assert_matches(result, source[:, ::-1])


def test_a_native_group_is_one_work_item(native):
    with pytest.raises(CompileError, match="one work-item, not 2"):
        run(native, Probe("barriers", items=2), [random(2, "i4")] * 2, Local(8))


@pytest.mark.no_device
def test_an_unknown_dialect_is_refused():
    finished = run_python(script="import syclten._device.dialect", _SYCLTEN_DIALECT="metal")
    assert "there is no dialect named 'metal'" in finished.stderr
