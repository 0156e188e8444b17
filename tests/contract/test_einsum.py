"""`einsum`, against NumPy's."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syclten import einsum, lazy
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches, random

CASES = [
    ("abcd,cebf->feda", (5, 6, 7, 9), (7, 4, 6, 11)),
    ("bij,bjk->bik", (4, 3, 1), (1, 6, 5)),
    ("...ii,i->i...", (2, 3, 9, 9), (9,)),
    ("ijk->ki", (5, 6, 7)),
    ("ij,jk,kl,m", (5, 6), (6, 7), (7, 8), (3,)),
    ("i,j,ij->", (5,), (6,), (5, 6)),
]


def operands_for(shapes, dtype="f4"):
    return [random(shape, dtype, seed) for seed, shape in enumerate(shapes)]


@pytest.mark.sanitize
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_each_kind_of_equation(tuned, case):
    text, operands = case[0], operands_for(case[1:])
    tuned.check(partial(einsum, text, *map(tuned.put, operands)), np.einsum(text, *operands))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_on_chunks_and_lazily(native, case):
    text, operands = case[0], operands_for(case[1:])
    expected = np.einsum(text, *operands)
    assert_computes(einsum(text, *(chunked(x, 4) for x in operands)), expected)
    assert_matches(einsum(text, -lazy(operands[0]), *operands[1:]).eval(), -expected)


@st.composite
def equations(draw):
    lengths = {label: draw(st.integers(0, 4)) for label in "abC"}
    terms = draw(st.lists(st.text("abC", max_size=3), min_size=1, max_size=4))
    arrays = []
    for i, term in enumerate(terms):
        own = {label: draw(st.sampled_from([n, n, 1])) for label, n in lengths.items()}
        spread = draw(st.sampled_from([(), (), (2,), (1, 1)]))
        terms[i] += "..." * bool(spread)
        arrays.append(random((*map(own.get, term), *spread), "i8", i))
    kept = draw(st.permutations(sorted(set("".join(terms)) - {"."})))[: draw(st.integers(0, 3))]
    return ",".join(terms) + draw(st.sampled_from(["", "->..." + "".join(kept)])), arrays


@settings(max_examples=25)
@given(equations(), st.sampled_from([True, False, "greedy"]))
def test_any_equation(native, equation, optimize):
    text, arrays = equation
    assert_matches(einsum(text, *arrays, optimize=optimize), np.einsum(text, *arrays))


def test_sublists_orders_and_dtypes(native):
    a, b = operands_for([(3, 4), (4, 5)], "i1")
    given = a, [0, 30], b, [30, ...], [..., 0]
    assert_matches(einsum(*given, dtype="f4"), np.einsum(*given, dtype="f4"))
    assert_matches(einsum(*given, out=np.ones((5, 3), "i4")), np.einsum(*given, dtype="i4"))
    assert einsum("ij,jk", a, b, order="F").flags.f_contiguous
    assert type(einsum("ij,ij", a, a)) is np.int8


def test_fortran_order_of_three_axes(device):
    (a,) = operands_for([(3, 4, 5)])
    result = einsum("ijk->jik", device.put(a), order="F")
    assert result.flags.f_contiguous
    assert_matches(result, a.transpose(1, 0, 2))


@pytest.mark.sanitize
def test_a_long_sum_over_several_axes(tuned):
    text, operands = "abcd,cebf->feda", operands_for([(15, 23, 25, 17), (25, 14, 23, 18)])
    expected = np.einsum(text, *(x.astype("f8") for x in operands), optimize=True)
    tuned.check(partial(einsum, text, *map(tuned.put, operands)), expected.astype("f4"))


def test_a_good_order_keeps_the_temporaries_small(native):
    matrix, vector = np.ones((3000, 3000), "f4"), np.ones(3000, "f4")
    report = einsum("ij,jk,k", lazy(matrix), lazy(matrix), vector).explain()
    assert report.startswith("2 launches, 1 temporary")
    assert f"{vector.nbytes:,} bytes" in report


def test_operands_are_read_in_place(native):
    a, b = operands_for([(20, 21, 22, 23), (22, 24, 21, 25)])
    assert einsum("abcd,cebf->feda", lazy(a), b).explain().startswith("1 launch, 0 temporaries")


def test_other_operators(device):
    a, b, c = operands_for([(5, 6), (6, 7), (7, 4)])
    paths = einsum("ij,jk,kl->li", *map(device.put, (a, b, c)), add="minimum", multiply="add")
    assert_matches(paths, (a[:, :, None, None] + b[:, :, None] + c).min((1, 2)).T)
    gaps = einsum("ij,kl->ik", device.put(a), device.put(b), multiply=lambda x, y: abs(x - 2 * y))
    assert_matches(gaps, abs(a[:, :, None, None] - 2 * b).sum((1, 3)))


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        ("ij", {}, ValueError, "for 1 operands"),
        ("ij,jkl", {}, ValueError, "operand 1 has 2 axes"),
        ("ij,ik", {}, ValueError, "subscript 'i' has length 2"),
        ("ii,jk", {}, ValueError, "subscript 'i'"),
        ("ij,jk->iz", {}, ValueError, "'z' but no operand"),
        ("ij,jk->ii", {}, ValueError, "twice"),
        ("...j,jk->k", {}, ValueError, "ellipsis"),
        ("i$,jk", {}, ValueError, "letters"),
        ("ij,jk", {"dtype": "i4"}, TypeError, "cannot cast"),
        ("ij,jk", {"optimize": "best"}, ValueError, "optimize"),
    ],
)
def test_bad_arguments_are_named(native, text, options, error, message):
    with pytest.raises(error, match=message):
        einsum(text, np.ones((2, 3)), np.ones((3, 4)), **options)
