"""Contractions: Dask's blockwise pairs the blocks, and a reduction adds their products."""

import functools

import dask.array as da

from syclten._core.buffers import Array
from syclten._core.views import Axis, Shape
from syclten._dask import reductions
from syclten._dask.blocks import Blocks, Job, as_blocks, begin_task, safe_rechunking
from syclten._ops.contract import blas
from syclten._ops.contract.planning import Product, plan_product
from syclten._ops.lines.specs import Algebra
from syclten._ops.reduce.api import Reduction


def contract(job: Job, product: Product, method: str, is_matmul: bool) -> Blocks:
    if method == "blas" and (cause := blas.obstacle(product)):
        raise ValueError(f"method='blas' cannot serve: {cause}")
    rank, joint = len(job.shape), tuple(range(len(product.left)))
    summed, total = joint[rank:], product.semiring.total
    adding = Reduction(
        Algebra(product.semiring.add, total), product.identity, job.dtype, summed, None
    )

    a, b = map(as_blocks, job.operands)
    deepest = max(a.ndim, b.ndim)
    of_a, of_b = _indices(a, product.left, deepest), _indices(b, product.right, deepest)
    if not adding.algebra.commutes:
        a, b = _in_term_order(a, of_a, summed), _in_term_order(b, of_b, summed)

    # Rounding each partial product to float16 would lose what the eager call keeps.
    task = functools.partial(_multiply, product._replace(result=total), rank, method, is_matmul)
    options = {"adjust_chunks": dict.fromkeys(summed, 1), "meta": job.meta.astype(total)}
    partials = da.blockwise(task, joint, a, of_a, b, of_b, **options)
    return reductions.finish(job, reductions.combine(partials, adding), adding)


def _indices(operand: Blocks, axes: tuple[Axis, ...], deepest: int) -> Shape:
    """The joint axis of each of its own. Only a stack that `matmul` broadcasts is not in `axes`."""
    found = {axis.source: index for index, axis in enumerate(axes)}
    return tuple(found.get(own, own + deepest - operand.ndim) for own in range(operand.ndim))


def _in_term_order(operand: Blocks, indices: Shape, summed: Shape) -> Blocks:
    """Blocks hold consecutive terms only if no contracted axis but the first is cut."""
    axes = [indices.index(index) for index in summed]
    if all(operand.numblocks[axis] == 1 for axis in axes[1:]):
        return operand
    with safe_rechunking(operand):
        return operand.rechunk({axes[0]: "auto", **dict.fromkeys(axes[1:], -1)})


def _multiply(whole: Product, rank: int, method: str, is_matmul: bool, a: Array, b: Array) -> Array:
    """The product of two blocks, with an axis of length 1 for each contracted one."""
    extents = [
        b.shape[in_b.source] if in_a.source is None else a.shape[in_a.source]
        for in_a, in_b in zip(whole.left, whole.right, strict=True)
    ]
    left, right = (
        tuple(axis._replace(extent=n) for axis, n in zip(axes, extents, strict=True))
        for axes in (whole.left, whole.right)
    )
    call, product = begin_task(a, b), whole._replace(left=left, right=right)
    shape = tuple(extents[:rank])
    if method == "blas" or (method == "auto" and blas.is_faster(call, product, shape)):
        of_a, of_b = (tuple(axis.source or 0 for axis in axes[rank:]) for axes in (left, right))
        result = blas.multiply(call, product, shape, None if is_matmul else (of_a, of_b))
    else:
        result = call.run(plan_product, product, shape, product.result, tuple(range(rank)))
    key = (..., *[None] * (len(extents) - rank))
    return result[key]
