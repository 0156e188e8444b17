"""Finds the direction of a texture with a bank of Gabor filters, which reads the image once."""

import numpy as np

import syclten

DIRECTIONS, PERIOD, RADIUS = 12, 8, 10


def gabor_bank():
    """An even and an odd filter for each direction."""
    y, x = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    angles = np.arange(DIRECTIONS)[:, None, None] * np.pi / DIRECTIONS
    phases = 2 * np.pi / PERIOD * (x * np.cos(angles) + y * np.sin(angles))
    waves = np.exp(1j * phases - (x**2 + y**2) / 32)
    return np.concatenate([waves.real, waves.imag])[:, None].astype(np.float32)


def directions(image):
    responses = syclten.lazy(syclten.conv(image[None, None], gabor_bank(), padding="same")[0])
    even, odd = responses[:DIRECTIONS], responses[DIRECTIONS:]
    return (even**2 + odd**2).argmax(axis=0).eval()


def main():
    y, x = np.mgrid[-300:300, -300:300]
    rings = np.cos(2 * np.pi / PERIOD * np.hypot(x, y))
    noisy = (rings + np.random.default_rng(0).normal(0, 0.5, rings.shape)).astype(np.float32)

    found = np.array(directions(syclten.devices()[0].asarray(noisy)).tolist())

    error = np.sin(found * np.pi / DIRECTIONS - np.arctan2(y, x))
    share = np.mean(abs(error) < np.sin(np.pi / DIRECTIONS))
    assert share > 0.99
    print(f"The directions agree with those of the rings at {share:.1%} of the pixels")


if __name__ == "__main__":
    main()
