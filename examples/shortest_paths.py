"""All shortest paths in a graph, by squaring its matrix in the (min, +) algebra."""

import numpy as np
from scipy.sparse import csgraph

import syclten


def shortest_paths(lengths):
    """Each squaring doubles the number of edges that a path may have."""
    for _ in range((len(lengths) - 1).bit_length()):
        lengths = syclten.einsum("ij,jk->ik", lengths, lengths, add="minimum", multiply="add")
    return lengths


def main():
    towns = np.random.default_rng(0).random((600, 2), np.float32)
    distances = np.linalg.norm(towns[:, None] - towns, axis=-1)
    roads = np.where(distances < 0.09, distances, np.inf)

    paths = np.from_dlpack(shortest_paths(syclten.devices()[0].asarray(roads)), device="cpu")

    np.testing.assert_allclose(paths, csgraph.shortest_path(roads), rtol=1e-5)
    print(f"The paths agree with SciPy's; the longest is {paths[np.isfinite(paths)].max():.2f}")


if __name__ == "__main__":
    main()
