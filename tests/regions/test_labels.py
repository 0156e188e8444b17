"""Labelling and flooding against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from benchmarks.regions import spiral
from syclten import ndimage
from syclten._ops.label import planning
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.morphology.test_binary import mask
from tests.ndimage.reference import agree
from tests.targets import POISON, assert_matches, to_host

FULL = np.ones((3, 3))


def check(target, x, structure=None, order="C"):
    expected, count = scipy.ndimage.label(x, structure)
    labels, found = ndimage.label(target.put(x, order), structure)
    assert (type(found), found) == (int, count)
    assert_matches(labels, expected)


@st.composite
def cases(draw):
    shape = draw(st.lists(st.sampled_from([0, 1, 2, 7, 33, 70]), max_size=3))
    structure = mask(
        (3,) * len(shape), draw(st.sampled_from([0.1, 0.4, 1])), draw(st.integers(0, 99))
    )
    x = mask(shape, draw(st.sampled_from([0, 0.3, 0.6, 0.9, 1])))
    return np.asarray(x), structure | np.flip(structure)


@settings(max_examples=150)
@given(cases())
def test_any_structure(native, case):
    check(native, *case)


@settings(max_examples=80)
@given(cases(), st.integers(0, 1))
def test_any_flood(native, case, border):
    x, structure = case
    if x.ndim:
        structure[(1,) * x.ndim], seeds = True, mask(x.shape, 0.02, 1)
        options = {"iterations": 0, "brute_force": True, "border_value": border}
        for within in (x, None):
            expected = scipy.ndimage.binary_dilation(seeds, structure, mask=within, **options)
            assert_matches(
                ndimage.binary_propagation(seeds, structure, within, None, border), expected
            )


@pytest.mark.sanitize
def test_hard_shapes_again_and_again(tuned, order):
    checkerboard = np.add.outer(np.arange(130), np.arange(133)) % 2 == 0
    for x in [spiral(257), checkerboard, checkerboard | True, checkerboard & False]:
        check(tuned, x, order=order)
        check(tuned, x, FULL, order)
    for seed in range(12):
        check(tuned, mask((300, 401), 0.593, seed), order=order)
        check(tuned, mask((300, 401), 0.407, seed), FULL, order)


@pytest.mark.sanitize
def test_holes(tuned):
    for x in [spiral(257), mask((90, 140), 0.58)]:
        agree(tuned, "binary_fill_holes", x)
        agree(tuned, "binary_fill_holes", x, FULL)


def test_a_spiral_takes_as_many_launches_as_any_shape(native, launches):
    assert not ndimage.binary_fill_holes(spiral(501)).all()
    assert len(launches) < 10


def test_four_axes_and_numbers_of_64_bits(native, monkeypatch, launches):
    monkeypatch.setattr(planning, "number_dtype", lambda size: np.dtype("i8"))
    check(native, mask((5, 4, 6, 40), 0.2) * 0.5)


@pytest.mark.huge
def test_more_than_2_to_the_31_elements(native):
    x = np.broadcast_to(np.arange(2**16) % 1000 > 0, (2**15 + 1, 2**16))
    labels, count = ndimage.label(x, output="u1")
    assert count == 66
    assert_matches(labels[-1], scipy.ndimage.label(x[0], output="u1")[0])


def test_an_output_must_hold_the_count(native):
    x, output = np.arange(512).reshape(2, -1) % 2, np.full((2, 256), POISON, "i1")
    with pytest.raises(RuntimeError, match="128 objects"):
        ndimage.label(x, output=output)
    assert (output == POISON).all()
    assert ndimage.label(x, output=output.view("u1")) == 128
    assert_matches(output.view("u1"), scipy.ndimage.label(x, output="u1")[0])


@pytest.mark.parametrize(
    ("structure", "error"),
    [([1, 1, 1], RuntimeError), (np.ones((3, 5)), ValueError), (np.tri(3), ValueError)],
)
def test_a_bad_structure(native, structure, error):
    with pytest.raises(error, match="structure"):
        ndimage.label(np.ones((4, 4)), structure)


@FEW
@given(chunks=chunks_of((21, 40)))
def test_objects_are_joined_across_chunks(device, chunks):
    x = mask((21, 40), 0.4)
    expected, count = scipy.ndimage.label(x, FULL)
    labels, found = ndimage.label(chunked(x, chunks, device), FULL)
    assert_computes(labels, expected, device)
    assert found.compute() == count


def test_a_chunked_volume_and_a_lazy_image(native):
    x, structure = mask((9, 8, 11), 0.1), np.ones((3, 3, 3))
    assert_computes(
        ndimage.label(chunked(x, 3), structure)[0], scipy.ndimage.label(x, structure)[0]
    )
    assert_matches(ndimage.label(syclten.lazy(x[0]))[0], scipy.ndimage.label(x[0])[0])
    assert_computes(ndimage.binary_fill_holes(chunked(~x, 3)), scipy.ndimage.binary_fill_holes(~x))


@pytest.mark.sanitize
def test_boxes_and_indices(tuned, order):
    labels = np.zeros((90, 800), "i4")
    labels[1:4, 20:30], labels[6:9, 0:3], labels[85, 7], labels[19, 799] = 5, 1, 3, 3
    for max_label in (0, 2, 7):
        expected = scipy.ndimage.find_objects(labels, max_label)
        assert ndimage.find_objects(tuned.put(labels, order), max_label) == expected
    labels[mask(labels.shape, 0.3)] = -2
    found = ndimage.value_indices(tuned.put(labels, order), ignore_value=0)
    assert list(found) == [-2, 1, 3, 5]
    for value, indices in found.items():
        assert_matches(np.stack(list(map(to_host, indices))), np.nonzero(labels == value))
