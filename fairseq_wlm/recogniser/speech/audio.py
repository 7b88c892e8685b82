"""Files of noise to read, and of speech to write for the user's own recogniser."""

import math
from pathlib import Path

import numpy as np
import soundfile

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.listening.audio import RATE, Audio, read_audio


def read_noise(path: Path) -> Audio:
    """A recording without its DC offset. Its amplitude is not normalized."""
    samples = read_audio(path, longest=math.inf)
    if not (len(samples) and np.ptp(samples)):
        raise WlmError(f"{path} is silent. Leave it out.")
    return samples - samples.mean()


def write_wav(path: Path, audio: Audio) -> None:
    soundfile.write(path, audio, RATE, subtype="PCM_16")
