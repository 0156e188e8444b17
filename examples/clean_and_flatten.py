"""A median and a top-hat at work. Usage: python examples/clean_and_flatten.py [picture.png]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import skimage.data

import syclten
from syclten import ndimage


def speckled(photograph, share=0.15):
    """With this share of its values turned black or white."""
    draw = np.random.default_rng(0).random(photograph.shape)
    return np.where(draw < share, 255 * (draw < share / 2), photograph).astype("u1")


def cleaned(photograph):
    return ndimage.median_filter(photograph, size=3, axes=(0, 1))


def flattened(micrograph, radius=12):
    """The depth of whatever is dark and narrower than a disk, without the uneven stain."""
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return ndimage.black_tophat(micrograph, footprint=y * y + x * x <= radius**2)


def main(path="clean_and_flatten.png"):
    put = syclten.devices()[0].asarray
    noisy, tissue = speckled(skimage.data.chelsea()), skimage.data.immunohistochemistry()[..., 0]
    pictures = {
        "Chelsea (CC0), with 15% of noise added": noisy,
        "Its 3×3 median": cleaned(put(noisy)),
        "Stained colonic glands (CMMI), red channel": tissue,
        "Its black top-hat": flattened(put(tissue)),
    }
    figure, panels = plt.subplots(2, 2, figsize=(10, 8.5), layout="constrained")
    for panel, (title, picture) in zip(panels.flat, pictures.items(), strict=True):
        panel.imshow(np.from_dlpack(picture, device="cpu"), cmap="gray")
        panel.set(title=title, xticks=[], yticks=[])
    figure.savefig(path)
    print(f"Saved {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
