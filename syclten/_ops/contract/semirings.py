"""Reads the `add`, `multiply`, `identity` and `dtype` of a contraction or a convolution."""

import functools
from typing import Any

import numpy as np

from syclten._call.call import Call
from syclten._core.dtypes import DType, narrowed, working
from syclten._core.launches import Scalar
from syclten._core.operators import Operator
from syclten._ops.associativity import check_associative
from syclten._ops.contract.specs import Semiring
from syclten._ops.operators import read_dtype, read_identity, read_operator


def read_semiring(
    call: Call, names: tuple[str, str], add: Any, multiply: Any, identity: Any, dtype: Any
) -> tuple[Semiring, Scalar, DType]:
    """With its identity and the result's dtype. `names` are those of the call's two operands."""
    requested = read_dtype(dtype)
    operands = {name: x.dtype for name, x in zip(names, call.inputs, strict=True)}
    common = call.narrowed(_operands_dtype(operands, requested))
    semiring, neutral, dtype = semiring_of(call, common, add, multiply, identity)
    if requested is not None and dtype != common:
        raise TypeError(f"dtype is {requested}, but these operators give {dtype}")
    return semiring, neutral, dtype


def semiring_of(
    call: Call, common: DType, add: Any, multiply: Any, identity: Any
) -> tuple[Semiring, Scalar, DType]:
    """The same for operands that are cast to `common`."""
    operators = read_operator(add, "add", identity), read_operator(multiply, "multiply")
    semiring, dtype = _typed(*operators, common, call.hardware.has_float64)
    neutral = read_identity(semiring.add, identity, dtype)
    check_associative(add, semiring.add, dtype, "add")
    return semiring, neutral, dtype


def _operands_dtype(operands: dict[str, DType], requested: DType | None) -> DType:
    if requested is None:
        return np.result_type(*operands.values())
    for name, own in operands.items():
        if not np.can_cast(own, requested, "same_kind"):
            raise TypeError(
                f"{name} is {own}, which cannot be cast to dtype={requested}; convert it first"
            )
    return requested


@functools.lru_cache(maxsize=256)
def _typed(
    add: Operator, multiply: Operator, common: DType, has_float64: bool
) -> tuple[Semiring, DType]:
    """Each operator has the dtypes of its element-wise ufunc, so small integers do not widen."""

    def loop(operator: Operator, dtype: DType) -> DType:
        if not isinstance(operator, str):
            return dtype
        try:
            return narrowed(
                getattr(np, operator).resolve_dtypes((dtype, dtype, None))[-1], has_float64
            )
        except TypeError as error:
            raise TypeError(f"{operator} is not defined for {dtype}") from error

    operands = loop(multiply, common)
    result = loop(add, operands)
    return Semiring(add, multiply, working(operands), working(result)), result
