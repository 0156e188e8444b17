"""Reads the arguments that scipy.ndimage's filters share, and raises its types of error."""

import numbers
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host, on_devices, place
from syclten._call.call import Deferred
from syclten._call.operands import host_array
from syclten._call.recording import unrepeatable, warn
from syclten._core.boundaries import CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, check_supported
from syclten._core.views import Shape
from syclten._ops import arguments

Modes = str | Sequence[str]
Floats = float | Sequence[float]

# SciPy and numpy.pad mean different things by "reflect".
MODES = {
    "reflect": SYMMETRIC,
    "constant": CONSTANT,
    "nearest": EDGE,
    "mirror": REFLECT,
    "wrap": WRAP,
    "grid-mirror": SYMMETRIC,
    "grid-constant": CONSTANT,
    "grid-wrap": WRAP,
}


def is_array(output: Any) -> bool:
    """Whether `output` is a place for the result, rather than a name for its dtype."""
    return not (output is None or isinstance(output, type | np.dtype | str))


def arrays(**operands: Any) -> list[Array]:
    """The operands, each with a shape and a dtype."""
    on_devices({name: x for name, x in operands.items() if not isinstance(x, Deferred)})
    found = {name: host_array(x, name) if is_on_host(x) else x for name, x in operands.items()}
    for name, array in found.items():
        check_supported(native(array.dtype), name)
    return list(found.values())


def with_footprint(input: Any, size: Any, footprint: Any) -> list[Array]:
    """The input, and the footprint or None."""
    if footprint is None:
        if size is None:
            raise RuntimeError("give either a size or a footprint")
        return [*arrays(input=input), None]
    if size is not None:
        warn("size is ignored, as there is a footprint")
    return arrays(input=input, footprint=footprint)


def native(dtype: DType) -> DType:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def inspected(operand: Array, name: str) -> np.ndarray[Any, Any]:
    """The values of a small operand, for which a device is waited on."""
    if isinstance(operand, Deferred):
        raise TypeError(f"{name} cannot be lazy here, as its values choose the kernel; use .eval()")
    if is_on_host(operand):
        return operand
    unrepeatable()
    return place({name: operand}).download(operand)


def small(operand: Any, name: str) -> Any:
    """The values of a footprint or a structure, if there is one."""
    return None if operand is None else inspected(arrays(**{name: operand})[0], name)


def check_real(array: Array, name: str) -> None:
    if array.dtype.kind == "c":
        raise TypeError(f"{name} cannot be complex here; take its real part or its magnitude")


def result_dtype(
    output: Any, input: Array, is_complex: bool, promotes: bool, shape: Shape | None = None
) -> DType:
    """If it `promotes`, a real dtype for a complex result is a warning, not an error."""
    if output is None:
        return np.promote_types(input.dtype, np.complex64) if is_complex else native(input.dtype)
    if not is_array(output):
        dtype = np.dtype(output)
    elif not hasattr(output, "flags") or isinstance(output, np.generic):
        kind = type(output).__name__
        raise TypeError(f"output must be a dpnp, CuPy or NumPy array or a dtype, not {kind}")
    elif output.shape != (shape := shape or input.shape):
        raise RuntimeError(f"output has shape {output.shape}, but the result has shape {shape}")
    elif not getattr(output.flags, "writeable", True):
        raise ValueError("output is read-only")
    else:
        on_devices({"output": output})
        dtype = output.dtype
    if isinstance(output, str) and not np.issubdtype(dtype, np.number):
        raise RuntimeError(f"output must have a numeric dtype if it is a string, not {output!r}")
    check_supported(native(dtype), "output")
    if is_complex and dtype.kind != "c":
        if not (promotes and isinstance(output, type | np.dtype)):
            raise RuntimeError(f"output must have complex dtype for complex data, not {dtype}")
        warn(f"output={dtype} is promoted to complex, as the data is")
        return np.promote_types(dtype, np.complex64)
    return native(dtype)


def number(value: Any, name: str) -> Any:
    """A Python or NumPy scalar, also for a 0-d array."""
    if getattr(value, "shape", None) == () and not isinstance(value, np.generic):
        value = inspected(value, name)[()]
    if not isinstance(value, int | float | complex | np.number | np.bool_ | numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return value


def integer(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an int, not {value!r}") from None


def is_sequence(value: Any) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str) and np.iterable(value)


def per_axis(value: Any, count: int, name: str) -> tuple[Any, ...]:
    values = tuple(value) if is_sequence(value) else (value,) * count
    if len(values) != count:
        raise RuntimeError(
            f"{name} must be one value, or a sequence with one for each of {count} axes, "
            f"not {len(values)}"
        )
    return values


def one_axis(axis: Any, rank: int) -> int:
    return arguments.normalized_axes(integer(axis, "axis"), rank, "axis")[0]


def filtered_axes(axes: Any, rank: int) -> Shape:
    if axes is None:
        return tuple(range(rank))
    if not (np.isscalar(axes) or isinstance(axes, Iterable)):
        raise ValueError(f"axes must be an int, a sequence of ints or None, not {axes!r}")
    return arguments.normalized_axes(arguments.integers(axes, "axes"), rank, "axes")


def boundary(mode: Any) -> int:
    if is_sequence(mode):
        raise RuntimeError(f"mode must be one string for this filter, not the sequence {mode!r}")
    if not isinstance(mode, str) or mode not in MODES:
        raise RuntimeError(f"mode must be one of {', '.join(map(repr, MODES))}, not {mode!r}")
    return MODES[mode]


def mirrored_origins(origin: Any, shape: Sequence[Any]) -> tuple[int, ...]:
    """Those that keep the same element at the centre of a flipped window."""
    along = zip(per_axis(origin, len(shape), "origin"), shape, strict=True)
    return tuple(-integer(shift, "origin") - 1 + integer(n, "size") % 2 for shift, n in along)


def taps_before(taps: int, origin: Any, flipped: bool = False) -> int:
    """How many of a filter's taps lie before the element that it computes."""
    before = taps // 2 + integer(origin, "origin")
    if not 0 <= before < taps:
        raise ValueError(
            f"origin must lie between {-(taps // 2)} and {(taps - 1) // 2} for a filter of "
            f"size {taps}, not {origin}"
        )
    return taps - 1 - before if flipped else before
