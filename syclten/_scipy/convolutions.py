"""scipy.signal's rules for the arguments and the shapes of its convolutions."""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from syclten._call.call import Call
from syclten._call.eager import EagerCall, begin
from syclten._call.recording import unrepeatable, warn
from syclten._call.stages import Stages
from syclten._core.boundaries import CONSTANT, SYMMETRIC, WRAP
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, working
from syclten._core.launches import Scalar
from syclten._core.views import Shape, View, memory_order
from syclten._ops import arguments
from syclten._ops.correlate.api import MODES
from syclten._ops.correlate.fourier.stages import FourierSum
from syclten._ops.correlate.operation import METHODS, Convolution
from syclten._ops.correlate.planning import Correlation, Slide

T = TypeVar("T")


BOUNDARIES = {
    "fill": CONSTANT,
    "pad": CONSTANT,
    "wrap": WRAP,
    "circular": WRAP,
    "symm": SYMMETRIC,
    "symmetric": SYMMETRIC,
}


def by_method(in1: Any, in2: Any, flip: bool, mode: Any, method: Any) -> Array:
    options = _Options(_choice(mode, MODES, "mode"), flip, _choice(method, METHODS, "method"))
    call = _begin(in1, in2)
    work = _work(call, options)
    if 0 in call.inputs[0].shape + call.inputs[1].shape:
        in_1d, gives_nothing = len(work.shape) == 1, 0 in work.shape
        allowed = {"full": gives_nothing and not in_1d, "same": gives_nothing, "valid": not in_1d}
        if not allowed[mode]:
            name = "in2" if call.inputs[0].size else "in1"
            raise ValueError(f"{name} cannot be empty in mode {mode!r}")
    result = call.run(work)
    if method == "fft" and isinstance(result, np.ndarray):
        unrepeatable()
        if not np.isfinite(result).all():
            spread = "the FFT has spread NaN or inf over the result"
            warn(f"{spread}; method='direct' keeps them local", RuntimeWarning)
    return result


def in_2d(in1: Any, in2: Any, flip: bool, mode: Any, boundary: Any, fillvalue: Any) -> Array:
    mode, boundary = _choice(mode, MODES, "mode"), _choice(boundary, BOUNDARIES, "boundary")
    call = begin(None, in1=in1, in2=in2)
    image, kernel = call.inputs
    if (len(image.shape), len(kernel.shape)) != (2, 2):
        raise ValueError(f"in1 and in2 must be 2-D, not of shapes {image.shape} and {kernel.shape}")
    fill = _fill(fillvalue, _common_dtype(call)) if boundary == CONSTANT else Scalar(0, 0)
    if boundary != CONSTANT and mode == "full" and not image.size:
        raise ValueError("in1 is empty, so it cannot be wrapped or mirrored")
    # SciPy multiplies by a fill of zero too, but that would keep a larger in2 in the filter's role.
    is_zero = boundary == CONSTANT and fill == Scalar(0, 0)
    leaves_out = mode == "valid" or (is_zero and kernel.size > image.size)
    options = _Options(mode, flip, late_centre=not flip)
    if not leaves_out:
        options = options._replace(boundary=boundary, fill=fill)
    return call.run(_work(call, options))


def through_fft(in1: Any, in2: Any, mode: Any, axes: Any) -> Array:
    call = _begin(in1, in2)
    a, b = (view.shape for view in call.inputs)
    if 0 in a + b:
        double, zero = call.narrowed(np.dtype("f8")), Scalar(0, 0)
        nothing = Correlation(
            (), double, flip=True, conjugate=False, fill=zero, leaves_out=True, finite=True
        )
        return call.run(Convolution(nothing, (0,), (0,)))
    given = _axes(axes, len(a))
    both_long = [axis for axis in range(len(a)) if a[axis] > 1 and b[axis] > 1]
    matched = tuple(axis for axis in both_long if axis not in given)
    if any(a[axis] != b[axis] for axis in matched):
        raise ValueError(f"outside axes={axes}, the shapes {a} and {b} do not broadcast together")
    options = _Options(
        _choice(mode, MODES, "mode"), flip=True, method="fft", matched=matched, broadcasts=True
    )
    dtype = None  # with nothing to transform, SciPy multiplies the arrays as they are
    if len(both_long) > len(matched):
        floats = (working(x.dtype) if x.dtype.kind in "fc" else np.float64 for x in call.inputs)
        dtype = call.narrowed(np.result_type(*floats))
    return call.run(_work(call, options, dtype))


