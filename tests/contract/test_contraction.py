"""`matmul`, `tensordot` and `contract`, on every device, schedule and layout."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

import syclten
from syclten._ops.contract import tuning as schedules
from syclten._ops.contract.specs import ContractionSpec
from syclten._ops.copy.specs import CopySpec
from tests.scan.test_scans import last_nonzero, sparse
from tests.targets import DTYPES, assert_matches, random, to_host


def exactly(function, a, b, *arguments):
    dtype = np.result_type(a, b)
    wide = np.result_type(dtype, "f8") if dtype.kind in "fc" else dtype
    return np.asarray(function(a.astype(wide), b.astype(wide), *arguments)).astype(dtype)


@pytest.mark.sanitize
@pytest.mark.parametrize("orders", ["CCC", "CFC", "FCC", "FFC", "CCF", "FFF"])
def test_mixed_layouts_with_ragged_edges(tuned, orders):
    a, b = random((203, 141)), random((141, 275), seed=1)
    call = partial(syclten.matmul, tuned.put(a, orders[0]), tuned.put(b, orders[1]))
    tuned.check(call, exactly(np.matmul, a, b), orders[2])


@pytest.mark.sanitize
@pytest.mark.parametrize("which", [0, 1, -1])
def test_every_blocking(tuned, launches, monkeypatch, which):
    every = schedules.blockings
    monkeypatch.setattr(schedules, "blockings", lambda *key: [every(*key)[which]])
    for m, k, n in [(400, 300, 270), (5, 1, 5), (7, 9001, 9)]:
        a, b = random((m, k)), random((k, n), seed=1)
        tuned.check(partial(syclten.matmul, tuned.put(a), tuned.put(b)), exactly(np.matmul, a, b))
    assert sum(isinstance(launch.spec, ContractionSpec) for launch in launches) == 6


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("a_shape", "b_shape", "pairs"),
    [
        ((9, 20, 7), (11, 20, 16), [(1, 1)]),
        ((9, 5, 7, 6), (6, 3, 5, 10), [(3, 0), (1, 2)]),
        ((4, 5, 9, 6), (6, 8, 4, 5), [(1, -1), (0, 2), (3, 0)]),
        ((4, 5), (7, 3), []),
        ((4, 5), (5, 4), [(0, 1), (1, 0)]),
    ],
)
def test_pairs(tuned, order, a_shape, b_shape, pairs):
    a, b = random(a_shape), random(b_shape, seed=1)
    axes = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    expected, operands = exactly(np.tensordot, a, b, axes), (tuned.put(a, order), tuned.put(b))
    tuned.check(partial(syclten.contract, *operands, pairs), expected)
    tuned.check(partial(syclten.contract, *operands, pairs[::-1]), expected)
    tuned.check(partial(syclten.tensordot, *operands, axes), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((70_001,), (70_001,)),
        ((90, 301), (301,)),
        ((301,), (301, 90)),
        ((3, 40_001), (40_001, 2)),
        ((99, 1), (1, 70)),
        ((500, 3, 3), (500, 3, 3)),
        ((30, 9, 17), (30, 17, 12)),
        ((4, 1, 9, 7), (3, 7, 8)),
        ((7,), (3, 7, 8)),
        ((5, 0), (0, 40)),
        ((0, 5), (5, 40)),
    ],
    ids=str,
)
def test_matmuls_shapes(target, a_shape, b_shape):
    a, b = random(a_shape), random(b_shape, seed=1)
    target.check(partial(syclten.matmul, target.put(a), target.put(b)), exactly(np.matmul, a, b))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_dtypes(tuned, dtype):
    a, b = random((37, 21), dtype), random((21, 70), dtype, seed=1)
    tuned.check(partial(syclten.matmul, tuned.put(a), tuned.put(b)), exactly(np.matmul, a, b))


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("a_shape", "b_shape", "dtype"),
    [
        ((5003, 3), (3, 3), "f4"),
        ((3, 3), (3, 5003), "f4"),
        ((701, 4, 4), (701, 4, 4), "f4"),
        ((61, 53, 3), (3,), "f2"),
        ((301, 2, 2), (2, 5), "c8"),
        ((1001, 3), (3, 3), "u1"),
        ((1001, 3), (3, 3), "?"),
    ],
)
def test_few_terms(tuned, launches, order, a_shape, b_shape, dtype):
    a, b = random(a_shape, dtype), random(b_shape, dtype, seed=1)
    call = partial(syclten.matmul, tuned.put(a, order)[..., ::-1], tuned.put(b), method="tiled")
    tuned.check(call, exactly(np.matmul, a[..., ::-1], b))
    assert all(isinstance(x.spec, CopySpec) for x in launches) == (tuned.schedule == "gpu")


def test_an_outer_product_of_bools(cpu):
    a, b = random(23, "?"), random(100, "?", seed=1)
    cpu.check(partial(syclten.tensordot, cpu.put(a), cpu.put(b), 0), np.outer(a, b))


@pytest.mark.parametrize(("given", "dtype"), [("i1", "i4"), ("f8", "f4")])
def test_dtype_is_that_of_the_products_too(device, given, dtype):
    a, b = random((37, 21), given), random((21, 70), given, seed=1)
    expected, x, y = np.matmul(a, b, dtype=dtype), device.put(a), device.put(b)
    device.check(partial(syclten.matmul, x, y, dtype=dtype), expected)
    device.check(partial(syclten.tensordot, x, y, 1, dtype=dtype), expected)
    device.check(partial(syclten.contract, x, y, [(1, 0)], dtype=dtype), expected)
    assert_matches(np.matmul(syclten.lazy(x), b, dtype=dtype).eval(), expected)
    assert_matches(syclten.matmul(x, y, dtype="f4", method="blas"), np.matmul(a, b, dtype="f4"))


def test_a_dtype_that_cannot_serve_is_refused():
    x = np.ones((2, 2), "i4")
    with pytest.raises(TypeError, match="b is float64, which cannot be cast to dtype=int64"):
        syclten.matmul(x, x / 2, dtype=int)
    with pytest.raises(TypeError, match="dtype is int32, but these operators give bool"):
        syclten.contract(x, x, [(1, 0)], add="logical_or", dtype="i4")
    with pytest.raises(TypeError, match="dtype object is not supported"):
        syclten.matmul(x, x, dtype=object)


def test_operands_that_differ_in_every_way(target):
    a, b = random((40, 66), "i2"), random((90, 33), seed=1)
    call = partial(syclten.matmul, target.put(a)[::-1, ::2], target.put(b)[3::2].T)
    target.check(call, exactly(np.matmul, a[::-1, ::2], b[3::2].T))


def test_integers_keep_bits_beyond_2_to_the_53(target):
    rng = np.random.default_rng(7)
    a, b = rng.integers(2**28, 2**29, (3, 6, 4)), rng.integers(2**28, 2**29, (5, 6))
    call = partial(syclten.tensordot, target.put(a), target.put(b), axes=([1], [-1]))
    target.check(call, np.tensordot(a, b, axes=([1], [-1])))


@pytest.mark.parametrize("method", ["auto", "tiled", "blas"])
def test_every_method_keeps_each_bit_and_minds_outs_strides(device, method):
    a, shuffle = random((128, 128)), np.random.default_rng(5).permutation(128)
    permutation = device.put(np.eye(128, dtype="f4")[:, shuffle])
    for order in "CF":
        call = partial(syclten.matmul, device.put(a), permutation, method=method)
        device.check(call, a[:, shuffle], order, tolerance=0)
        out = device.put(np.zeros_like(a), order)
        assert call(out=out) is out
        assert_matches(out, a[:, shuffle], tolerance=0)
    x = device.put(a)
    assert_matches(syclten.matmul(x, permutation, x, method=method), a[:, shuffle], tolerance=0)
    mixed = partial(syclten.tensordot, device.put(a), np.eye(128, dtype="i1"), 1, method=method)
    device.check(mixed, a, tolerance=0)


@pytest.mark.parametrize("method", ["auto", "blas"])
def test_broadcast_operands(device, method):
    row, b = random(3), random((2, 3, 3), seed=1)
    a, expected = device.xp.broadcast_to(device.put(row), (5, 3)), np.tile(row, (5, 1))
    device.check(partial(syclten.matmul, a, device.put(b), method=method), expected @ b)
    call = partial(syclten.tensordot, a, device.put(b[0]), 1, method=method)
    device.check(call, expected @ b[0])


def test_blas_refuses_what_it_cannot_do_exactly(device, monkeypatch):
    x = device.put(random((9, 9)))
    with pytest.raises(ValueError, match="only adds"):
        syclten.contract(x, x, [(1, 0)], add="minimum", method="blas")
    with pytest.raises(ValueError, match="int32"):
        syclten.matmul(x.astype("i4"), x.astype("i4"), method="blas")
    syclten.matmul(x, x, method="blas")  # of which the next is a repeat
    monkeypatch.setenv("CUPY_TF32", "1")
    with pytest.raises(ValueError, match="CUPY_TF32"):
        syclten.matmul(x, x, method="blas")


@pytest.mark.parametrize("method", ["auto", "blas"])
def test_numpy_operands_give_what_numpy_gives(native, method):
    x = random(9)
    assert type(syclten.matmul(x, x, method=method)) is np.float32
    assert type(syclten.tensordot(x, x, 1, method=method)) is np.ndarray


def test_shortest_paths(tuned):
    rng = np.random.default_rng(0)
    lengths = np.where(rng.random((70, 70)) < 0.04, rng.integers(1, 99, (70, 70)), np.inf).astype(
        "f4"
    )
    np.fill_diagonal(lengths, 0)
    paths = tuned.put(lengths)
    for _ in range(7):
        syclten.contract(paths, paths, [(1, 0)], add="minimum", multiply="add", out=paths)
    assert_matches(paths, csgraph.shortest_path(lengths).astype("f4"), tolerance=0)
    nothing = partial(
        syclten.contract, paths[:, :0], paths[:0], [(1, 0)], add="minimum", multiply="add"
    )
    tuned.check(nothing, np.full_like(lengths, np.inf))


@pytest.mark.parametrize(
    ("m", "k", "n", "order"), [(9, 40, 20, "F"), (5, 9000, 6, "C"), (40, 900, 1, "C")]
)
def test_functions_that_do_not_commute(tuned, m, k, n, order):
    a, b = sparse((m, k)), sparse((k, n), seed=1)
    terms = a[:, :, None] - 2 * b[None]
    expected = np.frompyfunc(last_nonzero, 2, 1).reduce(terms, axis=1).astype("i4")
    operators = {"add": last_nonzero, "multiply": lambda x, y: x - 2 * y, "identity": 0}
    call = partial(syclten.contract, tuned.put(a), tuned.put(b), [(1, 0)], **operators)
    tuned.check(call, expected, order)


def test_repeatable(tuned):
    a, b = tuned.put(random((7, 90_001))), tuned.put(random((90_001, 9), seed=1))
    first = to_host(syclten.matmul(a, b))
    for _ in range(3):
        assert_matches(syclten.matmul(a, b), first, tolerance=0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: syclten.matmul(x, x), ValueError, "rows of length 3"),
        (lambda x: syclten.matmul(x, 2), ValueError, "b must have"),
        (lambda x: syclten.matmul(x[:, None], np.ones((3, 3, 1))), ValueError, "broadcast"),
        (lambda x: syclten.matmul(x, x.T, method="fast"), ValueError, "method"),
        (lambda x: syclten.matmul(x, x.T, dtype="i8"), TypeError, "dtype"),
        (lambda x: syclten.tensordot(x, x, 1), ValueError, "has length 3"),
        (lambda x: syclten.tensordot(x, x, 3), IndexError, "axes"),
        (lambda x: syclten.tensordot(x, x, ([0], [0, 1])), ValueError, "axes names"),
        (lambda x: syclten.contract(x, x, [0, 0]), ValueError, "pairs"),
        (lambda x: syclten.contract(x, x, [(0, 0), (0, 1)]), ValueError, "twice"),
        (lambda x: syclten.contract(x, x, [], add=last_nonzero), ValueError, "identity"),
    ],
)
def test_bad_arguments(device, call, error, message):
    with pytest.raises(error, match=message):
        call(device.put(random((2, 3))))


@given(data=st.data())
def test_random_stacks(tuned, data):
    m, k, n = (data.draw(st.sampled_from([3, 16, 31, 65, 130])) for _ in range(3))
    stack = data.draw(st.sampled_from([(), (1,), (3,)]))
    a, b = random((*stack, m, k)), random((*stack, k, n), seed=1)
    assert_matches(syclten.matmul(tuned.put(a), tuned.put(b)), exactly(np.matmul, a, b))
