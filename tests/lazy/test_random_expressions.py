"""Seeded random trees of every kind of step, against NumPy step by step.

The values are small integers, so every comparison is exact.
"""

import numpy as np
import pytest

from syclten import lazy
from tests.correlate.reference import reference
from tests.patches.test_patches import windows
from tests.targets import assert_matches


class Grower:
    """Each step takes and gives a pair: the lazy tensor, and NumPy's array."""

    def __init__(self, target, seed):
        self.target, self.rng, self.earlier = target, np.random.default_rng(seed), []

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def leaf(self, shape):
        x = self.rng.integers(-9, 10, shape).astype(self.pick(["i4", "i4", "i2"]))
        return lazy(self.target.put(x, self.pick("CCF"))), x

    def grow(self, steps):
        pair = self.leaf(self.pick([(24,), (6, 20), (12, 9), (4, 6, 5), (9, 8, 3)]))
        kinds = [self.combine, self.combine, self.slice, self.slice, self.transpose, self.reshape]
        kinds += [self.pad, self.patches, self.convolve, self.scan, self.reduce, self.contract]
        for _ in range(steps):
            self.earlier.append(pair)
            grown = self.pick(kinds)(*pair) if pair[1].ndim else pair
            pair = (
                (grown[0], np.asarray(grown[1]))
                if grown[1].size < 20_000 and grown[1].ndim < 5
                else pair
            )
        return pair

    def combine(self, t, x):
        twins = [pair for pair in self.earlier if pair[1].shape == x.shape]
        broadcast = self.leaf([self.pick([1, n]) for n in x.shape])
        u, y = self.pick([self.pick(twins), broadcast, (t[::-1], x[::-1]), (3, 3)])
        ufunc = self.pick([np.add, np.subtract, np.multiply, np.maximum])
        return ufunc(u, t), ufunc(y, x)

    def slice(self, t, x):
        options = [slice(None), slice(None), slice(None, None, -1), slice(None, None, 2), -1]
        key = tuple(
            self.pick(options + [slice(1, None), slice(-2, None, -3)] * (n > 1)) for n in x.shape
        )
        return t[key], x[key]

    def transpose(self, t, x):
        axes = self.rng.permutation(x.ndim)
        return t.transpose(axes), x.transpose(axes)

    def reshape(self, t, x):
        first = self.pick([n for n in range(1, 13) if x.size % n == 0])
        shape = self.pick([(-1,), (first, -1), (-1, first), (x.shape[0], 1, -1)])
        return t.reshape(shape), x.reshape(shape)

    def pad(self, t, x):
        widths, mode = (
            self.rng.integers(0, 3, (x.ndim, 2)),
            self.pick(["constant", "reflect", "wrap"]),
        )
        return t.pad(widths, mode), np.pad(x, widths, mode)

    def patches(self, t, x):
        patch = tuple(min(n, self.pick([1, 2, 3])) for n in x.shape)
        options = {
            "stride": self.pick([1, 2]),
            "padding": self.pick([0, 0, 1]),
            "order": self.pick("CF"),
        }
        return t.extract_patches(patch, **options), windows(x, patch, **options)

    def convolve(self, t, x):
        (u, y), mode = (
            self.leaf((2, 3)[-x.ndim :][self.pick([0, -1]) :]),
            self.pick(["valid", "same", "full"]),
        )
        axes = self.rng.permutation(x.ndim)[: y.ndim].tolist()
        return t.convolve(u, mode, axes=axes), reference("convolve", x, y, mode, axes=axes)

    def scan(self, t, x):
        axis = self.pick([None, *range(x.ndim)])
        return t.cumsum(axis, "i4"), x.cumsum(axis, "i4")

    def reduce(self, t, x):
        axes, keepdims = (
            tuple(np.flatnonzero(self.rng.random(x.ndim) < 0.4)),
            self.pick([True, False]),
        )
        return t.max(axes, keepdims=keepdims), x.max(axes, keepdims=keepdims)

    def contract(self, t, x):
        axis = self.pick(range(x.ndim))
        u, y = self.leaf((self.pick([1, 7]), x.shape[axis]))
        return t.contract(u, [(axis, 1)]), np.tensordot(x, y, (axis, 1))


@pytest.mark.parametrize("seed", range(12))
def test_a_random_tree(device, seed):
    tensor, expected = Grower(device, seed).grow(steps=6)
    assert (tensor.shape, tensor.dtype) == (expected.shape, expected.dtype)
    assert_matches(tensor.eval(), expected)
