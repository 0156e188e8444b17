"""A CPU's products of many small matrices, and of many rows with one."""

from functools import partial

import numpy as np
import pytest

import syclten
from syclten._ops.contract.specs import DirectSpec
from tests.contract.test_contraction import exactly
from tests.targets import assert_matches, random


@pytest.fixture(autouse=True)
def only_direct_products(launches):
    yield
    assert any(isinstance(launch.spec, DirectSpec) for launch in launches)


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((9001, 3, 3), (9001, 3, 3)),
        ((20_003, 3), (3, 3)),
        ((3, 3), (3, 20_003)),
        ((101, 13, 9), (101, 9, 15)),
        ((7, 1, 23, 16), (11, 16, 5)),
        ((601, 100), (100, 75)),
        ((20_001, 3, 1), (20_001, 1, 3)),
    ],
    ids=str,
)
@pytest.mark.parametrize("orders", ["CCC", "CFC", "FFF"])
def test_ragged_shapes_in_any_layout(cpu, a_shape, b_shape, orders):
    a, b = random(a_shape), random(b_shape, seed=1)
    call = partial(syclten.matmul, *map(cpu.put, (a, b), orders), method="tiled")
    cpu.check(call, exactly(np.matmul, a, b), orders[2])


@pytest.mark.parametrize(
    ("pixels", "colours"), [("u1", "f4"), ("i2", "i2"), ("c8", "f8"), ("?", "?")]
)
def test_a_part_of_an_image_and_a_transposed_matrix(cpu, pixels, colours):
    image, matrix = random((140, 150, 4), pixels), random((3, 3), colours, seed=1)
    part = np.s_[::-1, 5:, :3]
    call = partial(syclten.matmul, cpu.put(image)[part], cpu.put(matrix).T, method="tiled")
    cpu.check(call, exactly(np.matmul, image[part], matrix.T))


def test_other_operators_and_a_lazy_step_after_them(cpu):
    a, b = random((9001, 5)), random((5, 7), seed=1)
    paths = syclten.contract(syclten.lazy(cpu.put(a)), b, [(1, 0)], add="minimum", multiply="add")
    assert_matches((paths * 2).eval(), (a[..., None] + b).min(1) * 2)


def test_points_may_be_turned_in_place(cpu):
    points, turn = random((20_003, 3)), random((3, 3), seed=1)
    moving = cpu.put(points)
    syclten.matmul(moving, turn, out=moving, method="tiled")
    turned = exactly(np.matmul, points, turn)
    assert_matches(moving, turned)
    (syclten.lazy(cpu.put(points)) @ turn + moving).eval(out=moving)
    assert_matches(moving, 2 * turned)
