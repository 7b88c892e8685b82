"""Piper's synthetic voices."""

import json
import re
from pathlib import Path

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.listening.audio import Audio, resampled
from fairseq_wlm.runtime.listening.whisper import whisper_code
from fairseq_wlm.terminal import UNPRINTABLE

ENGLISH_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")


class Voice:
    """A text-to-speech voice: one of Piper's by name, or an .onnx file beside its .onnx.json."""

    def __init__(self, name: str) -> None:
        import onnxruntime
        from piper import PiperConfig, PiperVoice

        graph, settings = (_find(name, suffix) for suffix in ("", ".json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Several sentences are spoken at once instead.
        try:
            config = PiperConfig.from_dict(json.loads(settings.read_bytes()))
            session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no base class of their own.
            raise WlmError(f"{name} is not a Piper voice, or is damaged. Get it again.") from error
        self.language = whisper_code(config.espeak_voice)
        self._name = name
        self._piper = PiperVoice(session, config)

    def speak(self, text: str, speed: float, pitch: float, speaker: int) -> Audio:
        """The audio of `text`. `speed` and `pitch` are factors, and `speaker` wraps around."""
        from piper import SynthesisConfig

        config = self._piper.config
        # Its own randomness is off, since that cannot be seeded for each sentence.
        how = SynthesisConfig(
            speaker_id=speaker % config.num_speakers,
            length_scale=pitch / speed,
            noise_scale=0.0,
            noise_w_scale=0.0,
        )
        # eSpeak takes no NUL, and Piper takes [[...]] for phonemes.
        plain = re.sub(r"\[(?=\[)", "[ ", UNPRINTABLE.sub(" ", text))
        try:
            parts = [chunk.audio_float_array for chunk in self._piper.synthesize(plain, how)]
        except ModuleNotFoundError as error:  # Piper imports some languages' phonemizers only now.
            raise WlmError(
                f"the voice {self._name} needs the module {error.name}. Install Piper's extra for "
                f"its language, with `pip install 'piper-tts[{self.language}]'`."
            ) from error
        samples = np.concatenate([np.zeros(1, np.float32), *parts])
        # Played at another rate, a voice has another pitch and seems another size.
        return resampled(samples, int(round(config.sample_rate * pitch, -2)))


def _find(name: str, suffix: str) -> Path:
    from huggingface_hub import hf_hub_download

    if name.endswith(".onnx"):
        if not Path(name + suffix).is_file():
            raise WlmError(
                f"{name + suffix} does not exist. Keep a voice's .onnx and .onnx.json together."
            )
        return Path(name + suffix)
    remedy = f"Name one of {_REPOSITORY}, such as {ENGLISH_VOICES[0]}, or an .onnx file"
    if not (parts := _NAME.fullmatch(name)):
        raise WlmError(f"there is no voice {name!r}. {remedy}.")
    file = "/".join([*parts.group(2, 1, 3, 4), f"{name}.onnx{suffix}"])
    try:
        return Path(hf_hub_download(_REPOSITORY, file))
    except Exception as error:  # As above, for the hub's errors and its HTTP client's.
        raise WlmError(
            f"cannot fetch the voice {name}. {remedy}; and check the connection."
        ) from error
