"""Filters that take a function of your own."""

from collections.abc import Callable
from typing import Any

from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._dask.entry import as_operand
from syclten._ops.arguments import Ints
from syclten._public import exported, public
from syclten._scipy import callbacks, window_calls
from syclten._scipy.filter_arguments import Modes


@public
def generic_filter(
    input: Operand,
    function: Callable[..., Any],
    size: Ints | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
    *,
    axes: Ints | None = None,
) -> Array:
    """Your own function of each neighbourhood's values, compiled into the kernel.

    Parameters
    ----------
    function : function
        It takes the float64 values in C order, and returns a number. It may index and loop over
        them, do arithmetic on them, and call NumPy's reductions; or be one of those.
    extra_arguments, extra_keywords
        Further arguments for it: numbers, and short vectors.
    input, size, footprint, output, mode, cval, origin, axes
        As in `rank_filter`.

    Examples
    --------
    >>> ndimage.generic_filter([1, 5, 2, 9], lambda values: values.max() - values[1], size=3)
    array([4, 0, 7, 0])
    """
    captured = callbacks.of_values(function, extra_arguments, extra_keywords)
    return callbacks.filter_values(
        input, captured, size, footprint, output, mode, cval, origin, axes
    )


@exported
def vectorized_filter(
    input: Operand,
    function: Callable[..., Array],
    *,
    size: Ints | None = None,
    footprint: Any = None,
    output: Array | None = None,
    mode: str = "reflect",
    cval: float | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
    batch_memory: int = 2**30,
) -> Array:
    """Any function of the array library on batches of windows. It is not compiled.

    Parameters
    ----------
    function : callable
        As ``function(windows, axis=...)`` it reduces those axes. It is first tried on one window
        of ones, for its dtype.
    mode : str
        As in `correlate`, or "valid" for just the windows that lie inside.
    batch_memory : int
        The most bytes of windows at a time.
    input, size, footprint, output, cval, origin, axes
        As in `rank_filter`, but the window's dimensions follow the order of `axes`.

    Examples
    --------
    >>> ndimage.vectorized_filter([1, 5, 2, 9], np.ptp, size=2, mode="valid")
    array([4, 3, 7])
    """
    options = mode, cval, origin, axes, batch_memory
    return window_calls.filter_windows(
        as_operand(input), function, size, footprint, output, *options
    )


@exported
def generic_laplace(
    input: Operand,
    derivative2: Callable[..., Array],
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
    *,
    axes: Ints | None = None,
) -> Array:
    """The sum of your own second derivatives along `axes`.

    Parameters
    ----------
    derivative2 : callable
        Called as ``derivative2(input, axis, output, mode, cval, *extra_arguments,
        **extra_keywords)``, where `output` is an array or a dtype. It returns its result.
    input, output, mode, cval, axes
        As in `laplace`.

    Examples
    --------
    >>> def second(input, axis, output, mode, cval):
    ...     return ndimage.correlate1d(input, [1, -2, 1], axis, output, mode, cval)
    >>> ndimage.generic_laplace([[0, 1], [0, 0]], second)
    array([[ 1, -2],
           [ 0,  1]])
    """
    derivative = _completed(derivative2, cval, extra_arguments, extra_keywords)
    return callbacks.combine_derivatives(callbacks.total, input, derivative, output, mode, axes)


@exported
def generic_gradient_magnitude(
    input: Operand,
    derivative: Callable[..., Array],
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
    *,
    axes: Ints | None = None,
) -> Array:
    """The root of the sum of the squares of your own derivatives along `axes`.

    Parameters
    ----------
    input, derivative, output, mode, cval, extra_arguments, extra_keywords, axes
        As in `generic_laplace`. The squares of an integer `output` wrap.

    Examples
    --------
    >>> ndimage.generic_gradient_magnitude([[0.0, 3.0], [4.0, 7.0]], ndimage.sobel)
    array([[20., 20.],
           [20., 20.]])
    """
    derivative = _completed(derivative, cval, extra_arguments, extra_keywords)
    return callbacks.combine_derivatives(callbacks.magnitude, input, derivative, output, mode, axes)


def _completed(
    derivative: Callable[..., Array], cval: Any, extra: Any, keywords: Any
) -> Callable[..., Array]:
    return lambda *leading: derivative(*leading, cval, *extra, **keywords or {})
