"""A contraction as an operation: a reduction, over some joint axes, of two inputs' products."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Alignment, Operation, Result, Splits
from syclten._core.patterns import (
    Block,
    Reducing,
)
from syclten._core.views import (
    Axis,
    Shape,
    Source,
)
from syclten._ops.contract import blas
from syclten._ops.contract.planning import Product, plan_product
from syclten._ops.lines.specs import Algebra
from syclten._ops.reduce.operation import Reduction
from syclten._ops.reduce.statistics import Accumulation


@dataclass(frozen=True)
class Contraction(Reducing):
    product: Product
    rank: int
    """Of the result."""
    method: str
    is_matmul: bool

    @property
    def name(self) -> str:
        return "product"

    @property
    def commutes(self) -> bool:
        return isinstance(self.product.semiring.add, str)

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = tuple([axis.extent for axis in self.product.left[: self.rank]])
        return (Result.in_c_order(shape, self.product.result),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_product(hardware, inputs, outputs[0], self.product)

    def resolved(self, hardware: Hardware, inputs: Sequence[Source], at_hand: bool) -> Operation:
        product = self.product
        may_choose = self.method == "auto" and at_hand
        if may_choose and blas.suits_tensor_cores(hardware, inputs, product, self.is_matmul):
            return blas.TensorCoreProduct(self.results(inputs)[0], None)
        if self.method == "blas" or (
            may_choose
            and blas.is_faster(hardware, tuple(inputs), product, self.rank, self.is_matmul)
            and not blas.obstacle(product)
        ):
            of_a, of_b = (
                tuple(axis.source or 0 for axis in side[self.rank :])
                for side in (product.left, product.right)
            )
            return blas.LibraryProduct(
                self.results(inputs)[0], None if self.is_matmul else (of_a, of_b)
            )
        return self

    def alignment(self, shapes: Sequence[Shape]) -> Alignment:
        return Alignment((self.product.left, self.product.right), tuple(range(self.rank)))

    def on_joint_axes(self, splits: Splits) -> "Contraction":
        axes = tuple(Axis(n, i) for i, n in enumerate(itertools.chain(*splits)))
        rank = sum(map(len, splits[: self.rank]))
        return replace(self, product=self.product._replace(left=axes, right=axes), rank=rank)

    def of_block(self, block: Block, axes: Shape) -> Operation:
        left, right = (
            tuple(axis._replace(extent=n) for axis, n in zip(side, block.shape, strict=True))
            for side in (self.product.left, self.product.right)
        )
        # Rounding each partial product to float16 would lose what a whole call keeps.
        product = self.product._replace(left=left, right=right, result=self.product.semiring.total)
        return replace(self, product=product, rank=len(left) - len(axes))

    def merge(self, axes: Shape) -> Operation:
        return self._sum_of_totals.merge(axes)

    def conclusion(self) -> Operation | None:
        return self._sum_of_totals.conclusion()

    @property
    def _sum_of_totals(self) -> Reduction:
        left, _, semiring, identity, result = self.product
        adding = Accumulation(Algebra(semiring.add, semiring.total), identity, result)
        return Reduction(adding, tuple(range(self.rank, len(left))), keepdims=False)
