"""Cleans 64 channels of synthetic EEG. Usage: python examples/clean_recording.py [picture.png]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import scipy.signal

import syclten
from syclten import signal

RATE, SLOW_RATE, SECONDS, CHANNELS = 2000, 250, 60, 64


def recorded():
    """A burst at 10 Hz that travels across the channels, under drift, mains hum and noise."""
    rng, time = np.random.default_rng(0), np.arange(RATE * SECONDS) / RATE
    arrival = np.linspace(10, 50, CHANNELS)[:, None]
    burst = 100 * np.exp(-(((time - arrival) / 2) ** 2)) * np.sin(2 * np.pi * 10 * time)
    drift = rng.normal(0, 2, burst.shape).cumsum(1) / 4 + rng.normal(0, 3000, (CHANNELS, 1))
    hum = 300 * np.sin(2 * np.pi * 50 * time)
    return (burst + drift + hum + rng.normal(0, 50, burst.shape)).astype(np.int16)


def cleaned(counts):
    band = scipy.signal.butter(4, [2, 60], "band", fs=RATE, output="sos")
    notch = scipy.signal.tf2sos(*scipy.signal.iirnotch(50, 10, fs=RATE))
    filtered = signal.sosfiltfilt(
        np.vstack([band, notch]), counts, padtype="even", padlen=RATE, dtype="f4"
    )
    return signal.resample_poly(filtered, SLOW_RATE, RATE, axis=1)


def on_host(array):
    return np.array(array.tolist())


def main(path="clean_recording.png"):
    counts = recorded()
    clean = cleaned(syclten.devices()[0].asarray(counts))
    envelope = signal.savgol_filter(abs(signal.hilbert(clean)), 125, 2)
    channel, envelope = on_host(clean[32]), on_host(envelope)

    figure, (raw, one, every) = plt.subplots(3, figsize=(8, 6), sharex=True, layout="constrained")
    raw.plot(np.arange(counts.shape[1]) / RATE, counts[32], "gray", lw=0.3)
    one.plot(np.arange(len(channel)) / SLOW_RATE, np.c_[channel, envelope[32]], lw=0.6)
    every.imshow(envelope, aspect="auto", extent=(0, SECONDS, CHANNELS, 0), vmax=110)
    raw.set(title="Channel 32 as recorded (synthetic)", ylabel="Counts")
    one.set(title="Cleaned and resampled, with its envelope", ylabel="Counts")
    every.set(title="The envelope of every channel", xlabel="Seconds", ylabel="Channel")
    figure.savefig(path)
    peak = np.abs(np.fft.rfft(channel)).argmax() / SECONDS
    print(f"The strongest rhythm is at {peak:.1f} Hz. Saved {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
