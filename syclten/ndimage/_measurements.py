"""Measurements of labelled regions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._arrays.placement import place
from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._dask.entry import as_operand, holds_dask
from syclten._ops.reduce import api as reductions
from syclten._ops.reduce import moments
from syclten._ops.tally.keys import INT64
from syclten._ops.tally.operations import Histograms
from syclten._public import exported
from syclten._scipy import filter_arguments as read
from syclten._scipy import measurements as measure
from syclten._scipy.measurements import Extremum
from syclten._scipy.regions import Regions, on_host

MOST_COUNTS = 2**34
MOST_IN_A_STORED_MASK = 2**21  # a larger one repays the planning of a lazy call


@exported
def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The sum of the input over each region.

    Parameters
    ----------
    input : array_like
        The values.
    labels : array_like, optional
        Of any real dtype. It broadcasts with the input. By default all elements are one region.
    index : number or array_like, optional
        The labels to measure, in any order. By default all that are above 0 are one region.

    Returns
    -------
    array
        Of the shape of `index`, on the input's device. With an array as `index` it is float64,
        and 0 for a label that is absent.

    Examples
    --------
    >>> ndimage.sum_labels([1, 2, 3, 4], [1, 1, 0, 7], [7, 1, 2])
    array([4., 3., 0.])
    """
    regions = Regions(input, labels, index)
    if regions.is_single:
        return _of_one_group(reductions.sum, regions, index)
    return regions.conclude(measure.same, measure.sums(regions)[1], dtype=regions.real)


@exported
def sum(input: Any, labels: Any = None, index: Any = None) -> Array:
    """Another name for `sum_labels`.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.sum([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([8., 4.])
    """
    return sum_labels(input, labels, index)


