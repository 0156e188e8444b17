"""An exponential moving average of many channels at once, as a linear recurrence."""

import numpy as np
from scipy import signal

import syclten


def exponential_moving_average(x, weight):
    """y[i] = (1 - weight) * y[i - 1] + weight * x[i], starting from the first sample."""
    return syclten.linear_recurrence(1 - weight, weight * x, initial=x[..., 0])


def main():
    time, weight = np.linspace(0, 60, 1_000_000), 0.01
    clean = np.sin(time * np.arange(1, 9)[:, None])
    noisy = (clean + np.random.default_rng(0).normal(size=clean.shape)).astype(np.float32)

    smooth = exponential_moving_average(syclten.devices()[0].asarray(noisy), weight)
    smooth = np.from_dlpack(smooth, device="cpu")

    expected, _ = signal.lfilter([weight], [1, weight - 1], noisy, zi=(1 - weight) * noisy[:, :1])
    np.testing.assert_allclose(smooth, expected, atol=1e-4)
    print(
        f"The averages agree with SciPy's; the noise fell from {np.std(noisy - clean):.2f}", end=""
    )
    print(f" to {np.std(smooth - clean):.2f}")


if __name__ == "__main__":
    main()
