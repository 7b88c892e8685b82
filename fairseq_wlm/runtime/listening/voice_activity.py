"""Where a recording has speech, by Silero's voice activity detector.

Whisper finds words in silence, noise and music, and a language model would make a request of them.
"""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..stored.graphs import open_session
from .audio import RATE, Audio

DETECTOR_GRAPH = "speech-detector.onnx"
_FRAME, _CONTEXT = 512, 64  # Samples that the graph judges at a time, and sees before those.
_STATE = np.zeros((1, 1, 128), np.float32)
_LEAST_FRAMES = 5  # A `no` has about eight.
_SPEECH, _MAYBE_SPEECH = 0.5, 0.15  # Probabilities. Nothing that may be speech is cut away.
_MARGIN = RATE // 2


class SpeechDetector:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / DETECTOR_GRAPH, threads=1)

    def speech_in(self, audio: Audio) -> Audio | None:
        """The recording from just before its first speech to just after its last, if it has any."""
        padded = np.pad(audio, (_CONTEXT, _FRAME))
        frames = sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME]
        inputs = {"input": np.ascontiguousarray(frames), "h": _STATE, "c": _STATE}
        (probabilities,) = self._session.run(["speech_probs"], inputs)
        if (probabilities >= _SPEECH).sum() < _LEAST_FRAMES:
            return None
        first, last = np.flatnonzero(probabilities >= _MAYBE_SPEECH)[[0, -1]] * _FRAME
        return audio[max(first - _MARGIN, 0) : last + _FRAME + _MARGIN]
