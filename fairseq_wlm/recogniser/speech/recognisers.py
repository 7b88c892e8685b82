"""Audio to an n-best list, by the user's own command."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.recogniser.speech.audio import write_wav
from fairseq_wlm.runtime.arguments import is_one_utterance, require_transcript
from fairseq_wlm.runtime.listening.audio import Audio
from fairseq_wlm.text.transcript import Transcript

Recogniser = Callable[[Audio], Transcript]

WAV = "{}"  # In a command, where the file's path goes.
_TIMEOUT = 300  # Seconds for a command to answer.
_MOST_SILENCES = 8
_SHOWN = 600  # Characters from the end of a command's output.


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
