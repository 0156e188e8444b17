"""Breaks an equation into operations of one or two operands."""

import functools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.launches import Scalar
from syclten._core.operations import Operation
from syclten._core.views import Axis, Shape
from syclten._ops.contract.operation import Contraction
from syclten._ops.contract.planning import Product
from syclten._ops.contract.specs import Semiring
from syclten._ops.einsum.diagonals import Diagonal
from syclten._ops.einsum.subscripts import Equation, Labels
from syclten._ops.lines.specs import Algebra
from syclten._ops.reduce.operation import Reduction
from syclten._ops.reduce.statistics import Accumulation

MOST_FOR_BEST_PATH = 5  # operands: the search grows as their factorial


class Arithmetic(NamedTuple):
    semiring: Semiring
    identity: Scalar
    result: DType


class Step(NamedTuple):
    operation: Operation
    operands: Shape
    """By their numbers. The results of the steps follow the call's own operands."""


class _Term(NamedTuple):
    number: int
    labels: Labels
    shape: Shape


@functools.lru_cache(maxsize=1024)
def steps_for(
    equation: Equation, shapes: tuple[Shape, ...], arithmetic: Arithmetic, optimize: Hashable
) -> tuple[Step, ...]:
    chain, (semiring, *_) = _Chain(len(shapes), arithmetic), arithmetic
    terms = list(map(_Term, range(len(shapes)), equation.terms, shapes))
    if len(terms) == 1:
        chain.alone(terms[0], equation.output, is_last=True)
        return tuple(chain.steps)

    def wanted(labels: Labels, others: Sequence[_Term]) -> Labels:
        needed = {*equation.output, *(label for term in others for label in term.labels)}
        return tuple(label for label in dict.fromkeys(labels) if label in needed)

    for i, term in enumerate(terms):  # a sum may go first only where products distribute over it
        others = terms[:i] + terms[i + 1 :] if semiring.is_ordinary else terms
        terms[i] = chain.alone(term, wanted(term.labels, others), is_last=False)
    commutes = isinstance(semiring.multiply, str)
    for pair in _pairs(terms, equation.output, optimize if commutes else False):
        (a, b), terms = (terms[i] for i in pair), [x for i, x in enumerate(terms) if i not in pair]
        shared = tuple(label for label in a.labels if label in b.labels)
        labels = wanted(shared + a.labels + b.labels, terms) if terms else equation.output
        terms.append(chain.pair(a, b, labels, is_last=not terms))
    return tuple(chain.steps)


def _pairs(terms: Sequence[_Term], output: Labels, optimize: Any) -> Iterator[Shape]:
    """As NumPy's paths have them: each pair leaves the list, and its result joins the end."""
    count, path = len(terms), [tuple(range(len(terms)))]
    if optimize and count > 2:
        if optimize is True:
            optimize = "optimal" if count <= MOST_FOR_BEST_PATH else "greedy", 2**62
        if optimize[0] == "einsum_path":
            optimize = list(optimize)
        known = sorted({label for term in terms for label in term.labels})
        stand_ins: list[Any] = []
        for term in terms:
            stand_ins += np.broadcast_to(False, term.shape), list(map(known.index, term.labels))
        path = np.einsum_path(*stand_ins, list(map(known.index, output)), optimize=optimize)[0][1:]

    waiting = list(range(count))
    order, fresh = waiting.copy(), count
    for positions in path:
        first, *rest = (order[i] for i in sorted(positions))
        order = [x for i, x in enumerate(order) if i not in positions]
        for other in rest:
            yield waiting.index(first), waiting.index(other)
            waiting = [*(x for x in waiting if x not in (first, other)), fresh]
            first, fresh = fresh, fresh + 1
        order.append(first)
    if len(order) > 1:
        raise ValueError(f"optimize is a path that leaves {len(order)} operands, not one")


class _Chain:
    def __init__(self, operands: int, arithmetic: Arithmetic) -> None:
        self.steps: list[Step] = []
        self.operands, (self.semiring, self.identity, self.result) = operands, arithmetic

    def alone(self, term: _Term, labels: Labels, is_last: bool) -> _Term:
        """Takes its diagonals, sums over the labels that are not wanted, and orders the rest."""
        distinct, dtype = tuple(dict.fromkeys(term.labels)), self._dtype(is_last)
        if len(labels) < len(distinct):
            if len(distinct) < len(term.labels):
                term = self._relabelled(term, distinct, self.semiring.total)
            algebra = Algebra(self.semiring.add, self.semiring.total)
            summed = tuple(axis for axis, label in enumerate(distinct) if label not in labels)
            operation = Reduction(Accumulation(algebra, self.identity, dtype), summed, False)
            term = self._then(operation, [term], tuple(x for x in distinct if x in labels))
        is_ready = term.labels == labels and (bool(self.steps) or not is_last)
        return term if is_ready else self._relabelled(term, labels, dtype)

    def pair(self, a: _Term, b: _Term, labels: Labels, is_last: bool) -> _Term:
        summed = tuple(x for x in dict.fromkeys(a.labels + b.labels) if x not in labels)
        lengths = _lengths([a, b])

        def along(term: _Term) -> Iterator[Axis]:
            own = dict(zip(term.labels, term.shape, strict=True))
            for x in labels + summed:
                yield Axis(lengths[x], term.labels.index(x) if own.get(x) == lengths[x] else None)

        product = Product(
            tuple(along(a)), tuple(along(b)), self.semiring, self.identity, self._dtype(is_last)
        )
        stack, (m, n) = labels[:-2], (labels[-2:-1], labels[-1:])
        is_matmul = len(summed) == len(m) == 1 and (a.labels, b.labels) == (
            stack + m + summed,
            stack + summed + n,
        )
        free = tuple(x for x in a.labels + b.labels if x not in summed)
        ends = [(x.labels[: len(summed)], x.labels[len(x.labels) - len(summed) :]) for x in (a, b)]
        are_matrices = free == labels and all(summed in own for own in ends)  # with no copy
        is_paired = all(
            sides[0].source is not None and sides[1].source is not None
            for sides in zip(product.left[len(labels) :], product.right[len(labels) :], strict=True)
        )
        method = "auto" if is_paired and (is_matmul or are_matrices) else "tiled"
        return self._then(Contraction(product, len(labels), method, is_matmul), [a, b], labels)

    def _dtype(self, is_last: bool) -> DType:
        return self.result if is_last else self.semiring.total

    def _relabelled(self, term: _Term, labels: Labels, dtype: DType) -> _Term:
        return self._then(Diagonal(tuple(map(labels.index, term.labels)), dtype), [term], labels)

    def _then(self, operation: Operation, terms: Sequence[_Term], labels: Labels) -> _Term:
        self.steps.append(Step(operation, tuple(term.number for term in terms)))
        shape = tuple(map(_lengths(terms).__getitem__, labels))
        return _Term(self.operands + len(self.steps) - 1, labels, shape)


def _lengths(terms: Sequence[_Term]) -> dict[int, int]:
    pairs = (pair for term in terms for pair in zip(term.labels, term.shape, strict=True))
    return dict(sorted(pairs, key=lambda pair: pair[1] != 1))
