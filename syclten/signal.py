"""The convolutions of `scipy.signal`, for dpnp, CuPy and NumPy arrays."""

import functools
import math
import time
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from syclten._call.call import Call, Deferred, begin
from syclten._core.boundaries import CONSTANT, SYMMETRIC, WRAP
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, working
from syclten._core.launches import Scalar
from syclten._core.views import Shape, View, memory_order
from syclten._dask.entry import convolve_by, deferred
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.correlate.api import MODES
from syclten._ops.correlate.fourier.stages import METHODS, Convolution, automatic_method
from syclten._ops.correlate.planning import Correlation, Slide
from syclten._scipy.missing import missing

__all__ = [
    "choose_conv_method",
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "fftconvolve",
    "oaconvolve",
]

_T = TypeVar("_T")
_BOUNDARIES = {
    "fill": CONSTANT,
    "pad": CONSTANT,
    "wrap": WRAP,
    "circular": WRAP,
    "symm": SYMMETRIC,
    "symmetric": SYMMETRIC,
}


if not TYPE_CHECKING:  # type checkers should still reject the names that are missing

    def __getattr__(name):
        missing(__name__, name, __all__)


def convolve(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    """Convolve two arrays along all their axes, as `scipy.signal.convolve`.

    Parameters
    ----------
    in1, in2 : array_like
        Of the same rank.
    mode : {"full", "valid", "same"}
        Every overlap; only those where one array covers the other; or the middle of "full", in
        the shape of `in1`.
    method : {"auto", "direct", "fft"}
        "auto" takes the FFT where it is faster, but never for integers, for non-finite data, or
        where a few huge values would swamp the outputs far from them.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.convolve([1, 2, 3], [1, 1, 0, -1], "same")
    array([3, 5, 2])
    """
    return _by_method(in1, in2, True, mode, method)


def correlate(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    """Correlate two arrays along all their axes, as `scipy.signal.correlate`.

    Parameters
    ----------
    in1, in2, mode, method
        As in `convolve`. `in2` is conjugated, and not flipped.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.correlate([1, 2, 3], [1, 10])
    array([10, 21, 32,  3])
    """
    return _by_method(in1, in2, False, mode, method)


def convolve2d(
    in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0
) -> Array:
    """Convolve two 2-D arrays by the direct sum, as `scipy.signal.convolve2d`.

    Parameters
    ----------
    in1, in2, mode
        As in `convolve`.
    boundary : {"fill", "wrap", "symm"}
        Past the edge of `in1` lies `fillvalue`, its opposite side, or its mirror image.
    fillvalue : scalar
        It takes the result's dtype.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.convolve2d([[1, 2, 4]], [[1, -1]], "same", boundary="wrap")
    array([[-3,  1,  2]])
    """
    return _in_2d(in1, in2, True, mode, boundary, fillvalue)


def correlate2d(
    in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0
) -> Array:
    """Correlate two 2-D arrays by the direct sum, as `scipy.signal.correlate2d`.

    Parameters
    ----------
    in1, in2, mode, boundary, fillvalue
        As in `convolve2d`. In "same", an even `in2` is centred one step later than by `correlate`.

    Returns
    -------
    array
        On the device of the operands, in their common dtype.

    Examples
    --------
    >>> signal.correlate2d([[1, 2, 3]], [[1, 10]], "same", fillvalue=5)
    array([[21, 32, 53]])
    """
    return _in_2d(in1, in2, False, mode, boundary, fillvalue)


def fftconvolve(in1: Any, in2: Any, mode: str = "full", axes: Ints | None = None) -> Array:
    """Convolve two arrays through the FFT, as `scipy.signal.fftconvolve`.

    Parameters
    ----------
    in1, in2, mode
        As in `convolve`.
    axes : int or sequence of ints, optional
        Those to convolve along; by default, all. Along the others the arrays broadcast.

    Returns
    -------
    array
        On the device of the operands. Integers count as float64, and float16 as float32.

    Examples
    --------
    >>> signal.fftconvolve([[1, 2, 3]], [[1, 1], [1, 2]], axes=1).round(6)
    array([[1., 3., 5., 3.],
           [1., 4., 7., 6.]])
    """
    return _through_fft(in1, in2, mode, axes)


def oaconvolve(in1: Any, in2: Any, mode: str = "full", axes: Ints | None = None) -> Array:
    """Convolve a long array with a shorter one in blocks, as `scipy.signal.oaconvolve`.

    This is `fftconvolve`, which also works in blocks wherever that is faster.

    Parameters
    ----------
    in1, in2, mode, axes
        As in `fftconvolve`.

    Returns
    -------
    array
        As from `fftconvolve`.

    Examples
    --------
    >>> signal.oaconvolve(np.arange(1, 1001), [1, 1], "valid")[:3].round(6)
    array([3., 5., 7.])
    """
    return _through_fft(in1, in2, mode, axes)


def choose_conv_method(
    in1: Any, in2: Any, mode: str = "full", measure: bool = False
) -> str | tuple[str, dict[str, float]]:
    """The method that `convolve` takes by default, as `scipy.signal.choose_conv_method`.

    Parameters
    ----------
    in1, in2, mode
        As in `convolve`.
    measure : bool
        Time both methods, and name the faster whatever the data.

    Returns
    -------
    method : {"direct", "fft"}
    times : dict
        Only with `measure`: the seconds that each method takes.

    Examples
    --------
    >>> signal.choose_conv_method(np.ones(1000), np.ones(5))
    'direct'
    >>> signal.choose_conv_method(np.ones(200_000), np.ones(100_000))
    'fft'
    """
    in1, in2 = deferred(in1), deferred(in2)
    call = _begin(in1, in2)
    work = _work(call, _Options(_choice(mode, MODES, "mode"), flip=True))
    if not measure:
        return automatic_method(call, work, in1, in2)
    if isinstance(in1, Deferred) or isinstance(in2, Deferred):
        raise TypeError("measure=True needs arrays that have been computed")
    times = {method: _seconds(in1, in2, mode, method) for method in ("fft", "direct")}
    return min(times, key=times.__getitem__), times


def _by_method(in1: Any, in2: Any, flip: bool, mode: Any, method: Any) -> Array:
    options, method = (
        _Options(_choice(mode, MODES, "mode"), flip),
        _choice(method, METHODS, "method"),
    )
    call = _begin(in1, in2)
    work = _work(call, options)
    if 0 in call.inputs[0].shape + call.inputs[1].shape:
        in_1d, gives_nothing = len(work.shape) == 1, 0 in work.shape
        allowed = {"full": gives_nothing and not in_1d, "same": gives_nothing, "valid": not in_1d}
        if not allowed[mode]:
            name = "in2" if call.inputs[0].size else "in1"
            raise ValueError(f"{name} cannot be empty in mode {mode!r}")
    result = convolve_by(method, call, work)
    if method == "fft" and isinstance(result, np.ndarray) and not np.isfinite(result).all():
        message = "the FFT has spread NaN or inf over the result; method='direct' keeps them local"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return result


def _in_2d(in1: Any, in2: Any, flip: bool, mode: Any, boundary: Any, fillvalue: Any) -> Array:
    mode, boundary = _choice(mode, MODES, "mode"), _choice(boundary, _BOUNDARIES, "boundary")
    call = begin(None, in1=deferred(in1), in2=deferred(in2))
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
    return convolve_by("direct", call, _work(call, options))


def _through_fft(in1: Any, in2: Any, mode: Any, axes: Any) -> Array:
    call = _begin(in1, in2)
    a, b = (view.shape for view in call.inputs)
    if 0 in a + b:
        double, zero = call.narrowed(np.dtype("f8")), Scalar(0, 0)
        nothing = Correlation(
            (), double, flip=True, conjugate=False, fill=zero, leaves_out=True, finite=True
        )
        return convolve_by("direct", call, Convolution(nothing, (0,), (0,)))
    given = _axes(axes, len(a))
    both_long = [axis for axis in range(len(a)) if a[axis] > 1 and b[axis] > 1]
    matched = tuple(axis for axis in both_long if axis not in given)
    if any(a[axis] != b[axis] for axis in matched):
        raise ValueError(f"outside axes={axes}, the shapes {a} and {b} do not broadcast together")
    options = _Options(_choice(mode, MODES, "mode"), flip=True, matched=matched, broadcasts=True)
    dtype = None  # with nothing to transform, SciPy multiplies the arrays as they are
    if len(both_long) > len(matched):
        floats = (working(x.dtype) if x.dtype.kind in "fc" else np.float64 for x in call.inputs)
        dtype = call.narrowed(np.result_type(*floats))
    return convolve_by("fft", call, _work(call, options, dtype))


class _Options(NamedTuple):
    mode: str
    flip: bool
    late_centre: bool = False
    boundary: int = CONSTANT
    fill: Scalar | None = None
    """None if terms past the edge are left out."""
    matched: Shape = ()
    broadcasts: bool = False
    """Whether "valid" lets either operand have length 1 along any axis."""


def _begin(in1: Any, in2: Any) -> Call:
    call = begin(None, in1=deferred(in1), in2=deferred(in2))
    a, b = (len(view.shape) for view in call.inputs)
    if a != b:
        raise ValueError(f"in1 and in2 must have the same dimensionality, not {a} and {b}")
    call.yields_scalars = True
    return call


def _common_dtype(call: Call) -> DType:
    return call.narrowed(np.promote_types(call.inputs[0].dtype, call.inputs[1].dtype))


def _work(call: Call, options: _Options, dtype: DType | None = None) -> Convolution:
    weights = call.hosts.get("in2")
    finite = weights is not None and bool(np.isfinite(weights).all())
    return _settle(*call.inputs, _common_dtype(call) if dtype is None else dtype, options, finite)


@functools.lru_cache(maxsize=1024)
def _settle(in1: View, in2: View, dtype: DType, options: _Options, finite: bool) -> Convolution:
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
        finite=finite,
    )
    order = memory_order(in2 if in2.size > in1.size and options.mode != "same" else in1)
    return Convolution(correlation, tuple(shape), order, options.matched)


def _choice(value: Any, options: Mapping[str, _T], name: str) -> _T:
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


def _seconds(in1: Any, in2: Any, mode: str, method: str) -> float:
    """The best of a few calls. The first may have to compile, so there are at least two."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times[1:]) < 0.05):
        began = time.perf_counter()
        result = convolve(in1, in2, mode, method)
        if result.size:
            result[(0,) * result.ndim].item()  # waits for the device
        times.append(time.perf_counter() - began)
    return min(times)
