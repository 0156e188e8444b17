"""SciPy's two forms of a recursive filter, as designs; and the calls that run them."""

import functools
from typing import Any, NamedTuple

import numpy as np

from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape
from syclten._ops.recursive.design import Design, designed
from syclten._ops.recursive.operations import Recursion, ZeroPhase, states_shape
from syclten._scipy import filter_arguments as read
from syclten._scipy.signal_arguments import (
    Host,
    floating,
    on_host,
    result_dtype,
    samples,
    vector,
)

PADTYPES = ("odd", "even", "constant", None)


class Filter(NamedTuple):
    form: str
    stages: Host
    """As `designed` takes them, in double precision."""
    dtype: DType
    """Of the coefficients as they were given."""
    taps: int
    """A third of the default pad."""


def sections(sos: Any, normalises: bool = False) -> Filter:
    sos = np.atleast_2d(on_host(sos, "sos"))
    if sos.ndim != 2 or sos.shape[1] != 6 or not sos.size:
        raise ValueError(f"sos must have the shape (n_sections, 6), not {sos.shape}")
    if not (sos[:, 3].all() if normalises else (sos[:, 3] == 1).all()):
        raise ValueError("sos[:, 3] must be all ones; divide each section by that coefficient")
    taps = 2 * len(sos) + 1 - int(min((sos[:, 2] == 0).sum(), (sos[:, 5] == 0).sum()))
    stages = sos.astype(np.result_type(sos, np.float64)).reshape(-1, 2, 3)
    return Filter("sections", stages / stages[:, 1:, :1], read.native(sos.dtype), taps)


def polynomials(b: Any, a: Any) -> Filter:
    b, a = vector(b, "b"), vector(a, "a")
    if a[0] == 0:
        raise ValueError("a[0] cannot be zero, as the filter is divided by it")
    stages = np.zeros((1, 2, max(len(b), len(a))), np.result_type(b, a, np.float64))
    stages[0, 0, : len(b)], stages[0, 1, : len(a)] = b, a
    form = "polynomial" if len(a) > 1 else "transversal"
    return Filter(form, stages / a[0], np.result_type(b, a), stages.shape[-1])


def one_way(filter: Filter, x: Any, axis: Any, zi: Any, dtype: Any) -> Array:
    x, axis = samples(x, axis)
    given = {"x": x} if zi is None else {"x": x, "zi": read.arrays(zi=zi)[0]}
    natural = np.result_type(filter.dtype, *(operand.dtype for operand in given.values()))
    dtype, wide = result_dtype(natural, dtype, *given.values())
    design, table = _designed(filter, wide, is_steady=False)
    call = begin(None, x=given.pop("x"), table=table, **given)
    if zi is None:
        return call.run(Recursion(design, dtype, wide, None, axis=axis))
    _check_states(call.inputs[2].shape, states_shape(design, call.inputs[0], axis), design, axis)
    # The states keep their digits beside a narrower result, so that a stream loses none.
    states = call.narrowed(np.result_type(natural, dtype))
    return call.run_all(Recursion(design, dtype, wide, states, axis=axis))


def _check_states(shape: Shape, wanted: Shape, design: Design, axis: int) -> None:
    """`lfilter` broadcasts them along the other axes."""
    pairs = enumerate(zip(shape, wanted, strict=False))
    fits = all(
        n == full or (n == 1 and i != axis and design.form != "sections") for i, (n, full) in pairs
    )
    if len(shape) != len(wanted) or not fits:
        raise ValueError(f"zi must have the shape {wanted} for this filter and axis, not {shape}")


def both_ways(filter: Filter, x: Any, axis: Any, padtype: Any, padlen: Any, dtype: Any) -> Array:
    x, axis = samples(x, axis)
    if not isinstance(padtype, str | None) or padtype not in PADTYPES:
        raise ValueError(f"padtype must be 'odd', 'even', 'constant' or None, not {padtype!r}")
    pad = 3 * filter.taps if padlen is None else read.integer(padlen, "padlen")
    pad = max(pad, 0) if padtype else 0
    if x.shape[axis] <= pad:
        raise ValueError(f"x must be longer than padlen, {pad}, but has {x.shape[axis]} samples")
    dtype, wide = result_dtype(np.result_type(floating(filter.dtype), x.dtype), dtype, x)
    design, table = _designed(filter, wide, is_steady=True)
    call = begin(None, x=x, table=table)
    return call.run(ZeroPhase(design, dtype, wide, pad, padtype, axis=axis))


def _designed(filter: Filter, wide: DType, is_steady: bool) -> tuple[Design, Host]:
    form, stages, *_ = filter
    return _from_bytes(form, stages.tobytes(), stages.dtype, stages.shape, wide, is_steady)


@functools.lru_cache(maxsize=128)
def _from_bytes(
    form: str, data: bytes, dtype: DType, shape: Shape, wide: DType, is_steady: bool
) -> tuple[Design, Host]:
    stages = np.frombuffer(data, dtype).reshape(shape)
    return designed(form, stages, steady_states(stages) if is_steady else None, wide)


def steady_states(stages: Host) -> Host:
    """A row for each stage: those that stay as they are while the cascade's input is 1."""
    rows, level = [], 1
    for b, a in stages:
        if a[1:].any():
            lost = np.eye(len(a) - 1, dtype=a.dtype) - np.eye(len(a) - 1, k=1)
            lost[:, 0] += a[1:]
            rows.append(level * np.linalg.solve(lost, b[1:] - a[1:] * b[0]))
        else:
            rows.append(level * np.cumsum(b[:0:-1])[::-1])
        level = level * b.sum() / a.sum()
    return np.array(rows)