class _Options(NamedTuple):
    mode: str
    flip: bool
    method: str = "direct"
    late_centre: bool = False
    boundary: int = CONSTANT
    fill: Scalar | None = None
    """None if terms past the edge are left out."""
    matched: Shape = ()
    broadcasts: bool = False
    """Whether "valid" lets either operand have length 1 along any axis."""


def _begin(in1: Any, in2: Any) -> Call:
    call = begin(None, in1=in1, in2=in2)
    a, b = (len(view.shape) for view in call.inputs)
    if a != b:
        raise ValueError(f"in1 and in2 must have the same dimensionality, not {a} and {b}")
    call.yields_scalars = True
    return call


def _common_dtype(call: Call) -> DType:
    return call.narrowed(np.promote_types(call.inputs[0].dtype, call.inputs[1].dtype))


def _work(call: Call, options: _Options, dtype: DType | None = None) -> Convolution:
    return _settle(*call.inputs, _common_dtype(call) if dtype is None else dtype, options)


@functools.lru_cache(maxsize=1024)
def _settle(in1: View, in2: View, dtype: DType, options: _Options) -> Convolution:
    lengths = list(zip(in1.shape, in2.shape, strict=True))
    compared = [(n, m) for n, m in lengths if not (options.broadcasts and 1 in (n, m))]
    if options.mode == "valid" and {(n > m) for n, m in compared if n != m} == {False, True}:
        raise ValueError(
            f"in mode 'valid' one operand must cover the other, but in1 has shape {in1.shape} "
            f"and in2 has shape {in2.shape}"
        )
    shape, slides = [], []
    for axis, (n, m) in enumerate(lengths):
        first, count = {
            "full": (0, max(0, n + m - 1)),
            "valid": (min(n, m) - 1, abs(n - m) + 1),
            "same": ((m if options.late_centre else m - 1) // 2, n),
        }[options.mode]
        shape.append(n if axis in options.matched else count)
        slides.append(Slide(axis, first - (m - 1), boundary=options.boundary))
    correlation = Correlation(
        tuple(slides),
        dtype,
        flip=options.flip,
        conjugate=not options.flip and in2.dtype.kind == "c",
        fill=options.fill or Scalar(0, 0),
        leaves_out=options.fill is None,
        finite=False,
    )
    order = memory_order(in2 if in2.size > in1.size and options.mode != "same" else in1)
    return Convolution(correlation, tuple(shape), order, options.method, options.matched)


def _choice(value: Any, options: Mapping[str, T], name: str) -> T:
    try:
        return arguments.choice(value, options, name)
    except TypeError as error:
        raise ValueError(*error.args) from None  # SciPy's type for all of these


def _axes(axes: Any, rank: int) -> Shape:
    if axes is None or not rank:
        return tuple(range(rank))
    try:
        given = arguments.integer_tuple(axes, "axes")
    except TypeError as error:
        raise ValueError(*error.args) from None
    if not given:
        raise ValueError("axes is empty; leave it out to convolve along every axis")
    return arguments.normalized_axes(given, rank, "axes")


def _fill(fillvalue: Any, dtype: DType) -> Scalar:
    given = fillvalue if hasattr(fillvalue, "size") else np.asarray(fillvalue)
    value = given.item() if given.size == 1 else None
    if not isinstance(value, int | float | complex):
        raise ValueError(f"fillvalue must be one number, not {fillvalue!r}")
    if dtype.kind in "iu" and isinstance(value, float) and math.isfinite(value):
        value = math.trunc(value)
    return Scalar.of(arguments.scalar(value, dtype, "fillvalue"), working(dtype))


def automatic_method(in1: Any, in2: Any, mode: Any) -> str:
    """What "auto" would take. Operands that have yet to be computed are judged by their sizes."""
    call = _begin(in1, in2)
    work = _work(call, _Options(_choice(mode, MODES, "mode"), flip=True, method="auto"))
    chosen = work.resolved(call.hardware, call.inputs, at_hand=False)
    if not isinstance(chosen, FourierSum):
        return "direct"
    if not isinstance(call, EagerCall):
        return "fft"
    with call.placement.selected():
        stages = Stages(call.placement, call.placement, call.buffers, (), (), {})
        return "fft" if chosen.suits(stages) else "direct"
