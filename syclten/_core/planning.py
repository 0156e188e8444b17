"""Chains launches into one plan, and finds room for the temporaries between them."""

import math
from typing import Any

from syclten._core.dtypes import DType
from syclten._core.launches import Index, Launch, Plan, Pointer, Scratch, flatten
from syclten._core.views import Shape, View, dense_strides


class PlanBuilder:
    def __init__(self) -> None:
        self.launches: list[Launch] = []

    def scratch(self, shape: Shape, order: Shape, dtype: DType) -> View:
        """A temporary, whose axes lie in memory in `order`."""
        slot = Scratch(max(1, math.prod(shape)) * dtype.itemsize)
        return View(slot, dtype, shape, dense_strides(shape, order))

    def include(self, plan: Plan) -> None:
        self.launches += plan.launches

    def plan(self) -> Plan:
        return Plan(tuple(self.launches))


def with_scratch_slots(plan: Plan, first_slot: int) -> tuple[list[Launch], list[int]]:
    """The launches with a numbered slot for each temporary, and the bytes of those slots.

    A temporary takes over the slot of one that no later launch reads.
    """
    used = [_temporaries(launch) for launch in plan.launches]
    last_use = {temporary: turn for turn, some in enumerate(used) for temporary in some}
    sizes: list[int] = []
    free: list[int] = []
    slots: dict[Scratch, int] = {}
    for turn, temporaries in enumerate(used):
        for new in temporaries:
            if new in slots:
                continue
            if not free:
                free.append(len(sizes))
                sizes.append(0)
            slots[new] = slot = min(free, key=lambda slot: abs(sizes[slot] - new.nbytes))
            sizes[slot] = max(sizes[slot], new.nbytes)
            free.remove(slot)
        free += [slots[temporary] for temporary in temporaries if last_use[temporary] == turn]

    def numbered(argument: Any) -> Any:
        if isinstance(argument, Pointer) and isinstance(argument.slot, Scratch):
            return Pointer(first_slot + slots[argument.slot], argument.offset)
        if not isinstance(argument, tuple) or isinstance(argument, Index):
            return argument
        return getattr(argument, "_make", tuple)(map(numbered, argument))

    return [
        launch._replace(arguments=numbered(launch.arguments)) if some else launch
        for launch, some in zip(plan.launches, used, strict=True)
    ], sizes


def _temporaries(launch: Launch) -> list[Scratch]:
    slots = (leaf.slot for leaf in flatten(launch.arguments) if isinstance(leaf, Pointer))
    return list(dict.fromkeys(slot for slot in slots if isinstance(slot, Scratch)))
