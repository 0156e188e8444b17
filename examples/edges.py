"""Edge detection on a photograph. Usage: python examples/edges.py [picture.png]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import skimage.data

import syclten


def gradient_magnitude(photograph):
    """Blur an H×W×3 photograph, turn it grey, and apply Sobel's two filters."""
    binomial = np.float32([1, 4, 6, 4, 1]) / 16
    blur = np.outer(binomial, binomial)
    blurred = syclten.convolve(photograph, blur, "same", axes=(0, 1), boundary="reflect")
    grey = syclten.correlate(blurred, np.float32([0.299, 0.587, 0.114]))[..., 0]

    sobel = np.outer([1, 2, 1], [-1, 0, 1]).astype(np.float32)
    across = syclten.correlate(grey, sobel, "same", boundary="edge")
    down = syclten.correlate(grey, sobel.T, "same", boundary="edge")
    return (across**2 + down**2) ** 0.5


def main(path="edges.png"):
    device, photograph = syclten.devices()[0], skimage.data.astronaut()
    edges = np.from_dlpack(gradient_magnitude(device.asarray(photograph)), device="cpu")

    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 5.3), layout="constrained")
    left.imshow(photograph)
    right.imshow(edges, cmap="gray_r", vmax=np.percentile(edges, 99))
    left.set(title="Eileen Collins (NASA, public domain)", xticks=[], yticks=[])
    right.set(title=f"Edges, found on {device.name}", xticks=[], yticks=[])
    figure.savefig(path)
    print(f"Saved {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
