"""Makes a scan and its labels isotropic. Usage: python examples/isotropic_volume.py"""

import numpy as np

import syclten
from syclten import ndimage

SPACING = 2.5, 0.8, 0.8  # in mm: thick slices
BALLS = {(30, 40, 40): 18, (45, 85, 70): 24, (20, 95, 25): 12}  # centres and radii, in mm


def phantom(shape=(32, 160, 160)):
    """A scan of balls with soft edges, and their labels."""
    centres = np.ix_(*((np.arange(n) + 0.5) * step for n, step in zip(shape, SPACING, strict=True)))
    scan, labels = np.zeros(shape, "f4"), np.zeros(shape, "u2")
    for number, (centre, radius) in enumerate(BALLS.items(), 1):
        depth = radius - np.sqrt(sum((x - at) ** 2 for x, at in zip(centres, centre, strict=True)))
        scan += 500 * (1 + np.tanh(depth / 3))
        labels[depth > 0] = number
    return scan, labels


def isotropic(volume, spacing, order):
    """With voxels of 1 mm. `grid_mode` keeps the extent, from the outer face of each end voxel."""
    return ndimage.zoom(volume, spacing, order=order, mode="nearest", grid_mode=True)


def main():
    scan, labels = map(syclten.devices()[0].asarray, phantom())
    fine_scan = isotropic(scan, SPACING, order=3)
    fine_labels = isotropic(labels, SPACING, order=0)  # any other order would invent labels
    print(f"{scan.shape} voxels of {SPACING} mm became {fine_scan.shape} of 1 mm")

    index = np.arange(1, len(BALLS) + 1)
    volumes = ndimage.sum_labels(fine_scan > 500, fine_labels, index).tolist()
    np.testing.assert_allclose(volumes, [4 / 3 * np.pi * r**3 for r in BALLS.values()], 0.06)
    print(f"The balls' volumes, {volumes} mm³, agree with their radii.")


if __name__ == "__main__":
    main()
