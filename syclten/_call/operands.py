"""Operands from the host: lists become arrays, and Python numbers take the dtype beside them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._call.recording import unrepeatable
from syclten._core.dtypes import DType, check_supported

Operand = Annotated[Any, "operand"]
"""Marks a public function's parameter as bulk data, which may be lazy or a Dask array."""


def host_array(operand: Any, name: str) -> np.ndarray[Any, Any]:
    try:
        return np.asarray(operand)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def checked_array(operand: Any, name: str) -> Any:
    """The operand with a dtype that kernels support, in either byte order."""
    array = host_array(operand, name) if is_on_host(operand) else operand
    check_supported(array.dtype.newbyteorder("="), name)
    return array


def is_weak(operand: Any) -> bool:
    """Whether it is a Python number, which takes the dtype of the arrays beside it."""
    return type(operand) in (bool, int, float, complex)


def common_dtype(operands: Iterable[Any]) -> DType:
    """Of Python numbers, and of anything that has a dtype."""
    return np.result_type(*[x if is_weak(x) else x.dtype for x in operands])


def _host_number(number: complex, dtype: DType) -> np.ndarray[Any, Any]:
    array = np.array(number, dtype)
    if not np.isfinite(array):
        unrepeatable()  # NumPy may have warned of an overflow
    return array


def with_weak_scalars(
    operands: Mapping[str, Any],
    read: Callable[[Any, str], Any] = checked_array,
    number: Callable[[Any, DType], Any] = _host_number,
) -> dict[str, Any]:
    """Each Python number becomes a `number` of the common dtype, once the rest are `read`."""
    given = {name: x if is_weak(x) else read(x, name) for name, x in operands.items()}
    dtype = common_dtype(given.values())
    return {name: number(x, dtype) if is_weak(x) else x for name, x in given.items()}
