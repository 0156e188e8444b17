"""The labels that a measurement is asked for, and their tallies, on arrays of any kind."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host, place
from syclten._call.call import Deferred
from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.forks import importing
from syclten._core.views import Shape
from syclten._dask.entry import as_operand, holds_dask
from syclten._ops import arguments
from syclten._ops.tally.keys import Decoding
from syclten._ops.tally.operations import Groups
from syclten._scipy import filter_arguments as read

Host = np.ndarray[Any, Any]


def stored(operand: Any, name: str) -> Array:
    """An array or a Dask array, with a dtype that kernels have. A lazy tensor is evaluated."""
    operand = operand.eval() if isinstance(operand, Deferred) else operand  # type: ignore[attr-defined]
    (checked,) = read.arrays(**{name: as_operand(operand)})
    return operand if holds_dask(operand) else checked


def on_host(array: Array) -> Host:
    array = array.compute() if holds_dask(array) else array
    return np.asarray(array) if is_on_host(array) else place({"array": array}).download(array)


class Regions:
    def __init__(self, input: Any, labels: Any = None, index: Any = None) -> None:
        self.values = stored(input, "input")
        self.labels = self.values if labels is None else stored(labels, "labels")
        self.whole = arguments.broadcast_together(input=self.values.shape, labels=self.labels.shape)
        self.is_single = labels is None or index is None or np.isscalar(index)
        self.keys: Host = np.zeros(1, np.int64)
        self.picks: Any = 0
        """Of the slots: what gives the result."""
        self.shape: Shape = ()
        self.groups = Groups("all" if labels is None else "positive")
        if labels is not None:
            read.check_real(self.labels, "labels")
            if index is not None:
                self._list(on_host(stored(index, "index")))

    def _list(self, index: Host) -> None:
        read.check_real(index, "index")
        is_fraction = self.is_single and index.dtype.kind == "f" and index % 1 != 0
        are_whole, self.shape = self.labels.dtype.kind != "f" and not is_fraction, index.shape
        with np.errstate(invalid="ignore"):
            index = index.astype(np.int64 if are_whole else float)
        if not are_whole and self.is_single and self.labels.dtype.kind == "f":
            index = index.astype(self.labels.dtype).astype(float)  # as NumPy compares
        low, high = (index.min(), index.max()) if index.size else (0, 0)
        if are_whole and int(high) - int(low) < 2 * index.size + 64:
            self.groups, self.picks = Groups("range", int(high - low) + 1, int(low)), index - low
        else:
            keys, picks = np.unique(index, return_inverse=True)
            self.keys, self.picks = keys if keys.size else np.zeros(1), picks.reshape(self.shape)
            self.groups = Groups("keys", len(self.keys))
        if not self.shape:
            self.picks = int(self.picks)

    def tally(self, kind: Any, given: Array = None, **fields: Any) -> tuple[Array, ...]:
        """The tables of one of `tally.operations`."""
        read.check_real(self.values, "input")
        operands = {"input": self.values, "labels": self.labels, "index": self.keys}
        operands |= {} if given is None else {"given": given}
        call = begin(None, **{name: as_operand(x) for name, x in operands.items()})
        return call.run_all(kind(self.groups, self.whole, (0,) * len(self.whole), **fields))

    @property
    def real(self) -> DType:
        """float64, if the device has it."""
        arrays = {
            str(i): x._meta if holds_dask(x) else x
            for i, x in enumerate([self.values, self.labels])
        }
        return np.dtype("f8" if place(arrays).engine.hardware.has_float64 else "f4")

    def decoded(self, keys: Array) -> Array:
        dtype = read.native(self.values.dtype)
        return begin(None, keys=as_operand(keys)).run(
            Decoding(self.real if dtype == "f8" else dtype)
        )

    def derive(
        self, function: Callable[..., Array], *tables: Array, dtype: Any, shape: Shape = ()
    ) -> Array:
        """`function` takes the array library and the tables, and by default fills the slots."""
        return _apply(function, None, tables, shape or (self.groups.count,), dtype)

    def conclude(
        self, function: Callable[..., Array], *tables: Array, dtype: Any, row: Shape = ()
    ) -> Array:
        """The same, for each of the `index`. A slot's value may be a `row`."""
        return _apply(function, self.picks, tables, self.shape + row, dtype)


def _apply(
    function: Callable[..., Array], picks: Any, tables: Any, shape: Shape, dtype: Any
) -> Array:
    run = functools.partial(_on_tables, function, picks)
    if not any(map(holds_dask, tables)):
        return run(*tables)
    with importing:
        from syclten._dask.tallies import of_tables
    return of_tables(run, tables, shape, dtype)


def _on_tables(function: Callable[..., Array], picks: Any, *tables: Array) -> Array:
    placement = place({str(i): table for i, table in enumerate(tables)})
    with placement.selected(), np.errstate(all="ignore"):
        result = function(placement.library, *tables)
        return result if picks is None else result[picks]
