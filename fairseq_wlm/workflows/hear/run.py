"""Speak each sentence a few times, each in its own voice and noise, and recognise it."""

import hashlib
import logging
import tempfile
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fairseq_wlm.conversion.whisper import write_whisper
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.formats.transcript_record import as_record
from fairseq_wlm.progress import progress_bar
from fairseq_wlm.recogniser.speech.audio import read_noise
from fairseq_wlm.recogniser.speech.noise import in_noise
from fairseq_wlm.recogniser.speech.recognisers import Command, Recogniser
from fairseq_wlm.recogniser.speech.voices import ENGLISH_VOICES, Voice
from fairseq_wlm.runtime.cores import usable_cores
from fairseq_wlm.runtime.decoding.domain import language_of_examples
from fairseq_wlm.runtime.listening.audio import Audio
from fairseq_wlm.runtime.listening.listener import transcribe
from fairseq_wlm.runtime.listening.whisper import Whisper, whisper_code
from fairseq_wlm.text.numbers.language import language_code
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import DEFAULT_LANGUAGE, UNKNOWN_LANGUAGE
from fairseq_wlm.workflows.hear.journal import Journal
from fairseq_wlm.workflows.hear.script import write_script

logger = logging.getLogger(__name__)

WHISPER = "openai/whisper-tiny"
SPEEDS, PITCHES = (0.85, 1.3), (0.9, 1.1)


@dataclass(frozen=True)
class HearSettings:
    recogniser: str | None
    command: str | None
    voices: Sequence[str]
    snr_db: tuple[float, float]
    takes: int
    seed: int


@dataclass(frozen=True)
class SpeechPipeline:
    """The chain from text to an n-best list: synthesis, noise and recognition."""

    settings: HearSettings
    voices: Sequence[Voice]
    noises: Sequence[Audio]
    recognise: Recogniser

    def record(self, number: int, sentence: Utterance, take: int) -> dict[str, Any]:
        """The output record of one take of a sentence.

        Its randomness depends only on the seed, `number` and `take`, so threads and resuming do not
        change it.
        """
        rng = np.random.default_rng([self.settings.seed, number, take])
        voice = (number + take) % len(self.voices)
        ranges = SPEEDS, PITCHES, self.settings.snr_db
        speed, pitch, snr_db = (round(rng.uniform(*each), 2) for each in ranges)
        speech = self.voices[voice].speak(sentence.text, speed, pitch, int(rng.integers(1 << 30)))
        heard = self.recognise(in_noise(speech, snr_db, self.noises, rng))
        said = replace(heard, id=f"{number}-{take}", reference=sentence.text, labels=sentence)
        how = {"voice": Path(self.settings.voices[voice]).stem, "speed": speed, "snr_db": snr_db}
        return as_record(said) | {"synthetic": how}


def hear(
    data: Path,
    out: Path,
    settings: HearSettings,
    noise_files: Sequence[Path],
    limit: int,
    values: Path | None = None,
    language: str | None = None,
    form: LabelledFormat | None = None,
    overwrite: bool = False,
) -> None:
    parts = read_dataset(data, form)
    language = language_code(language or language_of_examples(parts[0].utterances))
    if not settings.voices and not language.startswith(DEFAULT_LANGUAGE):
        raise WlmError(f"{data} is not in English, and the default voices are. Name a --voice.")
    settings = replace(settings, voices=settings.voices or ENGLISH_VOICES)
    script = write_script(parts, values, language, limit, settings.seed)
    noises = list(map(read_noise, noise_files))
    inputs = [*(part.path for part in parts), *noise_files, *filter(None, [values])]
    with staged_file(out, overwrite, inputs) as file:
        heard_of = [repr(script).encode(), *(each.tobytes() for each in noises)]
        identity = asdict(settings) | {"data": hashlib.sha256(b"".join(heard_of)).hexdigest()}
        journal = Journal(out, identity, overwrite)
        takes = [
            (n, each, t) for n, each in enumerate(script, 1) for t in range(1, settings.takes + 1)
        ]
        if done := len(journal.rows):
            logger.info("Going on from %s, which has %d recordings.", journal.path, done)
        with (
            closing(_recordings(_set_up(settings, noises, language), takes[done:])) as recordings,
            progress_bar("Hearing", len(takes), done) as advance,
        ):
            for record in recordings:
                journal.add(record)
                advance(1)
        if journal.is_silent:
            raise WlmError("the recogniser heard nothing in any recording. Check it, and --snr.")
        file.write_bytes(b"".join(row + b"\n" for row in journal.rows))
    journal.path.unlink()


def _set_up(settings: HearSettings, noises: Sequence[Audio], language: str) -> SpeechPipeline:
    command = settings.command is not None and Command(settings.command)
    voices = list(map(Voice, settings.voices))
    if len(languages := sorted({voice.language for voice in voices})) > 1:
        raise WlmError(f"the voices speak {' and '.join(languages)}. Name those of one language.")
    if language != UNKNOWN_LANGUAGE and whisper_code(language) != languages[0]:
        raise WlmError(
            f"the text is in {language}, and the voices speak {languages[0]}. "
            "Name another --voice or --language."
        )
    recognise = command or _whisper(settings.recogniser or WHISPER, languages[0])
    return SpeechPipeline(settings, voices, noises, recognise)


def _whisper(name: str, language: str) -> Recogniser:
    with tempfile.TemporaryDirectory() as scratch:
        write_whisper(Path(scratch), name, language)
        return partial(transcribe, Whisper(Path(scratch)))


def _recordings(
    pipeline: SpeechPipeline, takes: Sequence[tuple[int, Utterance, int]]
) -> Generator[dict[str, Any], None, None]:
    pool = ThreadPoolExecutor(usable_cores())
    try:
        yield from pool.map(lambda take: pipeline.record(*take), takes)
    finally:
        pool.shutdown(cancel_futures=True)
