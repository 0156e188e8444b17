"""What lies past the edge of an array, in numpy.pad's words."""

# Kernels take the boundary as a run-time code, so that all five share one compilation.
CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP = range(5)

BOUNDARIES = {
    "constant": CONSTANT,
    "edge": EDGE,
    "reflect": REFLECT,
    "symmetric": SYMMETRIC,
    "wrap": WRAP,
}
