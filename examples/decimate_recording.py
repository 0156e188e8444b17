"""Cleans and decimates 64 channels of synthetic EEG, with any kind of array."""

import numpy as np
import scipy.signal

from syclten import signal

RATE = 2000
BAND = scipy.signal.butter(4, [1, 90], "band", fs=RATE, output="sos")
NOTCH = scipy.signal.tf2sos(*scipy.signal.iirnotch(50, 30, fs=RATE))
SECTIONS = np.vstack([BAND, NOTCH])


def data(scale=1.0):
    """Five minutes of a rhythm at 10 Hz, under offsets, mains hum and noise."""
    rng, time = np.random.default_rng(0), np.arange(int(300 * RATE * scale**2)) / RATE
    common = 40 * np.sin(2 * np.pi * 10 * time) + 300 * np.sin(2 * np.pi * 50 * time)
    counts = rng.integers(-100, 100, (64, len(time)), np.int16) + common.astype(np.int16)
    return (counts + rng.integers(-3000, 3000, (64, 1), np.int16),)


def pipeline(counts, signal=signal, sections=SECTIONS):
    """At 250 Hz, against the average of the channels."""
    slow = signal.decimate(signal.sosfiltfilt(sections, counts), 8, ftype="fir")
    return (slow - slow.mean(axis=0),)


def main():
    ours, theirs = (pipeline(*data(0.3), library)[0] for library in (signal, scipy.signal))
    np.testing.assert_allclose(ours, theirs, atol=1e-6)
    print(f"All {ours.shape[1]:,} samples of each channel agree with SciPy's")


if __name__ == "__main__":
    main()
