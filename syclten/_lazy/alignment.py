"""An operation with its operands along the joint axes that it declares.

One that declares none still fuses, but only with whole operands whose axes are not split.
"""

from collections.abc import Sequence
from typing import NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Planned, Splits
from syclten._core.views import Axis, Shape, Source
from syclten._lazy.split_axes import SplitSource, common_splits, split


class Aligned(NamedTuple):
    operation: Planned
    operands: tuple[SplitSource, ...]
    others: tuple[SplitSource, ...]
    """The operands that follow, and have axes of their own."""
    kept: tuple[int | None, ...] = ()
    mixed: Shape = ()
    """These two are as in `Alignment`."""

    @property
    def splits(self) -> Splits | None:
        """None if the kernels cannot take the operands as they are split."""
        splits = common_splits(self.operands)
        if splits is None or any(len(splits[axis]) > 1 for axis in self.mixed):
            return None
        if self.operands and self.operation.on_joint_axes(splits) is None:
            return None
        return splits if all(other.is_plain for other in self.others) else None

    def narrowed(self, parts: Sequence[range], shape: Shape) -> "Aligned | None":
        """The operation that computes only these parts of a result of `shape`, if there is one."""
        if all(len(part) == n for part, n in zip(parts, shape, strict=True)):
            return self
        if not self.operands:
            return None
        operation, extents = self.operation, self.operands[0].shape
        axes, start = [Axis(n, axis) for axis, n in enumerate(extents)], [0] * len(extents)
        for axis, part, length in zip(self.kept, parts, shape, strict=True):
            if axis is None or len(part) == length:
                continue
            if axis not in self.mixed:
                axes[axis], start[axis] = Axis(len(part), axis, part.step), part.start
            elif sliced := operation.sliced(axis, part):
                operation = sliced
            else:
                return None
        operands = tuple(filter(None, (value.remap(axes, start) for value in self.operands)))
        if len(operands) < len(self.operands):
            return None
        return self._replace(operation=operation, operands=operands)

    def plan(self, hardware: Hardware, targets: Sequence[Source]) -> Plan:
        others, splits = [other.source for other in self.others], self.splits
        operation = self.operation.on_joint_axes(splits) if splits else None
        if not splits or not operation:
            return self.operation.plan(
                hardware, [x.source for x in (*self.operands, *self.others)], targets
            )
        kept = [
            (Axis(targets[0].shape[i], i), axis)
            for i, axis in enumerate(self.kept)
            if axis is not None
        ]
        lengths = tuple((own.extent,) if axis in self.mixed else splits[axis] for own, axis in kept)
        outputs = [split(target.remap([own for own, _ in kept]), lengths) for target in targets]
        inputs = [value.refined(splits) for value in self.operands]
        return operation.plan(hardware, [*inputs, *others], outputs)


def aligned(operation: Planned, values: Sequence[SplitSource]) -> Aligned | None:
    """None if an operand with split axes has to be stored first."""
    found = Aligned(operation, (), tuple(values))
    if alignment := operation.alignment([value.shape for value in values]):
        inputs, kept, mixed = alignment
        operands = tuple(filter(None, map(SplitSource.remap, values, inputs)))
        found = Aligned(operation, operands, tuple(values[len(inputs) :]), kept, mixed)
    return None if found.splits is None else found
