"""Convolutions in which each output is at most one product."""

from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.dtypes import working
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Planned, Result
from syclten._core.views import Axis, Source, broadcast, own_axes
from syclten._ops.contract.planning import Product, plan_product
from syclten._ops.contract.specs import Semiring
from syclten._ops.correlate.fourier.blocks import ResultAxis, factor_of


@dataclass(frozen=True)
class _Products(Planned):
    result: Result

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.result,)

    def _sum_of_products(self, axes: Sequence[Axis]) -> Product:
        dtype = self.result.dtype
        semiring = Semiring("add", "multiply", working(dtype), working(dtype))
        return Product(tuple(axes), tuple(axes), semiring, Scalar(0, 0), dtype)


@dataclass(frozen=True)
class Untransformed(_Products):
    """A convolution in which each output is one product."""

    axes: tuple[ResultAxis, ...]

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (target,), factors = outputs, [factor_of(slot, True, self.axes, (), ()) for slot in (0, 1)]
        sources = [broadcast(x.of(inputs[x.slot]), target.shape) for x in factors]
        return plan_product(hardware, sources, target, self._sum_of_products(own_axes(target)))


@dataclass(frozen=True)
class Zeros(_Products):
    """A convolution in which each output is a sum of no products."""

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        axes = [*map(Axis, outputs[0].shape), Axis(0)]
        return plan_product(hardware, inputs, outputs[0], self._sum_of_products(axes))
