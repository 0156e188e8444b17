"""`conv`, against direct sums and against PyTorch."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syclten import conv, lazy
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches, random

wide = partial(pytest.param, marks=pytest.mark.wide)


def direct(x, w, stride=1, padding=0, dilation=1, groups=1):
    dtype, rank = np.result_type(x, w), x.ndim - 2
    x, w = (y.astype(np.result_type(dtype, "f8") if dtype.kind in "fc" else dtype) for y in (x, w))
    stride, dilation = (np.broadcast_to(value, rank) for value in (stride, dilation))
    reach = (np.array(w.shape[2:]) - 1) * dilation
    zeros = reach if padding == "same" else 2 * np.broadcast_to(padding, rank)
    x = np.pad(x, [(0, 0), (0, 0), *((n // 2, n - n // 2) for n in zeros)])
    x, w = x.reshape(len(x), groups, -1, *x.shape[2:]), w.reshape(groups, -1, *w.shape[1:])
    terms = []
    for tap in np.ndindex(w.shape[3:]):
        part = map(slice, tap * dilation, x.shape[3:] - reach + tap * dilation, stride)
        terms.append(np.einsum("ngc...,goc->ngo...", x[(..., *part)], w[(..., *tap)]))
    total = np.sum(terms, axis=0, dtype=x.dtype)
    return total.reshape(len(x), -1, *total.shape[3:]).astype(dtype)


def check(target, x, w, is_last=False, **options):
    expected = direct(x, w, **options)
    if is_last:
        x, expected, options["channel_axis"] = (
            np.moveaxis(x, 1, -1),
            np.moveaxis(expected, 1, -1),
            -1,
        )
    target.check(partial(conv, target.put(x), target.put(w), **options), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize("layout", ["first", "last"])
@pytest.mark.parametrize(
    ("x", "w", "options"),
    [
        ((2, 70, 19, 37), (21, 70, 3, 3), {"padding": 1}),
        ((1, 1, 45, 301), (7, 1, 4, 5), {"padding": "same", "dilation": (1, 2)}),
        ((2, 6, 21, 43), (10, 3, 3, 2), {"groups": 2, "stride": (3, 2), "padding": (4, 1)}),
        ((1, 3, 7, 9, 21), (5, 3, 3, 2, 3), {"padding": 1, "stride": (2, 1, 1)}),
        ((2, 19, 17, 23), (19, 1, 3, 3), {"groups": 19, "padding": 1}),
        ((2, 5, 9, 11), (17, 5, 1, 1), {}),
        wide((3, 4, 3001), (2, 4, 9), {"dilation": 3}),
        wide((2, 19, 5, 17, 23), (19, 1, 2, 3, 3), {"groups": 19, "stride": 2, "padding": 2}),
        wide((1, 2, 4, 5, 4, 6), (3, 2, 2, 3, 2, 2), {"padding": 1}),
        wide((1, 2, 5, 700), (3, 2, 3, 3), {"dilation": 300, "padding": (300, 0)}),
    ],
)
def test_each_kind_of_layer(tuned, x, w, options, layout):
    check(tuned, random(x), random(w, seed=1), layout == "last", **options)


@pytest.mark.parametrize("dtype", ["f8", *map(wide, ["u1", "i4", "f2", "c8", "?"])])
def test_dtypes(tuned, dtype):
    check(tuned, random((2, 5, 9, 37), dtype), random((9, 5, 3, 3), dtype, 1), padding=1)


def test_strided_bools(native):
    check(native, random((129, 2, 2), "?").T, random((2, 1, 4), "?", 1), groups=2)


@st.composite
def layers(draw):
    rank, sizes = draw(st.integers(1, 3)), partial(st.integers, 1)
    groups, inputs, outputs = draw(st.tuples(sizes(3), sizes(3), sizes(5)))
    taps, stride, dilation, padding = (draw(st.tuples(*[sizes(3)] * rank)) for _ in range(4))
    space = [(n - 1) * step + draw(sizes(12)) for n, step in zip(taps, dilation, strict=True)]
    x, w = random((2, groups * inputs, *space)), random((groups * outputs, inputs, *taps), seed=1)
    padding = tuple(n - 1 for n in padding)
    return x, w, {"stride": stride, "dilation": dilation, "padding": padding, "groups": groups}


@given(layers())
def test_any_layer(native, layer):
    x, w, options = layer
    assert_matches(conv(x, w, **options), direct(x, w, **options))


@pytest.mark.filterwarnings("ignore:Using padding")
@given(layers(), st.booleans())
def test_the_meaning_is_pytorchs(layer, is_same):
    torch, (x, w, options) = pytest.importorskip("torch"), layer
    options |= {"padding": "same", "stride": 1} if is_same else {}
    theirs = getattr(torch, f"conv{x.ndim - 2}d")(torch.tensor(x), torch.tensor(w), **options)
    assert_matches(conv(x, w, **options), theirs.numpy())


def test_a_nan_stays_in_its_windows_and_its_group(tuned):
    x, w = random((2, 6, 21, 43)), random((10, 3, 3, 2), seed=1)
    x[1, 4, 7, -1], x[0, 0, -1, 0] = np.nan, np.inf
    with np.errstate(invalid="ignore"):
        check(tuned, x, w, groups=2, stride=(3, 2), padding=(4, 1))


def test_no_patches_are_stored(native):
    x, w = np.ones((1, 16, 100, 100), "f4"), np.ones((16, 16, 3, 3), "f4")
    report = np.maximum(conv(lazy(x) * 2, w) + 1, 0).explain()
    assert report.startswith("2 launches, 1 temporary")
    assert f"{w.nbytes:,} bytes" in report


def test_chunks_give_the_whole(native):
    x, w, options = random((2, 6, 21, 43)), random((10, 3, 3, 2)), {"groups": 2, "padding": (9, 1)}
    result = conv(chunked(x, (1, 4, 5, 20)), chunked(w, 4), stride=(3, 2), **options)
    assert_computes(result, direct(x, w, stride=(3, 2), **options))


def test_empty_operands(native):
    assert conv(np.ones((0, 2, 5)), np.ones((3, 2, 2))).shape == (0, 3, 4)
    assert_matches(conv(np.ones((1, 0, 5)), np.ones((3, 0, 2))), np.zeros((1, 3, 4)))
    assert_matches(conv(np.ones((1, 2, 0)), np.ones((3, 2, 2)), padding=2), np.zeros((1, 3, 3)))


@pytest.mark.parametrize(
    ("w", "options", "message"),
    [
        ((4, 3, 3), {}, "must have the axes"),
        ((4, 2, 3, 3), {}, "x has 3 channels"),
        ((4, 1, 3, 3), {"groups": 3}, "do not divide"),
        ((4, 3, 9, 3), {}, "spans 9"),
        ((4, 3, 3, 3), {"padding": "same", "stride": 2}, "stride of 1"),
        ((4, 3, 3, 3), {"padding": -1}, "padding"),
        ((4, 3, 3, 3), {"stride": 0}, "stride"),
        ((4, 3, 3, 3), {"channel_axis": 2}, "channel_axis"),
    ],
)
def test_bad_arguments_are_named(native, w, options, message):
    with pytest.raises(ValueError, match=message):
        conv(np.ones((1, 3, 8, 8)), np.ones(w), **options)
