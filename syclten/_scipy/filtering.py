"""Runs one of scipy.ndimage's filters on its arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from syclten._arrays.placement import is_on_host, place
from syclten._call.call import Deferred
from syclten._call.eager import begin
from syclten._call.recording import unrepeatable
from syclten._core.buffers import Array
from syclten._core.operations import HostValues
from syclten._core.patterns import Windowed
from syclten._ops.window.operation import Filtering
from syclten._scipy import filter_arguments as read
from syclten._scipy.filter_arithmetic import Data
from syclten._scipy.filter_passes import settle
from syclten._scipy.neighbourhoods import Filter, Weights

MOST_UNSEEN_TAPS = 49


class Work(NamedTuple):
    operation: Windowed
    tables: tuple[np.ndarray[Any, Any], ...]
    """Its inputs after the first."""


@dataclass(frozen=True, kw_only=True)
class _LateFiltering(Filtering):
    """A sum that runs later. By then its weights may differ, and so call for other arithmetic."""

    filter: Filter
    data: Data
    cval: complex

    @property
    def name(self) -> str:
        return "filtering"

    def knowing(self, values: HostValues) -> Filtering:
        weights = values(1)
        assert weights is not None
        filter = self.filter.with_weights(Weights.of(weights))
        return Filtering(settle(filter, self.data, self.cval, packs=False)[0])


def apply(
    filter: Filter,
    input: Array,
    output: Any,
    cval: Any,
    weights: Array = None,
    promotes: bool = False,
) -> Array:
    """`weights` are the caller's own, or a footprint. `promotes` is as in `result_dtype`."""
    operands = {"input": input}
    is_sum = weights is not None and not filter.pick
    complex_weights = is_sum and weights.dtype.kind == "c"
    is_complex = input.dtype.kind == "c" or complex_weights
    if filter.pick:
        read.check_real(input, "input")
    dtype = read.result_dtype(output, input, is_complex, promotes)
    if dtype.kind == "c" and not is_complex and any(filter.cascades):
        raise RuntimeError(f"output cannot be {dtype}, as neither input nor weights are complex")

    is_late = is_sum and is_on_host(weights) and isinstance(input, Deferred)
    if is_late or (weights is not None and not is_on_host(weights)):
        operands["weights"] = weights  # even if they are inspected, they say where the work runs
    if is_sum and (dtype.kind not in "fc" or _is_worth_reading(filter, input, weights)):
        filter = filter.with_weights(Weights.of(read.inspected(weights, "weights")))
    data = Data(len(input.shape), read.native(input.dtype), dtype, complex_weights)
    cval = _read_cval(cval, data)
    cascades, tables = settle(filter, data, cval, packs=not is_late)
    if tables is not None:
        operands["tables"] = tables

    call = begin(output if read.is_array(output) else None, **operands)
    source = call.inputs[0]
    if not call.hardware.has_float64:  # known only now; the call has narrowed the tables itself
        data = data._replace(input=source.dtype, output=call.narrowed(dtype), has_float64=False)
        cascades, _ = settle(filter, data, cval, packs=not is_late)
    if is_late:
        return call.run(_LateFiltering(cascades, filter=filter, data=data, cval=cval))
    return call.run(Filtering(cascades))


def run(settle: Callable[[Data, Any], Work], input: Array, output: Any, cval: Any) -> Array:
    """A filter of real data, whose work follows from the dtypes and `cval`."""
    dtype = read.result_dtype(output, input, is_complex=False, promotes=False)
    if dtype.kind == "c":
        raise RuntimeError(f"output cannot be {dtype}, as input is not complex")
    data = Data(len(input.shape), read.native(input.dtype), dtype, complex_weights=False)
    cval = _read_cval(cval, data)
    operation, tables = settle(data, cval)
    named = {f"table {i}": table for i, table in enumerate(tables)}
    call = begin(output if read.is_array(output) else None, input=input, **named)
    if not call.hardware.has_float64:
        data = Data(data.rank, call.inputs[0].dtype, call.narrowed(dtype), False, False)
        operation, _ = settle(data, cval)
    return call.run(operation)


def _is_worth_reading(filter: Filter, input: Array, weights: Array) -> bool:
    """Weights that stay unseen are summed in float64, which is cheaper than a wait if they are few.

    A line must be seen for its taps to be paired. A lazy filter leaves its weights until it runs.
    """
    if is_on_host(weights):
        return True
    is_lazy = isinstance(input, Deferred) or isinstance(weights, Deferred)
    if is_lazy or (filter.kind != "lines" and weights.size <= MOST_UNSEEN_TAPS):
        return False
    unrepeatable()  # the next call may be free to wait
    return place({"weights": weights}).can_wait()


def _read_cval(cval: Any, data: Data) -> complex:
    cval = read.number(cval, "cval")
    if isinstance(cval, complex | np.complexfloating):
        if data.input.kind != "c":
            error = ValueError if data.complex_weights else TypeError
            raise error(f"cval cannot be complex, as input is not: {cval!r}")
        return complex(cval)
    return int(cval) if isinstance(cval, int | np.integer) else float(cval)
