"""Removes noise by dropping the small cosine coefficients of every 8×8 patch."""

import numpy as np
import skimage.data
from scipy import fft

import syclten

SIDE = 8


def denoise(image, basis, threshold):
    patches = syclten.extract_patches(image, (SIDE, SIDE))
    coefficients = syclten.contract(patches, basis, [(1, 2), (2, 3)])
    coefficients *= abs(coefficients) > threshold
    cleaned = syclten.tensordot(coefficients, basis)
    counts = syclten.fold_patches(0 * cleaned + 1, image.shape)
    return syclten.fold_patches(cleaned, image.shape) / counts


def main():
    clean, sigma = skimage.data.camera().astype(np.float32), 20
    noisy = clean + np.random.default_rng(0).normal(0, sigma, clean.shape).astype(np.float32)
    cosines = fft.dct(np.eye(SIDE, dtype=np.float32), axis=0, norm="ortho")
    basis = np.einsum("uy,vx->uvyx", cosines, cosines)
    on_device = syclten.devices()[0].asarray(noisy)

    unchanged = np.from_dlpack(denoise(on_device, basis, threshold=0), device="cpu")
    np.testing.assert_allclose(unchanged, noisy, atol=1e-2)
    print("With no threshold, the result and the input agree")
    denoised = np.from_dlpack(denoise(on_device, basis, threshold=3 * sigma), device="cpu")
    print(f"The error fell from {np.std(noisy - clean):.1f} to {np.std(denoised - clean):.1f}")


if __name__ == "__main__":
    main()
