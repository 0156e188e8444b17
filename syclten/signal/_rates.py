"""Changes of the sampling rate."""

import functools
import math
from typing import Any

import numpy as np

from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.boundaries import CONSTANT
from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._core.views import ceil_div
from syclten._dask.entry import as_operand
from syclten._ops.copy.operation import Copy
from syclten._ops.operators import read_dtype
from syclten._ops.polyphase.specs import MODES
from syclten._public import exported, public
from syclten._scipy import filter_arguments as read
from syclten._scipy.rates import BACKGROUNDS, Rate, low_pass, polyphase, read_factor
from syclten._scipy.signal_arguments import filter_design, floating, samples, vector
from syclten.signal._recursive import filtfilt, lfilter, sosfilt, sosfiltfilt


@public
def upfirdn(
    h: Any,
    x: Operand,
    up: int = 1,
    down: int = 1,
    axis: int = -1,
    mode: str = "constant",
    cval: float = 0,
    *,
    dtype: Any = None,
) -> Array:
    """Put zeros between the samples, convolve with `h`, and keep every `down`-th result.

    Those zeros are never multiplied, and nothing that is dropped is computed.

    Parameters
    ----------
    h : array_like
        The taps, at the higher rate.
    x : array_like
        Real, complex or integer samples.
    up, down : int
        The rate is multiplied by ``up / down``.
    axis : int
        That of time.
    mode : str
        What lies past the ends. `numpy.pad`'s "constant", "edge", "reflect", "symmetric" or "wrap";
        "antireflect", a turn about the end sample; "antisymmetric", a negated mirror image; or a
        straight line through the two last samples, "smooth", or through both ends, "line".
    cval : scalar
        The constant.
    dtype : dtype, optional
        Of the arithmetic and the result. By default, the common one of `h`, `x` and float32.

    Examples
    --------
    >>> signal.upfirdn([0.5, 1, 0.5], [2, 4, 6], up=2)
    array([1., 2., 3., 4., 5., 6., 3.])
    """
    if np.ndim(h) != 1:
        raise ValueError(f"h must have one dimension, not {np.ndim(h)}")
    (x, axis), taps = samples(x, axis), vector(h, "h")
    rate = Rate(read_factor(up, "up"), read_factor(down, "down"))
    if not isinstance(mode, str) or mode.lower() not in MODES:
        raise ValueError(f"mode must be one of {', '.join(map(repr, MODES))}, not {mode!r}")
    count = max(0, ((x.shape[axis] - 1) * rate.up + len(taps) - 1) // rate.down + 1)
    return polyphase(x, axis, taps, rate, 0, count, MODES[mode.lower()], cval, dtype)


@public
def resample_poly(
    x: Operand,
    up: int,
    down: int,
    axis: int = 0,
    window: Any = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: float | None = None,
    *,
    dtype: Any = None,
) -> Array:
    """Multiply the sampling rate by ``up / down``, through a low-pass filter with no delay.

    Parameters
    ----------
    x, up, down, axis
        As in `upfirdn`, but the default axis is the first.
    window : str, tuple or array_like
        For SciPy's `firwin` to design the filter with; or, as a list or an array, the taps.
    padtype : str
        One of `upfirdn`'s modes; or each line's "mean", "median", "minimum" or "maximum".
    cval : scalar, optional
        For "constant". By default 0.
    dtype : dtype, optional
        Of the arithmetic and the result. By default `x`'s, or float64 for integers.

    Examples
    --------
    >>> signal.resample_poly([1, 2, 3], 2, 1, window=[0.25, 0.5, 0.25], padtype="line")
    array([1. , 1.5, 2. , 2.5, 3. , 3.5])
    """
    for name, factor in {"up": up, "down": down}.items():
        if factor != int(factor):
            raise ValueError(f"{name} must be a whole number, not {factor}")
    up, down = read_factor(up, "up"), read_factor(down, "down")
    known = [*MODES, *BACKGROUNDS]
    if not isinstance(padtype, str) or padtype not in known:
        raise ValueError(f"padtype must be one of {', '.join(map(repr, known))}, not {padtype!r}")
    if cval is not None and padtype != "constant":
        raise ValueError(f"cval has no effect with padtype={padtype!r}")
    rate = Rate(up // math.gcd(up, down), down // math.gcd(up, down))
    if rate == (1, 1):
        call = begin(None, x=x)
        return call.run(
            Copy(call.inputs[0].dtype if dtype is None else call.narrowed(read_dtype(dtype)))
        )
    x, axis = samples(x, axis)
    if isinstance(window, list) or getattr(window, "shape", None):
        taps = vector(window, "window") * rate.up
    else:
        own = floating(x.dtype) if dtype is None else np.dtype("f8")
        taps = low_pass(max(rate), window, own) * rate.up
    count = ceil_div(x.shape[axis] * rate.up, rate.down)
    how = axis, taps, rate, (len(taps) - 1) // 2, count
    if padtype in MODES or not count:
        return polyphase(x, *how, MODES.get(padtype, CONSTANT), cval or 0, dtype)
    with importing:  # late, as it needs the lazy layer and the reductions
        from syclten.signal._backgrounds import about_background
    return about_background(x, axis, padtype, lambda y: polyphase(y, *how, CONSTANT, 0, dtype))


@exported
def decimate(
    x: Operand,
    q: int,
    n: int | None = None,
    ftype: Any = "iir",
    axis: int = -1,
    zero_phase: bool = True,
    *,
    dtype: Any = None,
) -> Array:
    """Keep every `q`-th sample, after a low-pass filter.

    Parameters
    ----------
    x, axis
        As in `upfirdn`.
    q : int
        The factor.
    n : int, optional
        The filter's order. By default 8 for "iir", and ``20 * q`` for "fir".
    ftype : {"iir", "fir"} or scipy.signal.dlti
        Chebyshev's first kind; a Hamming window; or your own filter.
    zero_phase : bool
        Whether to undo the filter's delay.
    dtype : dtype, optional
        Of the result. By default `x`'s, or float64 for integers and float16.

    Examples
    --------
    >>> signal.decimate(np.arange(100), 4, ftype="fir")[10:14].round(6)
    array([40., 44., 48., 52.])
    """
    operand, axis = samples(as_operand(x), axis)
    q = read_factor(read.integer(q, "q"), "q")
    n = None if n is None else read.integer(n, "n")
    own = (
        floating(operand.dtype) if operand.dtype.itemsize > 2 and dtype is None else np.dtype("f8")
    )
    is_named = isinstance(ftype, str)
    form, *filter = _anti_aliasing(ftype, q, n, own) if is_named else _of_system(ftype, own)
    leading = (slice(None),) * axis
    if form == "fir" and zero_phase:
        return resample_poly(x, 1, q, axis, *filter, dtype=dtype)
    if form == "fir":
        kept = slice(ceil_div(operand.shape[axis], q))
        return upfirdn(filter[0], x, 1, q, axis, dtype=dtype)[(*leading, kept)]
    functions: Any = (sosfilt, sosfiltfilt) if form == "sos" else (lfilter, filtfilt)
    filtered = functions[bool(zero_phase)](*filter, x, axis, dtype=dtype)
    return filtered[(*leading, slice(None, None, q))]


@functools.lru_cache(maxsize=64)
def _anti_aliasing(ftype: str, q: int, n: int | None, dtype: Any) -> tuple[Any, ...]:
    if ftype == "iir":
        sos = filter_design().cheby1(8 if n is None else n, 0.05, 0.8 / q, output="sos")
        return "sos", sos.astype(dtype)
    if ftype == "fir":
        return "fir", low_pass(q, "hamming", dtype, n)
    raise ValueError(f"ftype must be 'iir', 'fir' or a dlti, not {ftype!r}")


def _of_system(system: Any, dtype: Any) -> tuple[Any, ...]:
    if not isinstance(system, filter_design().dlti):
        raise ValueError(f"ftype must be 'iir', 'fir' or a dlti, not {system!r}")
    roots, ratio = system.to_zpk(), system.to_tf()
    if not len(roots.poles):
        return "fir", ratio.num / ratio.den
    if np.iscomplex([*roots.poles, *roots.zeros, roots.gain]).any():
        return "ba", ratio.num, ratio.den
    return "sos", filter_design().zpk2sos(roots.zeros, roots.poles, roots.gain).astype(dtype)
