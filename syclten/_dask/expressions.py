"""Our node among Dask's array expressions, which have no public way to add one."""

from functools import cached_property
from typing import Any

from dask.array._array_expr._expr import ArrayExpr

from syclten._core.buffers import Array


class OwnTasks(ArrayExpr):
    """Any further operands are the inputs, which Dask may rename until it asks for the tasks."""

    _parameters = ("label", "tasks", "chunks", "meta")

    @cached_property
    def _name(self) -> str:
        return f"{self.label}-{self.deterministic_token}"

    @property
    def _meta(self) -> Array:
        return self.meta

    def _layer(self) -> Any:
        return self.tasks(self._name, *(x.name for x in self.operands[len(self._parameters) :]))
