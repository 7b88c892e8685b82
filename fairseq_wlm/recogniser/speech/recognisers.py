"""Audio to an n-best list: by Whisper on CTranslate2, or by the user's own command."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.recogniser.speech.audio import RATE, Audio, write_wav
from fairseq_wlm.runtime.arguments import is_one_utterance, require_transcript
from fairseq_wlm.text.transcript import Transcript

Recogniser = Callable[[Audio], Transcript]

WHISPER = "openai/whisper-tiny"
WAV = "{}"  # In a command, where the file's path goes.
_BEAM = 5
_TOKENS_A_SECOND = 16  # Far more than anyone says. It ends Whisper's loops early.
_TIMEOUT = 300  # Seconds for a command to answer.
_MOST_SILENCES = 8
_SHOWN = 600  # Characters from the end of a command's output.


class Whisper:
    """A Whisper model in int8, which `threads` callers may use at once.

    A hypothesis's score is the mean log-probability of its tokens.
    """

    def __init__(self, name: str, language: str, threads: int) -> None:
        import ctranslate2
        from safetensors import SafetensorError
        from transformers import WhisperProcessor

        from fairseq_wlm.hub import read_config

        if read_config(name).get("model_type") != "whisper":
            raise WlmError(f"{name} is not a Whisper. Run it with --recogniser-command.")
        try:
            processor = WhisperProcessor.from_pretrained(name)
            with tempfile.TemporaryDirectory() as scratch:
                converter = ctranslate2.converters.TransformersConverter(name)
                converter.convert(scratch, quantization="int8", force=True)
                self._model = ctranslate2.models.Whisper(
                    scratch, compute_type="int8", inter_threads=threads, intra_threads=1
                )
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).partition(". ")[0][:200]
            raise WlmError(f"cannot load all of {name} ({cause}). Get it again.") from error
        self._features, self._tokenizer = processor.feature_extractor, processor.tokenizer
        task = [f"<|{language}|>", "<|transcribe|>"] if self._model.is_multilingual else []
        is_known = f"<|{language}|>" in self._tokenizer.get_vocab() if task else language == "en"
        if not is_known:
            raise WlmError(f"{name} does not know the language {language}. Name another.")
        self._prompt = ["<|startoftranscript|>", *task, "<|notimestamps|>"]

    def __call__(self, audio: Audio) -> Transcript:
        from ctranslate2 import StorageView

        features = self._features(audio, sampling_rate=RATE, return_tensors="np").input_features
        (result,) = self._model.generate(
            StorageView.from_array(features.copy()),
            [self._prompt],
            beam_size=_BEAM,
            num_hypotheses=_BEAM,
            # CTranslate2 generates at most half of this.
            max_length=min(2 * _TOKENS_A_SECOND * (2 + len(audio) // RATE), 448),
            return_scores=True,
        )
        texts = self._tokenizer.batch_decode(
            result.sequences_ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        scores = [round(score, 4) for score in result.scores]
        return Transcript(tuple(text.strip() for text in texts), scores=scores)


class Command:
    """A recogniser that is the user's own program, run on a WAV file.

    It prints a hypothesis on each line, the best first; or an n-best list in JSON.
    """

    def __init__(self, line: str) -> None:
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise WlmError(f"the command {line!r} has a stray quote. Correct it.") from error
        if not words or not shutil.which(words[0]):
            raise WlmError(f"the command {line!r} names no program that can be run. Check it.")
        self._words = words if any(WAV in word for word in words) else [*words, WAV]
        self._silences = 0

    def __call__(self, audio: Audio) -> Transcript:
        with tempfile.TemporaryDirectory() as scratch:
            write_wav(file := Path(scratch, "speech.wav"), audio)
            printed, output = self._run([word.replace(WAV, str(file)) for word in self._words])
        try:
            heard = _parse_nbest(printed.strip())
        except json.JSONDecodeError as error:
            raise self._failure(f"printed JSON that is not valid ({error})", printed) from error
        except WlmError as error:
            raise self._failure(f"gave no n-best list ({error})", printed) from error
        self._silences = 0 if any(map(str.strip, heard.hypotheses)) else self._silences + 1
        if self._silences >= _MOST_SILENCES:
            raise self._failure(f"heard nothing {_MOST_SILENCES} times in a row", output)
        return heard

    def _run(self, words: list[str]) -> tuple[str, str]:
        """The command's standard output, and all of its output for use in an error message."""
        try:
            done = subprocess.run(
                words, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT, check=False
            )
        except subprocess.TimeoutExpired as error:
            output = b"".join(filter(None, (error.stdout, error.stderr))).decode(errors="replace")
            raise self._failure(f"gave no answer in {_TIMEOUT} seconds", output) from error
        except OSError as error:
            raise self._failure(f"cannot be run ({error.strerror})", "") from error
        output = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode:
            raise self._failure(f"ended with status {done.returncode}", output)
        if not done.stdout:
            raise self._failure("printed no hypothesis, not even an empty line", output)
        try:
            return done.stdout.decode("utf-8-sig"), output
        except UnicodeDecodeError as error:
            raise self._failure("did not print UTF-8", output) from error

    def _failure(self, problem: str, output: str) -> WlmError:
        return WlmError(
            f"`{shlex.join(self._words)}` {problem}. Its output ends: {output[-_SHOWN:]!r}. "
            "Correct the command, and run this again."
        )


def _parse_nbest(printed: str) -> Transcript:
    # A line may begin with a bracket too, as `[noise]` does.
    is_json = re.match(r'\{|\[\s*["{\[\]]', printed)
    given = json.loads(printed) if is_json else [line.strip() for line in printed.split("\n")]
    if not is_one_utterance(given) and isinstance(given, dict):
        raise WlmError('it has no "hypotheses" or "text"')
    return require_transcript(given)
