"""Counts and measures coins. Usage: python examples/count_coins.py [picture.png]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import skimage.data

import syclten
from syclten import ndimage


def segmented(photograph):
    """The labels of the coins, and their count."""
    smooth = ndimage.median_filter(photograph, size=5)
    evenly_lit = ndimage.white_tophat(smooth, size=71)  # wider than any coin
    solid = ndimage.binary_fill_holes(evenly_lit > 35)
    return ndimage.label(ndimage.binary_opening(solid, iterations=8))


def measured(labels, count):
    """Each coin's box, centre, and the radius of the largest circle within it."""
    index = np.arange(1, count + 1)
    radii = ndimage.maximum(ndimage.distance_transform_edt(labels), labels, index)
    centres = ndimage.center_of_mass(labels > 0, labels, index)
    return zip(ndimage.find_objects(labels), centres, radii.tolist(), strict=True)


def main(path="count_coins.png"):
    photograph = skimage.data.coins()
    labels, count = segmented(syclten.devices()[0].asarray(photograph))

    figure, panel = plt.subplots(figsize=(7, 5.9), layout="constrained")
    panel.imshow(photograph, cmap="gray")
    for (rows, columns), (y, x), radius in measured(labels, count):
        sides = columns.stop - columns.start, rows.stop - rows.start
        panel.add_patch(plt.Rectangle((columns.start, rows.start), *sides, fill=False, ec="cyan"))
        panel.text(x, y, f"{radius:.0f}", ha="center", va="center", backgroundcolor="white")
    title = f"{count} coins from Pompeii (Brooklyn Museum), with their radii in pixels"
    panel.set(title=title, xticks=[], yticks=[])
    figure.savefig(path)
    print(f"Counted {count} coins, and saved {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
