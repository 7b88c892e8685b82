"""Audio augmentation: reverberation, and additive noise at a given signal-to-noise ratio."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import fftconvolve

from fairseq_wlm.runtime.listening.audio import RATE, Audio

_PAUSE = RATE // 4  # Samples of silence before and after the speech.
_PEAK = 0.9
_LONGEST_RT60 = 0.5  # Seconds to fall by 60 dB.
_CLATTERS_A_SECOND = 2


def in_noise(
    speech: Audio, snr_db: float, recordings: Sequence[Audio], rng: np.random.Generator
) -> Audio:
    """The speech, reverberated and mixed with noise at `snr_db`.

    The noise is a stretch of one of `recordings`, or is synthesized if there are none.
    """
    spoken = _with_reverb(speech, rng)
    signal = np.pad(spoken, _PAUSE)
    if recordings:
        recording = recordings[int(rng.integers(len(recordings)))]
        start = rng.integers(len(recording))
        noise = recording.take(np.arange(start, start + len(signal)), mode="wrap")
    else:
        noise = _hum(len(signal), rng) + _clatter(len(signal), rng)
    mixed = signal + noise * (_rms(spoken) / _rms(noise) / 10 ** (snr_db / 20))
    return (mixed * (_PEAK / max(np.abs(mixed).max(), 1e-9))).astype(np.float32)


def _rms(samples: np.ndarray) -> float:
    return max(float(np.sqrt(np.mean(np.square(samples, dtype=np.float64)))), 1e-9)


def _with_reverb(speech: Audio, rng: np.random.Generator) -> np.ndarray:
    """The speech convolved with a random impulse response: the direct sound, then a decay."""
    length = int(RATE * rng.uniform(0.05, _LONGEST_RT60))
    response = rng.standard_normal(length) * np.logspace(0, -3, length)
    response *= rng.uniform(0, 0.8) / np.linalg.norm(response)
    response[0] = 1
    return fftconvolve(speech, response)[: len(speech)]


def _hum(length: int, rng: np.random.Generator) -> np.ndarray:
    """Coloured noise, from white to brown, that swells and fades like a tap, a fan or traffic."""
    frequencies = np.fft.rfftfreq(length, 1 / RATE)
    colour = np.maximum(frequencies, 100) ** -rng.uniform(0, 1)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * colour, length)
    swells = rng.lognormal(0, 0.5, 2 + 2 * length // RATE)
    noise *= np.interp(np.linspace(0, len(swells) - 1, length), np.arange(len(swells)), swells)
    return noise / _rms(noise)


def _clatter(length: int, rng: np.random.Generator) -> np.ndarray:
    """Knocks that ring, as of dishes."""
    noise = np.zeros(length)
    for start in rng.integers(length, size=rng.poisson(_CLATTERS_A_SECOND * length / RATE)):
        times = np.arange(min(length - start, RATE // 2)) / RATE
        ring = np.sin(2 * np.pi * rng.uniform(200, 6000, (4, 1)) * times).sum(axis=0)
        knock = (ring + rng.standard_normal(len(times))) * np.exp(-times / rng.uniform(0.01, 0.08))
        noise[start : start + len(times)] += rng.uniform(0, 3) * knock
    return noise
