"""Reads what `scan` and `reduce` share: one array or a tuple, an operator, and its identity."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from syclten._call.call import Call, Outs
from syclten._core.dtypes import DType, members_of, record_dtype, working
from syclten._core.launches import Bits, Scalar
from syclten._core.operators import Operator
from syclten._core.views import Source
from syclten._ops import arguments
from syclten._ops.associativity import check_associative
from syclten._ops.operators import accumulated, read_dtype, read_identity, read_operator

MOST_MEMBERS = 16  # each takes several of a kernel's arguments, of which a device allows few


class Combiner(NamedTuple):
    operator: Operator
    dtype: DType
    """Of the result: a record, for a tuple of arrays."""
    identity: Bits


def named_members(x: Any, identity: Any) -> dict[str, Any]:
    """A tuple is several arrays only if the identity is one too. Otherwise it is an array-like."""
    if not isinstance(identity, tuple):
        return {"x": x}
    if not 1 <= len(identity) <= MOST_MEMBERS:
        raise ValueError(f"identity must have 1 to {MOST_MEMBERS} members, not {len(identity)}")
    return {f"x[{i}]": member for i, member in enumerate(_like(identity, x, "x"))}


def read_outs(out: Any, identity: Any) -> Any:
    several = isinstance(identity, tuple) and out is not None
    return Outs(_like(identity, out, "out")) if several else out


def read_combiner(
    call: Call, sources: Sequence[Source], op: Any, identity: Any, dtype: Any, shown: bool = True
) -> Combiner:
    """`shown` is as in `read_identity`."""
    operator = read_operator(op, "op", identity)
    if not isinstance(identity, tuple):
        result = call.narrowed(accumulated(operator, sources[0].dtype, read_dtype(dtype)))
        neutral: Bits = read_identity(operator, identity, result, shown)
    elif isinstance(operator, str):
        raise TypeError(f"op must be a function of two tuples for a tuple of arrays, not {op!r}")
    else:
        wanted = (
            _like(identity, dtype, "dtype") if isinstance(dtype, tuple) else [dtype] * len(sources)
        )
        pairs = zip(sources, map(read_dtype, wanted), strict=True)
        result = record_dtype(
            *(call.narrowed(accumulated(operator, x.dtype, one)) for x, one in pairs)
        )
        neutral = read_bits(identity, result, "identity")
    check_associative(op, operator, result, "op")
    return Combiner(operator, result, neutral)


def read_bits(value: Any, dtype: DType, name: str) -> Bits:
    """A number that fits `dtype`, or a tuple that fits its members, as kernels work with it."""
    if not dtype.names:
        return Scalar.of(arguments.scalar(value, dtype, name), working(dtype))
    pairs = zip(_like(dtype.names, value, name), members_of(dtype), strict=True)
    return tuple(
        Scalar.of(arguments.scalar(one, kind, f"{name}[{i}]"), working(kind))
        for i, (one, kind) in enumerate(pairs)
    )


def _like(identity: tuple[Any, ...], value: Any, name: str) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        raise TypeError(f"{name} must be a tuple, as identity is, not {type(value).__name__}")
    if len(value) != len(identity):
        raise ValueError(f"{name} has {len(value)} members, but identity has {len(identity)}")
    return value
