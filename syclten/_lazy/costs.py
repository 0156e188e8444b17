"""When a source is better stored than fused."""

import math

from syclten._core.access import Step
from syclten._core.operators import LIBRARY
from syclten._core.padding import Padded
from syclten._core.sources import Mapped, footprint
from syclten._core.views import Shape, Source, View

# Weights bound a kernel's arguments and its time to compile. A writer is inlined many times over.
HEAVIEST, HEAVIEST_AT_STORE = 80, 40
MANY = 8  # readers, beyond which the choice is the same


def weight(source: Source) -> int:
    if isinstance(source, Mapped):
        steps = sum(4 if _is_slow(step) else 1 for step in source.formula)
        return steps + sum(map(weight, source.inputs))
    if isinstance(source, Padded):
        return 2 * len(source.lengths) + 2 * weight(source.inner)
    return 2 + len(source.shape) if isinstance(source, View) else 1


def is_worth_storing(source: Source, readers: int) -> bool:
    """Costs count passes over an array of the source's size."""
    if readers < 2 or not source.size:
        return False
    sizes = {view.slot: footprint(view) for view in source.views}  # an array's views share a pass
    cost = _slow_steps(source) + sum(sizes.values()) / source.size
    return readers * cost > cost + 1 + readers


def is_worth_storing_to_broadcast(source: Source, shape: Shape) -> bool:
    return math.prod(shape) >= max(4 * source.size, 2**18) and _slow_steps(source) > 0


def _slow_steps(source: Source) -> int:
    if isinstance(source, Mapped):
        return sum(map(_is_slow, source.formula)) + sum(map(_slow_steps, source.inputs))
    return _slow_steps(source.inner) if isinstance(source, Padded) else 0


def _is_slow(step: Step) -> bool:
    slow = ("power", "logaddexp", "floor_divide", "remainder", "gcd")
    return not isinstance(step.function, str) or step.function in LIBRARY or step.function in slow
