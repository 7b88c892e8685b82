"""Where a recording has speech, by Silero's voice activity detector.

Whisper finds words in silence, noise and music, and a language model would make a request of them.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..stored.graphs import open_session
from .audio import LONGEST_SECONDS, RATE, Audio

DETECTOR_GRAPH = "speech-detector.onnx"
_FRAME, _CONTEXT = 512, 64  # Samples that the graph judges at a time, and sees before those.
_STATE = np.zeros((1, 1, 128), np.float32)
_LEAST_FRAMES = 5  # A `no` has about eight.
_SPEECH, _MAYBE_SPEECH = 0.5, 0.15  # Probabilities. Nothing that may be speech is cut away.
MARGIN, _LONG_PAUSE = RATE // 2, RATE  # In samples.


class Speech(NamedTuple):
    whole: Audio
    afterthought: Audio | None  # Its last part, if that follows a long pause.


class SpeechDetector:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / DETECTOR_GRAPH, threads=1)

    def speech_in(self, audio: Audio) -> Speech | None:
        """The recording's speech, if it has any."""
        padded = np.pad(audio, (_CONTEXT, _FRAME))
        frames = sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME]
        inputs = {"input": np.ascontiguousarray(frames), "h": _STATE, "c": _STATE}
        (probabilities,) = self._session.run(["speech_probs"], inputs)
        if (probabilities >= _SPEECH).sum() < _LEAST_FRAMES:
            return None
        starts = np.flatnonzero(probabilities >= _MAYBE_SPEECH) * _FRAME
        *earlier, last = np.split(starts, np.flatnonzero(np.diff(starts) > _LONG_PAUSE) + 1)
        has_more = earlier and (probabilities[last // _FRAME] >= _SPEECH).sum() >= _LEAST_FRAMES
        return Speech(
            whole=_with_short_pauses(audio, starts),
            afterthought=_with_short_pauses(audio, last) if has_more else None,
        )


def _with_short_pauses(audio: Audio, starts: NDArray[np.intp]) -> Audio:
    """The frames at `starts`, with half a second before and after them, and at most that between.

    Whisper may stop at a long pause, or at once if the speech has no lead-in.
    """
    is_kept = np.zeros(len(audio), bool)
    for start in starts.tolist():
        is_kept[max(start - MARGIN // 2, 0) : start + _FRAME + MARGIN // 2] = True
    first, end = int(starts[0]), int(starts[-1]) + _FRAME
    is_kept[max(first - MARGIN, 0) : first] = is_kept[end : end + MARGIN] = True
    return with_silence(audio[is_kept], before=MARGIN - first, after=MARGIN - (len(audio) - end))


def with_silence(audio: Audio, before: int, after: int) -> Audio:
    """The audio between so many samples of silence, as far as Whisper has room for them."""
    room = max(LONGEST_SECONDS * RATE - len(audio), 0) // 2
    return np.pad(audio, (min(max(before, 0), room), min(max(after, 0), room)))
