"""Reads the arguments of binary morphology, and runs it."""

import functools
from typing import Any, NamedTuple

import numpy as np

from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.sources import mapped
from syclten._core.views import Shape
from syclten._ops.label.operations import Flooding
from syclten._ops.morphology.binary import BOOL, MOST_PLANNED, Erosions, Sense
from syclten._ops.morphology.composite import FIRST, SECOND, Composite, stand_in
from syclten._ops.morphology.strips import Structure
from syclten._scipy import filter_arguments as read
from syclten._scipy.filter_passes import INT32
from syclten._scipy.neighbourhoods import by_axis

MOST_LINKED_AXES = 8  # a labelling looks at 3**rank neighbours


class _Element(NamedTuple):
    """A structure, with a dimension for each axis of the input."""

    shape: Shape
    before: Shape
    present: bytes


def connectivity(rank: int, steps: Any) -> np.ndarray[Any, Any]:
    """True at the neighbours that lie off the centre along no more axes than `steps`."""
    if rank < 1:
        return np.array(True)
    return functools.reduce(np.add.outer, [np.array([1, 0, 1], "u1")] * rank) <= max(1, steps)


def structure_or_cross(structure: Any, rank: int, axes: Any, name: str) -> np.ndarray[Any, Any]:
    if structure is None:
        return connectivity(len(read.filtered_axes(axes, rank)), 1)
    return np.asarray(read.small(structure, name) != 0)


def _element(structure: Any, rank: int, axes: Any, origin: Any, dilates: bool) -> _Element:
    present = structure_or_cross(structure, rank, axes, "structure")
    axes = read.filtered_axes(axes, rank)
    if present.ndim != len(axes):
        raise RuntimeError(f"structure.ndim is {present.ndim}, but there are {len(axes)} axes")
    if not present.size:
        raise RuntimeError(f"structure cannot be empty, but its shape is {present.shape}")
    origins = read.per_axis(origin, len(axes), "origin")
    if dilates:
        present, origins = np.flip(present), read.mirrored_origins(origins, present.shape)
    present = np.expand_dims(present, tuple(axis for axis in range(rank) if axis not in axes))
    along = zip(present.shape, by_axis(origins, axes, rank), strict=True)
    before = tuple(taps // 2 + read.integer(shift, "origin") for taps, shift in along)
    if not all(0 <= n < taps for n, taps in zip(before, present.shape, strict=True)):
        hint = "" if list(axes) == sorted(axes) else "; give axes in ascending order"
        raise IndexError(f"origin {origin} lies outside a structure of shape {present.shape}{hint}")
    return _Element(present.shape or (1,), before or (0,), present.tobytes())


@functools.lru_cache(maxsize=256)
def _settle(*elements: _Element) -> tuple[tuple[Structure, ...], np.ndarray[Any, Any]]:
    table: list[Any] = [0]  # even a box has one, as no device allocates nothing
    arrays = (np.frombuffer(x.present, bool).reshape(x.shape) for x in elements)
    pairs = zip(arrays, elements, strict=True)
    return tuple(Structure.of(array, x.before, table) for array, x in pairs), np.array(table, INT32)


def _checked(input: Any, output: Any, mask: Any = None) -> tuple[dict[str, Any], Any]:
    """The operands by name, and the output if it is an array. SciPy overlooks a dtype."""
    names = {"input": input} if mask is None else {"input": input, "mask": mask}
    operands = dict(zip(names, read.arrays(**names), strict=True))
    for name, operand in operands.items():
        read.check_real(operand, name)
        if operand.shape != operands["input"].shape:
            raise RuntimeError(
                f"mask has shape {operand.shape}, not input's {operands['input'].shape}"
            )
    if not read.is_array(output):
        return operands, None
    read.result_dtype(output, operands["input"], is_complex=False, promotes=False)
    read.check_real(output, "output")
    return operands, output


def _links(element: _Element, rank: int) -> np.ndarray[Any, Any] | None:
    """A structure with which labelling finds all that dilations would, if there is one."""
    present = np.frombuffer(element.present, bool).reshape(element.shape)
    is_centred = all((n, at) in [(1, 0), (3, 1)] for n, at in zip(*element[:2], strict=True))
    if not (0 < rank <= MOST_LINKED_AXES and is_centred and present[element.before]):
        return None
    is_symmetric = (present == np.flip(present)).all()
    return np.pad(present, [((3 - n) // 2,) * 2 for n in present.shape]) if is_symmetric else None


def _flood(
    operands: dict[str, Any],
    links: np.ndarray[Any, Any],
    output: Any,
    within: Any,
    from_border: bool,
) -> Array:
    axes = tuple(axis for axis in range(links.ndim) if links.take(0, axis).any())
    flooding = Flooding(links.tobytes(), axes, within, from_border)
    return begin(output, **operands, structure=links).run(flooding)


def transform(
    dilations: tuple[bool, ...],
    input: Any,
    structure: Any,
    iterations: Any,
    mask: Any,
    output: Any,
    border_value: Any,
    origin: Any,
    axes: Any,
) -> Array:
    """`dilations` says, for one step or two that are opposite, whether it dilates or erodes."""
    times = max(0, read.integer(iterations, "iterations"))
    operands, output = _checked(input, output, mask)
    rank, border = operands["input"].ndim, read.integer(border_value, "border_value") != 0
    elements = [_element(structure, rank, axes, origin, dilates) for dilates in dilations]
    if dilations == (True,) and not times and (links := _links(elements[0], rank)) is not None:
        return _flood(operands, links, output, "all" if mask is None else "mask", border)
    if len(dilations) > 1 and not 0 < times <= MOST_PLANNED:
        rest = border_value, origin, axes
        halfway = transform(dilations[:1], input, structure, times, mask, None, *rest)
        return transform(dilations[1:], halfway, structure, times, mask, output, *rest)
    structures, table = _settle(*elements)
    sense = Sense(dilations[0], border ^ dilations[0], dilations[-1])
    operation = Erosions(structures, times, sense, is_masked=mask is not None)
    return begin(output, **operands, table=table).run(operation)


def fill_holes(input: Any, structure: Any, output: Any, origin: Any, axes: Any) -> Array:
    """All that is not known to be outside is eroded from the border, wherever the input is 0."""
    operands, output = _checked(input, output)
    element = _element(structure, rank := operands["input"].ndim, axes, origin, True)
    if (links := _links(element, rank)) is not None:
        return _flood(operands, links, output, "background", from_border=True)
    structures, table = _settle(element)
    sense = Sense(complemented=False, border=False, flips_result=False, fills=True)
    return begin(output, **operands, table=table).run(Erosions(structures, 0, sense, False))


def hit_or_miss(
    input: Any, hits: Any, misses: Any, output: Any, origins: tuple[Any, Any], axes: Any
) -> Array:
    operands, output = _checked(input, output)
    rank = operands["input"].ndim
    hits = structure_or_cross(hits, rank, axes, "structure1")
    both = zip((hits, ~hits if misses is None else misses), origins, strict=True)
    (inside, outside), table = _settle(*(_element(x, rank, axes, at, False) for x, at in both))
    hit = Erosions((inside,), 1, Sense(False, False, False), is_masked=False)
    missed = Erosions((outside,), 1, Sense(True, True, False), is_masked=False)
    formula = mapped("bitwise_and", BOOL, stand_in(FIRST, BOOL), stand_in(SECOND, BOOL))
    call = begin(output, **operands, hits=table, misses=table)
    return call.run(Composite(hit, missed, 1, False, formula))
