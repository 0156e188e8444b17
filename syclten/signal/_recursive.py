"""Recursive filters: one way, and there and back."""

from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._call.eager import EagerCall
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._ops.copy.operation import Copy
from syclten._public import exported, public
from syclten._scipy.recursions import both_ways, one_way, polynomials, sections, steady_states
from syclten._scipy.signal_arguments import Host, floating, vector


@public
def sosfilt(
    sos: Any, x: Operand, axis: int = -1, zi: Operand = None, *, dtype: Any = None
) -> Array:
    """Filter along one axis with a cascade of second-order sections.

    Parameters
    ----------
    sos : array_like
        A row ``b0, b1, b2, 1, a1, a2`` for each section, as from ``butter(..., output="sos")``.
    x : array_like
        Real, complex or integer samples.
    axis : int
        That of time.
    zi : array_like, optional
        The first states: for each section, `x`'s shape with 2 along `axis`. By default, zeros.
    dtype : dtype, optional
        Of the result. By default, the common one of `sos`, `x` and `zi`. The arithmetic is in
        double precision in any case.

    Returns
    -------
    y : array
    zf : array
        Only with `zi`: the last states, from which the next part of a stream goes on.

    Examples
    --------
    >>> halving = [[1, 0, 0, 1, -0.5, 0]]
    >>> y, states = signal.sosfilt(halving, [8, 0], zi=np.zeros((1, 2)))
    >>> y, signal.sosfilt(halving, [0, 0], zi=states)[0]
    (array([8., 4.]), array([2., 1.]))
    """
    return one_way(sections(sos), x, axis, zi, dtype)


@public
def lfilter(
    b: Any, a: Any, x: Operand, axis: int = -1, zi: Operand = None, *, dtype: Any = None
) -> Array:
    """Filter along one axis with a ratio of two polynomials.

    Parameters
    ----------
    b, a : array_like
        The numerator and the denominator. Above the fourth order or so, `sosfilt` is both more
        accurate and faster. With one coefficient in `a`, this is a convolution.
    x, axis, dtype
        As in `sosfilt`.
    zi : array_like, optional
        The first states. Along `axis` there are ``max(len(a), len(b)) - 1``; along the other axes
        they broadcast.

    Returns
    -------
    y, zf
        As from `sosfilt`.

    Examples
    --------
    >>> signal.lfilter([1, 1], [2, -1], [4.0, 0, 0, 0])
    array([2.  , 3.  , 1.5 , 0.75])
    """
    return one_way(polynomials(b, a), x, axis, zi, dtype)


@public
def sosfiltfilt(
    sos: Any,
    x: Operand,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    *,
    dtype: Any = None,
) -> Array:
    """Run `sosfilt` forwards and then backwards, which leaves every phase as it was.

    Parameters
    ----------
    sos, x, axis, dtype
        As in `sosfilt`.
    padtype : {"odd", "even", "constant", None}
        How `x` goes on past each end: turned about that sample, mirrored, level, or not at all.
    padlen : int, optional
        For how many samples. Less than `x`'s length; by default about six for each section.

    Examples
    --------
    >>> signal.sosfiltfilt([[0.5, 0.5, 0, 1, 0, 0]], [0, 0, 4, 0, 0], padlen=2)
    array([0., 1., 2., 1., 0.])
    """
    return both_ways(sections(sos), x, axis, padtype, padlen, dtype)


@public
def filtfilt(
    b: Any,
    a: Any,
    x: Operand,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
    *,
    dtype: Any = None,
) -> Array:
    """Run `lfilter` forwards and then backwards, which leaves every phase as it was.

    Parameters
    ----------
    b, a, x, axis, dtype
        As in `lfilter`.
    padtype, padlen
        As in `sosfiltfilt`. The default length is ``3 * max(len(a), len(b))``.
    method : {"pad"}
        SciPy's "gust" raises NotImplementedError.
    irlen
        Only "gust" would read it.

    Examples
    --------
    >>> signal.filtfilt([0.5, 0.5], 1, [0, 0, 4, 0, 0], padlen=2)
    array([0., 1., 2., 1., 0.])
    """
    if method == "gust":
        raise NotImplementedError("method='gust' is not offered; use 'pad', or SciPy's filtfilt")
    if method != "pad":
        raise ValueError(f"method must be 'pad', not {method!r}")
    return both_ways(polynomials(b, a), x, axis, padtype, padlen, dtype)


@exported
def sosfilt_zi(sos: Any) -> Array:
    """The states of `sosfilt` after an endless input of 1. Scale them by a signal's first sample.

    They are computed on the host, and returned on the device of `sos`.

    Examples
    --------
    >>> signal.sosfilt_zi([[0.5, 0, 0, 1, -0.5, 0]])
    array([[0.5, 0. ]])
    """
    if np.ndim(sos) != 2:
        raise ValueError(f"sos must have the shape (n_sections, 6), not {np.shape(sos)}")
    filter = sections(sos, normalises=True)
    return _beside(steady_states(filter.stages).astype(floating(filter.dtype)), sos)


@exported
def lfilter_zi(b: Any, a: Any) -> Array:
    """The states of `lfilter` after an endless input of 1. Scale them by a signal's first sample.

    They are computed on the host, and returned on the device of `b` and `a`.

    Examples
    --------
    >>> signal.lfilter_zi([0.5], [1, -0.5])
    array([0.5])
    """
    filter = polynomials(b, np.trim_zeros(vector(a, "a"), "f"))
    return _beside(steady_states(filter.stages)[0].astype(floating(filter.dtype)), b, a)


def _beside(states: Host, *coefficients: Any) -> Array:
    device = next((x for x in coefficients if not is_on_host(x)), None)
    if device is None:
        return states
    call = EagerCall(None, {"states": states}, beside=device)
    return call.run(Copy(call.inputs[0].dtype))
