"""`convolve` and `correlate`: NumPy's 1-D functions, along any number of axes."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.boundaries import CONSTANT
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.launches import Scalar
from syclten._core.views import Shape, View, ceil_div, memory_order
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.contract.semirings import read_semiring
from syclten._ops.correlate.operation import METHODS, Convolution
from syclten._ops.correlate.planning import Correlation, Slide

MODES = {"valid": "valid", "same": "same", "full": "full"}


def convolve(
    a: Operand,
    v: Operand,
    mode: str = "full",
    *,
    axes: Ints | None = None,
    boundary: str | Sequence[str] = "constant",
    fill_value: complex = 0,
    stride: Ints = 1,
    dilation: Ints = 1,
    method: str = "direct",
    dtype: Any = None,
    add: Any = "add",
    multiply: Any = "multiply",
    identity: Any = None,
    out: Array | None = None,
) -> Array:
    """Convolve `a` with the filter `v`, as `numpy.convolve` does, along any number of axes.

    Parameters
    ----------
    a : array_like
        The input.
    v : array_like
        The filter, of any rank up to `a`'s. It is flipped along every axis.
    mode : {"full", "same", "valid"}
        Along each filtered axis, the length and alignment of `numpy.convolve`'s result.
    axes : int or sequence of ints, optional
        Dimension ``i`` of `v` slides along ``axes[i]`` of `a`; by default, the last ``v.ndim``.
        The other axes are batch axes.
    boundary : {"constant", "edge", "reflect", "symmetric", "wrap"}
        What lies past the edge of `a`, in `numpy.pad`'s words. A sequence has one for each axis.
    fill_value : scalar
        The constant. If it is 0 on every axis, terms past the edge are left out, not multiplied.
    stride : int or sequence of ints
        Compute only ``result[::stride]`` along each filtered axis.
    dilation : int or sequence of ints
        The distance between taps. Lengths use the dilated size of `v`.
    method : {"direct", "fft", "auto"}
        "auto" takes the FFT where it is faster, but never for integers, for non-finite data, or
        where a few huge values would swamp the outputs far from them.
    dtype : dtype, optional
        Of the arithmetic and the result. The operands are cast to it, within their kind or upwards.
    add, multiply, identity
        As in `contract`, but `add` takes the terms in any order. `multiply` takes `a` first.
        ``add="maximum", multiply="add"`` is a grey dilation, and with a negated `v` "minimum" is an
        erosion. A `fill_value` of 0 still leaves terms out. Only the direct method has them.
    out : array, optional
        Any writable view of the result's shape. It may overlap an input.

    Returns
    -------
    array
        On the device of the operands and in `a`'s memory order, or `out`.

    See Also
    --------
    correlate : The same without the flip.

    Examples
    --------
    >>> syclten.convolve([1, 2, 3], [0, 1, 0.5])
    array([0. , 1. , 2.5, 4. , 1.5])
    >>> syclten.convolve([[1, 2], [3, 4], [5, 6]], [1, -1], "valid", axes=0)
    array([[2, 2],
           [2, 2]])
    """
    algebra = add, multiply, identity, dtype
    return _filter(
        a, v, True, mode, axes, boundary, fill_value, stride, dilation, method, algebra, out
    )


def correlate(
    a: Operand,
    v: Operand,
    mode: str = "valid",
    *,
    axes: Ints | None = None,
    boundary: str | Sequence[str] = "constant",
    fill_value: complex = 0,
    stride: Ints = 1,
    dilation: Ints = 1,
    method: str = "direct",
    dtype: Any = None,
    add: Any = "add",
    multiply: Any = "multiply",
    identity: Any = None,
    out: Array | None = None,
) -> Array:
    """Correlate `a` with the filter `v`, as `numpy.correlate` does, along any number of axes.

    `v` is conjugated and not flipped. For real data this is Eigen's ``a.convolve(v, axes)``.

    Parameters
    ----------
    a, v, axes, boundary, fill_value, stride, dilation, method, dtype, add, multiply, identity, out
        As in `convolve`.
    mode : {"valid", "same", "full"}
        Along each filtered axis, the length and alignment of `numpy.correlate`'s result.

    Returns
    -------
    array
        On the device of the operands and in `a`'s memory order, or `out`.

    Examples
    --------
    >>> syclten.correlate([1, 2, 3], [0.5, 1, 0], "same")
    array([1. , 2.5, 4. ])
    >>> syclten.correlate([1, 2, 3, 4], [1, 1], "same", boundary="wrap", stride=2)
    array([5, 5])
    """
    algebra = add, multiply, identity, dtype
    return _filter(
        a, v, False, mode, axes, boundary, fill_value, stride, dilation, method, algebra, out
    )


class _Options(NamedTuple):
    flip: bool
    mode: str
    axes: int | Shape | None
    boundaries: Shape
    stride: int | Shape
    dilation: int | Shape
    method: str


def _filter(
    a: Any,
    v: Any,
    flip: bool,
    mode: Any,
    axes: Any,
    boundary: Any,
    fill_value: Any,
    stride: Any,
    dilation: Any,
    method: Any,
    algebra: tuple[Any, Any, Any, Any],
    out: Array | None,
) -> Array:
    if isinstance(mode, int | np.integer) and not isinstance(mode, bool):
        if not 0 <= mode < len(MODES):
            raise ValueError(f"mode must be 0, 1 or 2 if it is given as a number, not {mode}")
        mode = list(MODES)[mode]
    call = begin(out, a=a, v=v)
    options = _Options(
        flip,
        arguments.choice(mode, MODES, "mode"),
        None if axes is None else arguments.integers(axes, "axes"),
        arguments.boundaries(boundary, max(1, len(call.inputs[1].shape))),
        arguments.integers(stride, "stride"),
        arguments.integers(dilation, "dilation"),
        arguments.choice(method, METHODS, "method"),
    )
    semiring, identity, dtype = read_semiring(call, ("a", "v"), *algebra)
    if not semiring.is_ordinary and options.method == "fft":
        raise ValueError("method='fft' cannot serve other operators than add and multiply")
    fill, shared = None, semiring.common
    if type(fill_value) is not int or fill_value != 0:
        value = arguments.scalar(
            fill_value, dtype if semiring.is_ordinary else shared, "fill_value"
        )
        fill = Scalar.of(value, shared) if value != 0 else None
    convolution = _settle(*call.inputs, dtype, options, fill)
    if semiring.is_ordinary:
        return call.run(convolution)
    leaves_out = fill is None and CONSTANT in options.boundaries
    return call.run(convolution.over(semiring, identity, leaves_out))


@functools.lru_cache(maxsize=1024)
def _settle(a: View, v: View, dtype: DType, options: _Options, fill: Scalar | None) -> Convolution:
    a_shape, v_shape = a.shape, v.shape
    if options.axes != () and not (a_shape and v_shape):
        if not options.flip:
            raise ValueError(f"{'v' if a_shape else 'a'} must have at least one dimension")
        a_shape, v_shape = a_shape or (1,), v_shape or (1,)  # as numpy.convolve reads scalars
    rank, filter_rank = len(a_shape), len(v_shape)
    if filter_rank > rank:
        raise ValueError(f"v has {filter_rank} dimensions, but a has only {rank}")
    given = tuple(range(-filter_rank, 0)) if options.axes is None else options.axes
    axes = arguments.normalized_axes(given, rank, "axes")
    if len(axes) != filter_rank:
        raise ValueError(f"axes must name one axis for each of v's {filter_rank} dimensions")
    strides = arguments.positive_per_axis(options.stride, filter_rank, "stride")
    dilations = arguments.positive_per_axis(options.dilation, filter_rank, "dilation")
    leaves_out = set(options.boundaries) == {CONSTANT} and fill is None

    shape, slides = list(a_shape), [Slide()] * rank
    for dimension, axis in enumerate(axes):
        length, taps, dilation = a_shape[axis], v_shape[dimension], dilations[dimension]
        if not length or not taps:
            raise ValueError(f"{'v' if length else 'a'} cannot be empty along a filtered axis")
        reach = (taps - 1) * dilation + 1
        if reach > arguments.MAX_LENGTH:
            raise ValueError(f"dilation={dilation} spreads v over more than 2**56 elements")
        if reach > length and options.mode != "full" and not leaves_out:
            raise ValueError(
                f"v spans {reach} elements along axis {axis}, but a has only {length}; in mode "
                f"{options.mode!r} a longer v needs the default boundary and fill_value"
            )
        start, count = _part_of_full(options.mode, length, reach, options.flip)
        stride = min(strides[dimension], count)
        shape[axis] = ceil_div(count, stride)
        boundary = options.boundaries[dimension]
        slides[axis] = Slide(dimension, start - (reach - 1), stride, dilation, boundary)

    correlation = Correlation(
        tuple(slides),
        dtype,
        flip=options.flip,
        conjugate=not options.flip and v.dtype.kind == "c",
        fill=fill or Scalar(0, 0),
        leaves_out=leaves_out,
        finite=False,
    )
    order = memory_order(a) or tuple(range(rank))
    return Convolution(correlation, tuple(shape), order, options.method)


def _part_of_full(mode: str, length: int, reach: int, flip: bool) -> tuple[int, int]:
    """Where a mode's result starts within the full one, and its length."""
    shorter, longer = sorted((length, reach))
    if mode == "full":
        return 0, length + reach - 1
    if mode == "valid":
        return shorter - 1, longer - shorter + 1
    # NumPy correlates with a longer v by swapping and reversing, which moves an even centre.
    return (shorter if reach > length and not flip else shorter - 1) // 2, longer
