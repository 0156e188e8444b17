"""A network of minima and maxima that selects from all zeros and ones selects from any values."""

import itertools

import numpy as np
import pytest

from syclten._ops.rank.networks import Pick, selection_network

pytestmark = pytest.mark.no_device


def check(taps, rank, rows, bits_of):
    """`bits_of` gives, for a list of cells, a row of trials for each."""
    network, values = selection_network(taps, rank, rows), {}
    cells = sorted({(z, y + row, x) for z, y, x in taps for row in range(rows)})
    bits = dict(zip(cells, bits_of(cells), strict=True))
    for number, step in network.values.items():
        if isinstance(step, Pick):
            pick = np.minimum if step.which == "lesser" else np.maximum
            values[number] = pick(values[step.a], values[step.b])
        else:
            values[number] = bits[step]
    for row, number in enumerate(network.results):
        ones = sum(bits[z, y + row, x] for z, y, x in taps)
        np.testing.assert_array_equal(values[number], ones >= len(taps) - rank)


def box(*shape):
    return tuple(itertools.product(*map(range, shape)))


@pytest.mark.parametrize(
    ("taps", "rows"),
    [
        (box(1, 3, 3), 4),
        (box(1, 1, 13), 1),
        (box(1, 7, 1), 8),
        (box(2, 2, 3), 2),
        (box(1, 4, 3)[1::2], 4),
    ],
    ids=lambda x: str(x if isinstance(x, int) else len(x)),
)
def test_every_input_of_zeros_and_ones(taps, rows):
    def every(cells):
        return [(np.arange(2 ** len(cells)) >> n & 1).astype("u1") for n in range(len(cells))]

    for rank in range(len(taps)):
        check(taps, rank, rows, every)


@pytest.mark.parametrize("shape", [(1, 5, 5), (3, 3, 3), (1, 9, 9), (1, 15, 15)], ids=str)
def test_large_medians_where_zeros_and_ones_are_balanced(shape):
    def some(cells):
        return np.random.default_rng(0).integers(0, 2, (len(cells), 20_000), "u1")

    check(box(*shape), len(box(*shape)) // 2, 8, some)


def test_neighbours_share_their_work():
    alone, shared = (len(selection_network(box(1, 9, 9), 40, rows).values) for rows in (1, 8))
    assert shared / 8 < alone / 3
