"""Operations that run in stages: they read values back, or call on the array library, between."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._arrays.protocol import Placement
from syclten._call.launching import Loaded, allocate, buffer_maker, launch, views_of
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.operations import Operation, Planned, Result
from syclten._core.views import Shape
from syclten._ops.copy.operation import Copy

BufferMaker = Callable[[Placement, Result], Callable[[], Buffer]]


def _outbox_maker(placement: Placement, result: Result) -> Callable[[], Buffer]:
    return functools.partial(placement.outbox, result.shape, result.dtype)


class Stages(NamedTuple):
    """What a staged operation works with."""

    placement: Placement
    temporaries: Placement
    """Where `compute` puts its results."""
    inputs: Sequence[Buffer]
    results: Sequence[Result]
    offered: Sequence[Buffer | None]
    """For each result, the user's `out`, if it has that dtype and overlaps no input."""
    steps: dict[Hashable, tuple[Loaded, list[Callable[[], Buffer]]]]
    """What `compute` has prepared, which a repeated call finds ready."""

    def run(self, operation: "Staged") -> Sequence[Buffer]:
        with self.placement.selected():
            return operation.run(self)

    def keeping_in(self, temporaries: Placement) -> "Stages":
        return self if temporaries is self.temporaries else self._replace(temporaries=temporaries)

    def compute(
        self, operation: Planned, *inputs: Buffer, maker: BufferMaker = buffer_maker
    ) -> list[Buffer]:
        """An operation's results, as temporaries. It does not wait."""
        key = operation, maker, *[(x.dtype, x.shape, x.strides) for x in inputs]
        if step := self.steps.get(key):
            loaded, makers = step
            outputs = [make() for make in makers]
            loaded.run(self.placement, [*inputs, *outputs], ())
            return outputs
        makers = [maker(self.temporaries, x) for x in operation.results(views_of(inputs))]
        outputs = [make() for make in makers]
        self.steps[key] = launch(self.placement, operation, inputs, outputs), makers
        return outputs

    def report(self, operation: Planned, *inputs: Buffer) -> Callable[[], np.ndarray[Any, Any]]:
        """A function that waits for an operation's tiny C-ordered result, and no later work.

        It must be called, as a kernel may write to the result until then.
        """
        (outbox,) = self.compute(operation, *inputs, maker=_outbox_maker)
        return self.temporaries.collect_later(outbox.array)

    def outputs(self) -> list[Buffer]:
        """A place for each result."""
        pairs = zip(self.offered, self.results, strict=True)
        return [offered or allocate(self.placement, result) for offered, result in pairs]

    def finish(self, operation: Planned, *inputs: Buffer) -> list[Buffer]:
        """Fill the `outputs` by one last operation."""
        if self.temporaries is self.placement and not any(self.offered):
            return self.compute(operation, *inputs)
        outputs = self.outputs()
        launch(self.placement, operation, inputs, outputs)
        return outputs

    def for_library(self, buffer: Buffer, dtype: DType) -> Array:
        """An array that the library may read at once. Libraries mishandle broadcast ones."""
        its_own = isinstance(buffer.array, self.placement.library.ndarray)
        is_broadcast = 0 in buffer.strides and buffer.view(0).is_broadcast
        if not its_own or buffer.dtype != dtype or is_broadcast:
            (buffer,) = self.compute(Copy(dtype), buffer)
            self.placement.finish()
        return buffer.array


class Staged(Operation):
    @abstractmethod
    def run(self, stages: Stages) -> Sequence[Buffer]:
        """The results: in the places that `stages` offers, or in any other new arrays."""

    def still_holds(self) -> bool:
        """Whether a repeated call may take it again, if its choice hung on more than arguments."""
        return True


class StagedLines(Staged):
    """One that has the pattern `WholeLines`."""

    @property
    @abstractmethod
    def whole_axes(self) -> Shape: ...