@exported
def mean(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The mean of each region, in float64; NaN for a label that is absent.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.mean([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([2.66666667, 4.        ])
    """
    regions = Regions(input, labels, index)
    if regions.is_single:
        return _of_one_group(moments.mean, regions, index, dtype=_precise(regions))
    return regions.conclude(measure.ratio, *measure.sums(regions), dtype=regions.real)


@exported
def variance(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The mean squared distance from each region's mean, in float64.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.variance([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([2.88888889, 0.        ])
    """
    regions = Regions(input, labels, index)
    if regions.is_single:
        return _of_one_group(moments.var, regions, index, dtype=_precise(regions))
    return regions.conclude(measure.ratio, *measure.squared_deviations(regions), dtype=regions.real)


@exported
def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The root of `variance`.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.standard_deviation([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([1.69967317, 0.        ])
    """
    regions = Regions(input, labels, index)
    if regions.is_single:
        return _of_one_group(moments.std, regions, index, dtype=_precise(regions))
    return regions.conclude(
        measure.root_of_ratio, *measure.squared_deviations(regions), dtype=regions.real
    )


@exported
def minimum(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The least value of each region; 0 for a label that is absent. NaN sorts last.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.minimum([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([1, 4])
    """
    regions = Regions(input, labels, index)
    return Extremum(regions, measure.extremes(regions), is_greatest=False).values()


@exported
def minimum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where each region first has its least value in C order: a tuple, or a list of them.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.minimum_position([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    [(np.int64(0),), (np.int64(3),)]
    """
    regions = Regions(input, labels, index)
    return Extremum(regions, measure.extremes(regions), is_greatest=False).positions()


@exported
def maximum(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The greatest value of each region; 0 for a label that is absent. NaN sorts last.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.maximum([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([5, 4])
    """
    regions = Regions(input, labels, index)
    return Extremum(regions, measure.extremes(regions), is_greatest=True).values()


@exported
def maximum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where each region first has its greatest value in C order: a tuple, or a list of them.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.maximum_position([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    [(np.int64(1),), (np.int64(3),)]
    """
    regions = Regions(input, labels, index)
    return Extremum(regions, measure.extremes(regions), is_greatest=True).positions()


@exported
def extrema(input: Any, labels: Any = None, index: Any = None) -> tuple[Any, Any, Any, Any]:
    """`minimum`, `maximum`, `minimum_position` and `maximum_position`.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.extrema([1, 5, 2, 4])
    (np.int64(1), np.int64(5), (np.int64(0),), (np.int64(1),))
    """
    regions = Regions(input, labels, index)
    table = measure.extremes(regions)
    least, greatest = (Extremum(regions, table, is_greatest) for is_greatest in (False, True))
    return least.values(), greatest.values(), least.positions(), greatest.positions()


@exported
def median(input: Any, labels: Any = None, index: Any = None) -> Array:
    """The middle value of each region, or the mean of two; NaN for a label that is absent.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.median([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    array([2., 4.])
    """
    return measure.median(Regions(input, labels, index))


@exported
def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean index of each region, weighted by the input: a tuple, or a list of them.

    Parameters
    ----------
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.center_of_mass([1, 5, 2, 4], [1, 1, 1, 7], [1, 7])
    [(np.float64(1.125),), (np.float64(3.0),)]
    """
    regions = Regions(input, labels, index)
    masses, columns = measure.sums(regions)[1], []
    for axis in range(len(regions.whole)):
        turned = measure.sums(regions, axis)[1]
        columns.append(
            on_host(regions.conclude(measure.ratio, masses, turned, dtype=regions.real)).ravel()
        )
    return measure.as_tuples(columns, regions)


@exported
def histogram(
    input: Any, min: float, max: float, bins: int, labels: Any = None, index: Any = None
) -> Any:
    """Counts of the values in bins: an array, or a NumPy array of them. None for an absent label.

    Parameters
    ----------
    min, max : float
        The first and the last edge. Values beyond them are left out.
    bins : int
        Their number.
    input, labels, index
        As in `sum_labels`.

    Examples
    --------
    >>> ndimage.histogram([1, 5, 2, 4], 0, 6, 3)
    array([1, 1, 2])
    """
    if labels is None and index is not None:
        raise ValueError("index needs labels")
    regions, bins = Regions(input, labels, index), read.integer(bins, "bins")
    if bins < 1 or not -math.inf < read.number(min, "min") <= read.number(max, "max") < math.inf:
        raise ValueError(f"{bins} bins cannot span from min={min} to max={max}")
    if bins * regions.groups.count > MOST_COUNTS:
        raise MemoryError(f"there is no room for {bins} bins for each label")
    (table,) = regions.tally(Histograms, np.linspace(min, max, bins + 1, dtype=float), bins=bins)
    rows = regions.conclude(measure.same, table, dtype=INT64, row=(bins + 1,))
    if index is None:
        return rows[:-1]
    rows = rows.compute() if holds_dask(rows) else rows
    found = np.full(regions.shape, None)
    for at in map(tuple, np.argwhere(on_host(rows).any(axis=-1))):
        found[at] = rows[at][:-1]
    return found if regions.shape else found.item()


def _of_one_group(
    reduction: Callable[..., Array], regions: Regions, index: Any, **options: Any
) -> Array:
    """A plain reduction, which keeps NumPy's dtypes."""
    x, labels = regions.values, regions.labels
    if regions.groups.kind == "all":
        return reduction(as_operand(x), **options)
    if x.shape != regions.whole:
        library = np if holds_dask(x) else place({"input": x}).library
        x = library.broadcast_to(x, regions.whole)
    if holds_dask(labels):  # whose own comparison fails on dpnp chunks, with expressions on
        mask = labels.map_blocks(_is_picked, index, meta=_is_picked(labels._meta, index))
    elif holds_dask(x) or labels.size <= MOST_IN_A_STORED_MASK:
        mask = _is_picked(labels, index)
    else:
        with importing:
            from syclten._tensor import lazy  # which would add a third to this module's import
        return reduction(x, where=_is_picked(lazy(labels), index), **options).eval()
    return reduction(as_operand(x), where=as_operand(mask), **options)


def _is_picked(labels: Any, index: Any) -> Any:
    return labels > 0 if index is None else labels == index


def _precise(regions: Regions) -> np.dtype[Any]:
    return np.result_type(regions.real, "c8" if regions.values.dtype.kind == "c" else "f4")
