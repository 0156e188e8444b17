"""A recursive filter as kernels take it: one table of numbers, and a record of what is in it."""

from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.views import Axis, Source

Host = np.ndarray[Any, Any]

MOST_CARRIED = 64  # real states: to carry them past a piece costs their square
# How far a state may grow. Rounding errors grow alike, and beyond these limits only the serial
# order still gives SciPy's values. Narrow sections are benign, but a high-order polynomial is not.
SECTION_GROWTH, POLYNOMIAL_GROWTH = 1e6, 1e4
HORIZON = 40  # doublings of the time


class Design(NamedTuple):
    """A cascade in the transposed second direct form, where each stage has `order` states.

    The table has each stage's numerator and denominator, then a line's first states, a zero, and,
    if it `splits`, the real matrix that takes the states one sample on, as sums of two floats.
    """

    form: str
    """One of "sections", "polynomial", and "transversal", which has no feedback."""
    stages: int
    order: int
    is_steady: bool
    """Whether the first states are for an input of 1, and so are scaled by the first sample."""
    splits: bool
    """Whether a line may be cut into pieces that run side by side."""

    @property
    def states(self) -> int:
        return self.stages * self.order

    @property
    def coefficients(self) -> int:
        return 2 * self.stages * (self.order + 1)

    def first_states(self, table: Source, lines: tuple[int, ...]) -> Source:
        return table.remap([*map(Axis, lines), Axis(self.states, 0)], [self.coefficients])

    def rest(self, table: Source, lines: tuple[int, ...]) -> Source:
        return table.remap(
            [*map(Axis, lines), Axis(self.states)], [self.coefficients + self.states]
        )

    def transition(self, table: Source) -> Source:
        return table.remap([Axis(1, 0)], [self.coefficients + self.states + 1])


def designed(form: str, stages: Host, steady: Host | None, dtype: DType) -> tuple[Design, Host]:
    """`stages` has the shape (count, 2, order + 1), and its denominators begin with 1."""
    stages, (count, _, length) = stages.astype(dtype), stages.shape
    order, real = length - 1, np.finfo(dtype).dtype
    parts = [
        stages.ravel(),
        np.zeros(count * order) if steady is None else steady.ravel(),
        np.zeros(1),
    ]
    splits = (
        form != "transversal" and count * order * dtype.itemsize <= MOST_CARRIED * real.itemsize
    )
    if splits:
        with np.errstate(all="ignore"):
            matrix = _transition(stages)
            splits = _is_tame(matrix, count, SECTION_GROWTH if order <= 2 else POLYNOMIAL_GROWTH)
    if splits:
        high = matrix.astype(real)
        parts.append(np.stack([high, (matrix - high).astype(real)], -1).ravel().view(dtype))
    design = Design(form, count, order, steady is not None, splits)
    return design, np.concatenate(parts, dtype=dtype)


def _transition(stages: Host) -> Host:
    """In extended precision. A complex state is its real part, and then its imaginary one."""
    stages, (count, _, length) = stages.astype(np.result_type(stages, np.longdouble)), stages.shape
    units = np.eye(count * (length - 1), dtype=stages.dtype)
    x, rows = np.zeros_like(units[0]), []
    for (b, a), states in zip(stages, np.split(units, count), strict=True):
        y = b[0] * x + states[0]
        rows.append(np.outer(b[1:], x) - np.outer(a[1:], y))
        rows[-1][:-1] += states[1:]
        x = y
    matrix = np.concatenate(rows)
    if matrix.dtype.kind == "c":
        return np.kron(matrix.real, np.eye(2)) + np.kron(matrix.imag, [[0, -1], [1, 0]])
    return matrix


def _is_tame(matrix: Host, count: int, limit: float) -> bool:
    """Whether each stage by itself keeps its states within `limit` times what they were."""
    own, side = np.arange(count), len(matrix) // count
    powers = matrix.reshape(count, side, count, side)[own, :, own]
    for _ in range(HORIZON):
        largest = np.abs(powers).max()
        if not 1 / side < largest <= limit:
            break
        powers = powers @ powers
    return bool(largest <= limit and np.isfinite(matrix).all())
