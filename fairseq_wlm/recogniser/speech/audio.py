"""Audio as recognisers take it: one channel at 16 kHz, from -1 to 1."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile
from scipy.signal import resample_poly

from fairseq_wlm.errors import WlmError

RATE = 16_000

Audio = NDArray[np.float32]


def resampled(samples: Audio, rate: int) -> Audio:
    return resample_poly(samples, RATE, rate).astype(np.float32)


def read_wav(path: Path) -> Audio:
    """A WAV file as mono at 16 kHz, without DC offset. Its amplitude is not normalized."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Chunk", wavfile.WavFileWarning)  # Only metadata.
            rate, stored = wavfile.read(path)
    except OSError:
        raise
    except Exception as error:  # For a damaged file, scipy raises errors of several kinds.
        raise WlmError(f"{path} is not a WAV file of PCM or floats. Save it as one.") from error
    samples = stored.reshape(len(stored), -1).mean(axis=1) if len(stored) else np.zeros(1)
    if not (rate and np.isfinite(samples).all() and np.ptp(samples)):
        raise WlmError(f"{path} is silent or damaged. Leave it out.")
    return resampled(samples - samples.mean(), rate)


def write_wav(path: Path, audio: Audio) -> None:
    wavfile.write(path, RATE, (audio * np.iinfo(np.int16).max).astype(np.int16))
