"""scipy.ndimage's filters and morphology, for dpnp, CuPy and NumPy arrays.

Every argument means what it does in SciPy. Those that the filters share are described under
`correlate`, and docs/ndimage.md lists the deliberate differences.
"""

import typing as _typing

from syclten._scipy.namespaces import finder as _finder

if _typing.TYPE_CHECKING:
    from syclten.ndimage._binary import (
        binary_closing,
        binary_dilation,
        binary_erosion,
        binary_fill_holes,
        binary_hit_or_miss,
        binary_opening,
        binary_propagation,
    )
    from syclten.ndimage._correlation import convolve, convolve1d, correlate, correlate1d
    from syclten.ndimage._derivatives import (
        gaussian_gradient_magnitude,
        gaussian_laplace,
        laplace,
        prewitt,
        sobel,
    )
    from syclten.ndimage._distances import (
        distance_transform_bf,
        distance_transform_cdt,
        distance_transform_edt,
    )
    from syclten.ndimage._extremes import (
        maximum_filter,
        maximum_filter1d,
        minimum_filter,
        minimum_filter1d,
    )
    from syclten.ndimage._fourier import (
        fourier_ellipsoid,
        fourier_gaussian,
        fourier_shift,
        fourier_uniform,
    )
    from syclten.ndimage._generic import (
        generic_filter,
        generic_gradient_magnitude,
        generic_laplace,
        vectorized_filter,
    )
    from syclten.ndimage._grey import (
        black_tophat,
        grey_closing,
        grey_dilation,
        grey_erosion,
        grey_opening,
        morphological_gradient,
        morphological_laplace,
        white_tophat,
    )
    from syclten.ndimage._interpolation import (
        affine_transform,
        map_coordinates,
        rotate,
        shift,
        spline_filter,
        spline_filter1d,
        zoom,
    )
    from syclten.ndimage._labels import find_objects, label, value_indices
    from syclten.ndimage._measurements import (
        center_of_mass,
        extrema,
        histogram,
        maximum,
        maximum_position,
        mean,
        median,
        minimum,
        minimum_position,
        standard_deviation,
        sum,
        sum_labels,
        variance,
    )
    from syclten.ndimage._ranks import median_filter, percentile_filter, rank_filter
    from syclten.ndimage._smoothing import (
        gaussian_filter,
        gaussian_filter1d,
        uniform_filter,
        uniform_filter1d,
    )
    from syclten.ndimage._structures import generate_binary_structure, iterate_structure

__all__ = [
    "affine_transform",
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
    "black_tophat",
    "center_of_mass",
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "distance_transform_bf",
    "distance_transform_cdt",
    "distance_transform_edt",
    "extrema",
    "find_objects",
    "fourier_ellipsoid",
    "fourier_gaussian",
    "fourier_shift",
    "fourier_uniform",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "generate_binary_structure",
    "generic_filter",
    "generic_gradient_magnitude",
    "generic_laplace",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "histogram",
    "iterate_structure",
    "label",
    "laplace",
    "map_coordinates",
    "maximum",
    "maximum_filter",
    "maximum_filter1d",
    "maximum_position",
    "mean",
    "median",
    "median_filter",
    "minimum",
    "minimum_filter",
    "minimum_filter1d",
    "minimum_position",
    "morphological_gradient",
    "morphological_laplace",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "rotate",
    "shift",
    "sobel",
    "spline_filter",
    "spline_filter1d",
    "standard_deviation",
    "sum",
    "sum_labels",
    "uniform_filter",
    "uniform_filter1d",
    "value_indices",
    "variance",
    "vectorized_filter",
    "white_tophat",
    "zoom",
]


def __dir__() -> list[str]:
    return list(__all__)


if not _typing.TYPE_CHECKING:  # type checkers should still reject the names that are missing
    __getattr__ = _finder(
        __name__,
        __all__,
        "smoothing correlation derivatives extremes structures ranks grey fourier interpolation "
        "distances binary labels measurements generic",
    )
