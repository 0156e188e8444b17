"""Why each kind of SciPy's test fails with our functions, and a pattern for its names."""

DIFFERENCES = {
    "float16 is computed, where SciPy refuses it": "test_gaussian_filter_float16",
    "two arguments are wrong, and we name the other first": "complex_kernel_invalid_cval",
    "of equally near zeros, the indices are another's": "distance_transform_(bf0[12356]|cdt0[12])",
    "SciPy reads the bytes of a float metric as booleans": "distance_transform_cdt05",
    "a function that is compiled cannot capture an array": "test_generic_filter01",
    "a footprint with no axes adds none": "TestVectorizedFilter::test_edge_cases",
    "einsum lacks objects and long doubles": r"einsum.*(object|longd)|paths\[[gG]",
    "einsum gives new arrays, in C or Fortran order": "test_einsum_views|test_output_order",
    "Gustafsson's method is refused": "test_gust_scalars",
}
