"""A call that runs now, with its operands as buffers on the device."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host, on_devices
from syclten._call.aliasing import coincide, may_overlap
from syclten._call.call import Call, Casting, Deferred, Outs, named_outs
from syclten._call.launching import allocate, launch, views_of
from syclten._call.operands import host_array, with_weak_scalars
from syclten._call.outputs import check_apart, checked_target
from syclten._call.recording import StagedTrace, Trace, note, unrepeatable
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import check_supported
from syclten._core.operations import Operation, Planned, Result
from syclten._ops.copy.operation import Copy


def begin(out: Array | Outs | None, weak: bool = False, /, **operands: Any) -> Call:
    """With `weak`, Python scalars take the dtype of the arrays beside them."""
    for operand in operands.values():
        if isinstance(operand, Deferred):
            return operand._begin(out, weak, operands)
    if weak:
        on_devices(operands)  # which names an operand of a foreign type
        operands = with_weak_scalars(operands)
    return EagerCall(out, operands)


class EagerCall(Call):
    words: Sequence[int] = ()
    """What the plan's `Word`s stand for."""

    def __init__(
        self, out: Array | Outs | None, operands: dict[str, Any], beside: Array | None = None
    ) -> None:
        """`beside` is no operand, but has a say in where the call runs."""
        placed = operands if out is None else operands | named_outs(out)
        if beside is not None and not is_on_host(beside):
            placed = {**placed, "beside": beside}
        super().__init__(out, placed)
        self._all_on_host = all(map(is_on_host, placed.values()))
        self._hosts: dict[int, np.ndarray[Any, Any]] = {}
        self._inspected: list[int] = []
        self.buffers = [self._buffer(*named) for named in enumerate(operands.items())]
        self.inputs = views_of(self.buffers)

    def run_all(self, operation: Operation, casting: Casting = "same_kind") -> tuple[Array, ...]:
        results = operation.results(self.inputs)
        targets = self.check_outs(results, casting)
        at_hand = self.hardware.is_native or not self._hosts
        operation = operation.resolved(self.hardware, self.inputs, at_hand)
        loaded = stages = None
        if isinstance(operation, Planned):
            filled = self._outputs(results, targets, operation.may_overwrite)
            known = operation.knowing(self._inspect)
            loaded = launch(self.placement, known, self.buffers, filled, self.words)
        else:
            assert isinstance(operation, Staged)
            stages = self._stages(results, targets)
            filled = stages.run(operation)
        for buffer, target in zip(filled, targets, strict=True):
            if target is not None and target.array is not buffer.array:
                launch(self.placement, Copy(buffer.dtype), [buffer], [target])
        self.placement.finish()
        outs = self._outs(len(results))
        delivered = tuple(map(self._delivered, filled, targets, outs))
        pairs = zip(outs, filled, strict=True)
        if (
            loaded
            and isinstance(operation, Planned)
            and all(out is None or out is x.array for out, x in pairs)
        ):
            ran = self.placement, loaded, self.buffers, filled
            note(Trace(*ran, delivered, self._inspected, operation.may_overwrite))
        elif stages and isinstance(operation, Staged) and self.out is None and not self._hosts:
            note(StagedTrace(operation, stages, delivered[0]))
        else:
            unrepeatable()
        return delivered

    def check_outs(self, results: Sequence[Result], casting: Casting) -> list[Buffer | None]:
        """For each result, the buffer of its `out`, if there is one that kernels can write."""
        targets = [
            None
            if out is None
            else checked_target(self.placement, out, result, casting, self._all_on_host)
            for out, result in zip(self._outs(len(results)), results, strict=True)
        ]
        check_apart(targets)
        return targets

    def _outs(self, count: int) -> Sequence[Array | None]:
        return self.out if isinstance(self.out, Outs) else [self.out] * count

    def _inspect(self, slot: int) -> np.ndarray[Any, Any] | None:
        if slot in self._hosts:
            self._inspected.append(slot)
        return self._hosts.get(slot)

    def _outputs(
        self, results: Sequence[Result], targets: Sequence[Buffer | None], may_overwrite: bool
    ) -> Sequence[Buffer]:
        return [
            target
            if target and self._is_clear(target, may_overwrite)
            else allocate(self.placement, result)
            for target, result in zip(targets, results, strict=True)
        ]

    def _stages(self, results: Sequence[Result], targets: Sequence[Buffer | None]) -> Stages:
        offered = [
            target if target and target.dtype == result.dtype and self._is_clear(target) else None
            for target, result in zip(targets, results, strict=True)
        ]
        return Stages(self.placement, self.placement, self.buffers, results, offered, {})

    def _is_clear(self, target: Buffer, may_coincide: bool = False) -> bool:
        return not any(
            may_overlap(target, buffer) and not (may_coincide and coincide(target, buffer))
            for buffer in self.buffers
        )

    def _delivered(self, filled: Buffer, target: Buffer | None, out: Array | None) -> Array:
        if out is None:
            scalar = self._all_on_host and self.yields_scalars and not filled.shape
            return filled.array[()] if scalar else filled.array
        if target is None:
            np.copyto(out, self.placement.download(filled.array), casting="unsafe")
        return out

    def _buffer(self, slot: int, named: tuple[str, Any]) -> Buffer:
        name, operand = named
        if not is_on_host(operand):
            check_supported(operand.dtype, name)
            return self.placement.describe(operand)
        host = host_array(operand, name)
        native = host.dtype.newbyteorder("=")
        check_supported(native, name)
        self._hosts[slot] = host.astype(self.narrowed(native), copy=False)
        return self.placement.upload(self._hosts[slot])
