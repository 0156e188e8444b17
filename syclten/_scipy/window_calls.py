"""`vectorized_filter`: our kernels lay out the windows, and the user's function reduces them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from syclten._call.eager import begin
from syclten._call.launching import allocate
from syclten._call.stages import Staged, Stages
from syclten._core.boundaries import CONSTANT, REFLECT, WRAP
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType, check_supported
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Planned, Result
from syclten._core.padding import Margin, padded
from syclten._core.patterns import Halo, InWindows
from syclten._core.views import Axis, Shape, Source, own_axes
from syclten._ops import arguments
from syclten._ops.copy.planning import plan_copy
from syclten._scipy import filter_arguments as read

MODES = {**read.MODES, "grid-mirror": REFLECT, "valid": CONSTANT}  # SciPy's differ here
CACHED_BYTES = 4 << 20  # of a batch on a CPU, if the caller allows so much


@dataclass(frozen=True)
class _Windows(Planned):
    """Those of some rows of the results: the results' axes, and then the window's."""

    axes: Shape
    size: Shape
    margins: tuple[Margin, ...]
    boundary: int
    rows: range = range(0)

    def shape(self, source: Shape) -> Shape:
        spans = dict(zip(self.axes, self.size, strict=True))
        grown = (n + x.before + x.after for n, x in zip(source, self.margins, strict=True))
        return tuple(n + 1 - spans.get(axis, 1) for axis, n in enumerate(grown))

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = len(self.rows), *self.shape(inputs[0].shape)[1:], *self.size
        return (Result.in_c_order(shape, inputs[0].dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        grid = own_axes(outputs[0])[: len(self.margins)]
        source = padded(inputs[0], self.margins, self.boundary)
        windows = source.remap([*grid, *map(Axis, self.size, self.axes)], [self.rows.start])
        return plan_copy(hardware, windows, outputs[0])


@dataclass(frozen=True)
class _WindowCalls(InWindows, Staged):
    function: Callable[[Array], Array]
    windows: _Windows
    dtype: DType
    is_guessed: bool
    batch_bytes: float

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(self.windows.shape(inputs[0].shape), self.dtype),)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        windows, wraps = self.windows, self.windows.boundary == WRAP
        befores = (windows.margins[axis].before for axis in windows.axes)
        along = zip(windows.axes, befores, windows.size, strict=True)
        return {axis: Halo(before, n - 1 - before, wraps=wraps) for axis, before, n in along}

    def run(self, stages: Stages) -> Sequence[Buffer]:
        (source,), (output,), placement = stages.inputs, stages.outputs(), stages.placement
        height, *row = output.shape
        row_bytes = math.prod((*row, *self.windows.size, source.dtype.itemsize))
        most = CACHED_BYTES if placement.engine.hardware.is_cpu else math.inf
        step = max(1, int(min(self.batch_bytes, most, 2**62)) // max(1, row_bytes))
        for top in range(0, height if math.prod(row) else 0, step):
            rows = range(top, min(top + step, height))
            (windows,) = stages.compute(replace(self.windows, rows=rows), source)
            values = self.function(stages.for_library(windows, windows.dtype))
            if values.shape != (len(rows), *row):
                raise ValueError("function must reduce the axes that it is given, and no others")
            if self.is_guessed and not np.can_cast(values.dtype, self.dtype):
                raise TypeError(
                    f"function gave {self.dtype} for ones, but now {values.dtype}; give output"
                )
            output.array[rows.start : rows.stop] = values
        return [output]


def filter_windows(
    input: Any, function: Any, size: Any, footprint: Any, output: Any, *options: Any
) -> Array:
    mode, cval, origin, axes, batch_memory = options
    if not callable(function):
        raise ValueError(f"function must be callable, not {function!r}")
    if (size is None) == (footprint is None):
        raise ValueError("give either a size or a footprint, and not both")
    if not isinstance(batch_memory, int | float | np.integer | np.floating) or not batch_memory > 0:
        raise ValueError(f"batch_memory must be a positive number, not {batch_memory!r}")
    (input,) = read.arrays(input=input)
    call = begin(output, input=input if input.ndim else input[None])
    present = None if footprint is None else read.small(footprint, "footprint") != 0
    size = size if present is None else present.shape
    windows = _settle(input.ndim, call.inputs[0], size, mode, cval, origin, axes)

    def reduce(batch: Array) -> Array:
        if present is None:
            return function(batch, axis=tuple(range(-len(windows.size), 0)))
        flat = batch.reshape(*batch.shape[: len(windows.margins)], -1)
        return function(flat[..., np.flatnonzero(present)], axis=-1)

    shape = windows.shape(call.inputs[0].shape)
    if min(shape) < 0 or (0 in shape and call.inputs[0].size):
        raise ValueError(f"the window {windows.size} is larger than input, in mode 'valid'")
    if math.prod((*shape[1:], *windows.size, input.dtype.itemsize)) > batch_memory:
        raise ValueError("batch_memory is too little for the windows of even one row")
    one = Result.in_c_order((*[1] * len(shape), *windows.size), call.inputs[0].dtype)
    trial = allocate(call.placement, one).array
    trial[...] = 1
    with np.errstate(all="ignore"):
        dtype = reduce(trial).dtype if output is None else read.native(output.dtype)
    check_supported(dtype, "function's result")
    result = call.run(_WindowCalls(reduce, windows, dtype, output is None, float(batch_memory)))
    return result if input.ndim else result[0, ...]


def _settle(
    rank: int, source: Source, size: Any, mode: Any, cval: Any, origin: Any, axes: Any
) -> _Windows:
    axes = read.filtered_axes(axes, rank)
    sizes, origins = (
        _each(size, len(axes), "size"),
        _each(0 if origin is None else origin, len(axes), "origin"),
    )
    if min(sizes, default=1) < 1:
        raise ValueError(f"size must be positive, not {sizes}")
    if not isinstance(mode, str) or mode not in MODES:
        raise ValueError(f"mode must be one of {', '.join(map(repr, MODES))}, not {mode!r}")
    if mode == "valid" and any(origins):
        raise ValueError("mode 'valid' takes no origin")
    if cval is not None and mode not in ("constant", "grid-constant"):
        raise ValueError(f"cval goes with mode 'constant', not {mode!r}")
    if np.asarray(cval := 0 if cval is None else cval).dtype.kind not in "iufc" or np.ndim(cval):
        raise ValueError(f"cval must be a number, not {cval!r}")
    fill, margins = Scalar.of(np.asarray(cval).astype(source.dtype), source.dtype), {}
    for axis, taps, shift in zip(axes, sizes, origins, strict=True):
        before = read.taps_before(taps, shift)
        if mode != "valid":
            margins[axis] = Margin(before, taps - 1 - before, (fill, fill))
    along = tuple(margins.get(axis, Margin(0, 0)) for axis in range(len(source.shape)))
    return _Windows(axes, sizes, along, MODES[mode])


def _each(value: Any, count: int, name: str) -> Shape:
    try:
        given = arguments.integers(value, name)
    except TypeError as error:
        raise ValueError(error) from None
    if not isinstance(given, int) and len(given) != count:
        raise ValueError(f"{name} has {len(given)} entries, but there are {count} axes")
    return (given,) * count if isinstance(given, int) else given
