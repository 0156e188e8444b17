"""Savitzky and Golay's filter: a polynomial, or its derivative, fitted to each window."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from syclten._core.boundaries import WRAP
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Result
from syclten._core.padding import ZERO
from syclten._core.patterns import Halo, Windowed
from syclten._core.planning import PlanBuilder
from syclten._core.views import Axis, Source, memory_order, own_axes, sliced
from syclten._ops.contract.planning import Product, plan_product
from syclten._ops.contract.specs import Semiring
from syclten._ops.correlate.planning import Correlation, Slide, plan_correlation
from syclten._ops.strands.planning import during, time_last, transposed


@functools.lru_cache(maxsize=64)
def fit_table(window: int, degree: int, derivative: int, spacing: float) -> np.ndarray[Any, Any]:
    """The centre's weights; the rows that give a fit's coefficients; and what each adds where.

    Legendre's polynomials keep the fit well conditioned, however wide the window.
    """
    places, scale = np.linspace(-1, 1, window), 2 / max(1, window - 1)
    fit = np.linalg.pinv(legendre.legvander(places, degree))
    derived = legendre.legder(np.eye(degree + 1), derivative, np.float64(scale) / spacing)
    return np.vstack([legendre.legval(0, derived) @ fit, fit, legendre.legval(places, derived)])


@dataclass(frozen=True)
class LocalFits(Windowed):
    """The second input is a `fit_table`, in whose dtype the sums are taken."""

    axis: int
    dtype: DType
    boundary: int | None
    """With None, the first and the last window's fits go on to the ends."""
    fill: float

    @property
    def name(self) -> str:
        return "local fits"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(inputs[0].shape, self.dtype, memory_order(inputs[0])),)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        reach = inputs[1].shape[1] - 1
        return {self.axis: Halo(reach, reach, wraps=self.boundary == WRAP)}

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (source, table), (target,), planner = inputs, outputs, PlanBuilder()
        window, length = table.shape[1], source.shape[self.axis]
        end = window // 2 if self.boundary is None else 0
        slides = [Slide()] * len(source.shape)
        slides[self.axis] = Slide(0, end - (window - 1) // 2, boundary=self.boundary or 0)
        fill, weights = Scalar.of(self.fill, table.dtype), table.remap([Axis(window, 1)])
        correlation = Correlation(tuple(slides), table.dtype, False, False, fill, False, True)
        if length > 2 * end:
            middle = sliced(target, self.axis, end, length - 2 * end)
            planner.include(plan_correlation(hardware, [source, weights], middle, correlation))
        if end:
            order = time_last(source, self.axis)
            _plan_ends(
                hardware, planner, transposed(source, order), table, transposed(target, order)
            )
        return planner.plan()


def _plan_ends(
    hardware: Hardware, planner: PlanBuilder, source: Source, table: Source, target: Source
) -> None:
    (*lines, length), (rows, window), dtype = source.shape, table.shape, table.dtype
    terms, end, time = rows // 2, window // 2, len(lines)

    def multiply(vectors: Source, matrix: Source, products: Source) -> None:
        """The matrix has a column for each element of a vector."""
        *batch, inner = own_axes(vectors)
        left = (*batch, Axis(matrix.shape[0]), inner)
        right = (*map(Axis, lines), *own_axes(matrix))
        product = Product(left, right, Semiring("add", "multiply", dtype, dtype), ZERO, dtype)
        planner.include(plan_product(hardware, [vectors, matrix], products, product))

    for start, first in ((0, 0), (length - window, window - end)):
        fitted = planner.scratch((*lines, terms), tuple(range(time + 1)), dtype)
        multiply(during(source, start, window), sliced(table, 0, 1, terms), fitted)
        values = table.remap([Axis(end, 1), Axis(terms, 0)], [1 + terms, first])
        multiply(fitted, values, during(target, start + first, end))
