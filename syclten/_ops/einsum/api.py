"""`einsum`."""

from typing import Any

import numpy as np

from syclten._call.call import Call
from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, check_supported
from syclten._core.views import memory_order
from syclten._ops import arguments
from syclten._ops.contract.semirings import semiring_of
from syclten._ops.einsum.steps import Arithmetic, steps_for
from syclten._ops.einsum.subscripts import parsed, separated
from syclten._ops.operators import read_dtype

ORDERS = {letter: letter.upper() for letter in "CFAKcfak"}
CASTINGS: dict[str, Any] = {x: x for x in ("no", "equiv", "safe", "same_kind", "unsafe")}


def einsum(
    subscripts: Operand,
    *operands: Operand,
    out: Array | None = None,
    dtype: Any = None,
    order: str = "K",
    casting: str = "safe",
    optimize: Any = True,
    add: Any = "add",
    multiply: Any = "multiply",
    identity: Any = None,
) -> Array:
    """Sum products in Einstein's notation, as `numpy.einsum`, with any two operators.

    Parameters
    ----------
    subscripts : str
        As NumPy's. Or else each operand is followed by a list of its labels.
    operands : array_like
        Any number of them.
    out : array, optional
        Any writable view of the result's shape. It may overlap an operand.
    dtype, order, casting
        As NumPy's.
    optimize : bool, str or list
        How `numpy.einsum_path` orders the pairs. False takes them from left to right, as does a
        function given as `multiply`.
    add, multiply, identity
        As in `contract`. With more than two operands, `multiply` must distribute over `add`.

    Returns
    -------
    array
        A new one, also where NumPy gives a view.

    Examples
    --------
    >>> a = np.arange(4).reshape(2, 2)
    >>> syclten.einsum("ij,jk,kl->li", a, a, a)
    array([[ 6, 22],
           [11, 39]])
    >>> syclten.einsum("ii", a)
    np.int64(3)
    """
    text, arrays = separated(subscripts, operands)
    named = {f"operand {i}": array for i, array in enumerate(arrays)}
    call = begin(out, **named)
    shapes = tuple(x.shape for x in call.inputs)
    equation, is_reversed = parsed(text, shapes), _is_fortran(call, order) and out is None
    common = _common_dtype(
        call, out, read_dtype(dtype), arguments.choice(casting, CASTINGS, "casting")
    )
    arithmetic = Arithmetic(*semiring_of(call, common, add, multiply, identity))
    if is_reversed := is_reversed and len(equation.output) > 1:
        equation = equation._replace(output=equation.output[::-1])

    *earlier, last = steps_for(equation, shapes, arithmetic, _read_optimize(optimize))
    values = dict(enumerate(arrays))
    for number, step in enumerate(earlier, len(arrays)):
        own = begin(None, **{f"operand {i}": values.pop(i) for i in step.operands})
        values[number] = own.as_operand(own.run(step.operation))
    if earlier:
        call = begin(out, **{f"operand {i}": values[i] for i in last.operands})
    call.yields_scalars = True
    result = call.run(last.operation, "unsafe")
    return result.transpose() if is_reversed else result


def _is_fortran(call: Call, order: Any) -> bool:
    order = arguments.choice("K" if order is None else order, ORDERS, "order")
    orders = [memory_order(x) for x in call.inputs if sum(n > 1 for n in x.shape) > 1]
    all_are = bool(orders) and all(list(own) == sorted(own, reverse=True) for own in orders)
    return order == "F" or (order != "C" and all_are)


def _common_dtype(call: Call, out: Any, requested: DType | None, casting: Any) -> DType:
    """Without `dtype`, `out` has a say."""
    inputs, outs = [x.dtype for x in call.inputs], [out.dtype] if hasattr(out, "dtype") else []
    for own in outs:
        check_supported(own.newbyteorder("="), "out")
    common = call.narrowed(np.result_type(*inputs, *outs) if requested is None else requested)
    for position, own in enumerate(inputs):
        if not np.can_cast(own, common, casting):
            raise TypeError(f"operand {position}: cannot cast {own} to {common} as {casting!r}")
    if outs and not np.can_cast(common, out.dtype, casting):
        raise TypeError(f"out: cannot cast the {common} result to {out.dtype} as {casting!r}")
    return common


def _read_optimize(optimize: Any) -> Any:
    """In a form that can key a cache."""
    if optimize is None or isinstance(optimize, bool | np.bool_):
        return bool(optimize)
    if isinstance(optimize, str):
        return arguments.choice(optimize, {"greedy": "greedy", "optimal": "optimal"}, "optimize")
    if not isinstance(optimize, list | tuple) or not isinstance(next(iter(optimize), 0), str):
        raise TypeError(f"optimize must be a bool, a strategy or a path, not {optimize!r}")
    return tuple(tuple(x) if isinstance(x, list) else x for x in optimize)
