"""Whisper (Radford et al., 2022) on onnxruntime: its features, its two graphs and its tokens."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...text.cue_words import base_language
from ..backend import Array
from ..stored.graphs import open_session
from .audio import LONGEST_SECONDS, RATE, Audio

ENCODER_GRAPH, DECODER_GRAPH, SETTINGS = FILES = (
    "recogniser-encoder.onnx",
    "recogniser-decoder.onnx",
    "recogniser.json",
)
WINDOW, HOP = 400, 160  # Samples in a frame of the spectrogram, and between two frames.
SILENCE_STRIDE = 20
# At 0, half of all short sentences come out twice. At 1, a frame counts for its whole stride, which
# strays further than this from what Whisper makes of all 30 seconds.
_SILENCE_WEIGHT = 0.6
_PAUSE = 25  # Positions of silence that follow the recording with no stride: half a second.
_PAIR = 2 * HOP  # The encoder has a position for every two frames.
_POSITIONS = LONGEST_SECONDS * RATE // _PAIR
_DYNAMIC_RANGE = 8  # Of the spectrogram, in powers of ten.
# Where Whisper's code for a language differs from Babel's, or from eSpeak's.
_CODES = {"nb": "no", "jv": "jw", "fil": "tl", "cmn": "zh"}


def whisper_code(language: str) -> str:
    return _CODES.get(base_language(language), base_language(language))


class Whisper:
    """The model in a folder that `conversion/whisper` wrote. Threads may share it."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        settings: Mapping[str, Any] = json.loads((folder / SETTINGS).read_bytes())
        self.pieces = list(map(base64.b64decode, settings["pieces"]))  # The bytes of each token.
        self.prompt: Sequence[int] = settings["prompt"]
        self.end: int = settings["end"]  # Every later token is a special one.
        self.suppressed = [each for each in settings["suppressed"] if each < self.end]
        self.suppressed_first: Sequence[int] = settings["suppressed_first"]
        self.most_tokens: int = settings["positions"] - len(self.prompt)
        self._mel_filters = np.array(settings["mel_filters"], np.float32)
        self._encoder = open_session(folder / ENCODER_GRAPH, threads)
        self.decoder = open_session(folder / DECODER_GRAPH, threads)

    def encode(self, audio: Audio, stride: int = SILENCE_STRIDE) -> dict[str, Array]:
        """What the decoder attends to, by the names of its inputs.

        Whisper was trained on recordings that were padded to 30 seconds. Most of the time would go
        on that silence, and with none it repeats itself, so it gets one frame in every `stride`.
        Each of those draws more attention, to stand for the ones that are left out.
        """
        heard = min(len(audio) // _PAIR + _PAUSE, _POSITIONS)
        positions = np.append(np.arange(heard), np.arange(_POSITIONS - 1, heard - 1, -stride)[::-1])
        padded = np.pad(audio, (0, len(positions) * _PAIR - len(audio)))
        bias = (positions >= heard) * np.float32(_SILENCE_WEIGHT * np.log(stride))
        inputs = {"features": self._log_mel(padded)[None], "positions": positions, "bias": bias}
        names = [each.name for each in self._encoder.get_outputs()]
        return dict(zip(names, self._encoder.run(names, inputs), strict=True), bias=bias)

    def _log_mel(self, audio: Audio) -> Array:
        frames = sliding_window_view(np.pad(audio, WINDOW // 2, "reflect"), WINDOW)[::HOP][:-1]
        spectra = np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1].astype(np.float32))
        powers = (np.abs(spectra) ** 2).astype(np.float32) @ self._mel_filters
        logs = np.log10(np.maximum(powers, 1e-10))
        return (np.maximum(logs, logs.max() - _DYNAMIC_RANGE).T + 4) / 4


class Decoding:
    """The decoder at work on one recording, for several hypotheses at once."""

    def __init__(self, whisper: Whisper, encoded: Mapping[str, Array]) -> None:
        self._whisper = whisper
        self._encoded = encoded
        self._position = 0
        self._past = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in whisper.decoder.get_inputs()
            if each.name.startswith("past")
        }

    def step(self, tokens: Sequence[int], parents: Sequence[int]) -> Array:
        """The next token's log-probabilities, once each token follows a row of the last step."""
        given = {"tokens": tokens, "parents": parents, "position": [self._position]}
        inputs = {name: np.array(each, np.int64) for name, each in given.items()}
        logits, *past = self._whisper.decoder.run(None, {**inputs, **self._encoded, **self._past})
        self._past = dict(zip(self._past, past, strict=True))
        self._position += 1
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return logits
