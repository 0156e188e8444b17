"""Structuring elements, which are small and so are made on the host."""

from typing import Any

import numpy as np

from syclten._ops.arguments import Ints
from syclten._public import exported
from syclten._scipy import binary_morphology
from syclten._scipy import filter_arguments as read


@exported
def generate_binary_structure(rank: int, connectivity: int) -> np.ndarray[Any, Any]:
    """A NumPy array of side 3 that is true at its centre, and at the neighbours that touch it.

    Parameters
    ----------
    rank : int
        Its number of dimensions.
    connectivity : int
        Along how many axes a neighbour may lie off the centre: from 1 for faces, to `rank`.

    Examples
    --------
    >>> ndimage.generate_binary_structure(2, 1).astype(int)
    array([[0, 1, 0],
           [1, 1, 1],
           [0, 1, 0]])
    """
    rank = read.integer(rank, "rank")
    if rank > 20:
        raise MemoryError(f"rank {rank} makes a structure of over 3**20 elements")
    return binary_morphology.connectivity(rank, read.number(connectivity, "connectivity"))


@exported
def iterate_structure(structure: Any, iterations: int, origin: Ints | None = None) -> Any:
    """A NumPy array that dilates in one step as `structure` does in `iterations`.

    Parameters
    ----------
    structure : array_like
        All but 0 is true.
    iterations : int
        Below 2, the result is a copy of `structure` alone.
    origin : int or sequence of ints, optional
        If it is given, the result is a pair: the new structure, and a list with its origin.

    Examples
    --------
    >>> ndimage.iterate_structure([1, 0, 1], 2).astype(int)
    array([1, 0, 1, 0, 1])
    """
    structure, iterations = (
        read.small(structure, "structure"),
        read.integer(iterations, "iterations"),
    )
    if iterations < 2:
        return structure.copy()
    added = iterations - 1
    margins = [(added * (n // 2), added * ((n - 1) // 2)) for n in structure.shape]
    seed = np.pad(structure != 0, margins)
    grown = binary_morphology.transform((True,), seed, structure, added, None, None, 0, 0, None)
    if origin is None:
        return grown
    return grown, [iterations * shift for shift in read.per_axis(origin, structure.ndim, "origin")]
