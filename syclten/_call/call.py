"""A call as a public function sees it, whether it runs now, lazily or on Dask's blocks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

from syclten._arrays.placement import place
from syclten._core import dtypes
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.operations import Operation
from syclten._core.views import View

Casting = Literal["same_kind", "unsafe"]


class Outs(tuple[Array | None, ...]):
    """An `out` for each of several results. A plain tuple is a user's mistake for one."""

    __slots__ = ()


def named_outs(out: Array | Outs | None) -> dict[str, Array]:
    """Those that were given, by their names in the call."""
    if isinstance(out, Outs):
        return {f"out[{i}]": one for i, one in enumerate(out) if one is not None}
    return {} if out is None else {"out": out}


class Call(ABC):
    """The device and the operands' layouts, but no data: enough to settle an operation."""

    inputs: tuple[View, ...]
    yields_scalars = False
    """Whether a 0-d NumPy result becomes a scalar, as a reduction's does."""

    def __init__(self, out: Array | Outs | None, placed: Mapping[str, Any]) -> None:
        """The `placed` arrays decide where it runs."""
        self.out, self.placement = out, place(placed)
        self.hardware = self.placement.engine.hardware

    def narrowed(self, dtype: DType) -> DType:
        return dtypes.narrowed(dtype, self.hardware.has_float64)

    @abstractmethod
    def run_all(self, operation: Operation, casting: Casting = "same_kind") -> tuple[Array, ...]:
        """The operation's results: each in its `out`, or else in a new array."""

    def as_operand(self, result: Array) -> Any:
        """One of its results, as a further call takes it."""
        return result

    def run(self, operation: Operation, casting: Casting = "same_kind") -> Array:
        """The same for an operation that has one."""
        (result,) = self.run_all(operation, casting)
        return result


class Deferred:
    """An operand that stands for an array yet to be computed, and takes over calls on it."""

    @staticmethod
    def _begin(out: Array | Outs | None, weak: bool, operands: dict[str, Any]) -> Call:
        raise NotImplementedError
