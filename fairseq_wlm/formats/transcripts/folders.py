"""Transcripts in a folder: a labelled split, a Rasa project, or a file for each utterance."""

import re
from dataclasses import replace
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.labelled import read_labelled, seq_folder
from fairseq_wlm.formats.labelled.rasa.project import nlu_files
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.transcripts.file import TranscriptFile, Use
from fairseq_wlm.formats.transcripts.records import labelled_transcripts, read_record_file
from fairseq_wlm.formats.transcripts.subtitles import read_cues
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.words import composed

IDS = "id"  # In a labelled split, line for line.
AUDIO_FILE = re.compile(r"(?i)(.+)\.(?:wav|flac|mp3|m4a|oga|ogg|opus|sph|webm)")
_SUFFIXES = (".json", ".txt", ".srt", ".vtt")  # Whisper writes each result in all of them.


def read_folder(source: Source) -> TranscriptFile:
    folder = source.path
    if seq_folder.is_split(folder):
        return _read_split(source)
    if nlu_files(source):
        found = labelled_transcripts(read_labelled(source).rows)
        return TranscriptFile(folder, None, found, details="Rasa's examples")
    files: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir(), key=natural_order):
        if not file.name.startswith("."):
            files.setdefault(bare_id(file.stem), {})[file.suffix.lower()] = file
    found = []
    for id_, kinds in files.items():
        if not (suffix := next((each for each in _SUFFIXES if each in kinds), None)):
            raise WlmError(
                f"{folder} has {next(iter(kinds.values())).name}, but no {id_}.txt or {id_}.json. "
                "Name a labelled split, or a folder of one transcript for each utterance."
            )
        found.append(replace(_read_utterance(source.related(kinds[suffix]), suffix), id=id_))
    return TranscriptFile(folder, None, found, details="a file for each utterance")


def bare_id(id_: object, folders: int = 0) -> str:
    """An id as it is compared: an audio file's loses its suffix, and all but so many `folders`."""
    audio = AUDIO_FILE.fullmatch(str(id_))
    return composed("/".join(re.split(r"[/\\]", audio[1])[-1 - folders :]) if audio else str(id_))


def _read_utterance(source: Source, suffix: str) -> Transcript:
    texts = source.lines
    if suffix == ".json":
        found = read_record_file(source, Format.JSON, Use.TEXT, columns=()).transcripts
        if len(found) == 1:
            return found[0]
        texts = [each.best_hypothesis for each in found]
    elif suffix != ".txt":
        texts = [cue.text for cue in read_cues(source.path, texts)]
    return Transcript((" ".join(texts),))


def _read_split(source: Source) -> TranscriptFile:
    folder = source.path
    words, *labels = (seq_folder.find_file(folder, name) for name in seq_folder.FILES)
    if words and not any(labels):
        lines = enumerate(source.related(words).lines, 1)
        found = [Transcript((line,), line=number) for number, line in lines]
    else:
        found = labelled_transcripts(source.parsed(seq_folder.collect_split).rows)
    if not (folder / IDS).exists():
        return TranscriptFile(folder, None, found, details="a split")
    ids = [line.strip() for line in source.related(folder / IDS).lines if line.strip()]
    if len(ids) != len(found):
        raise WlmError(
            f"{folder / IDS} has {len(ids)} ids for {len(found)} utterances. Give each one."
        )
    keyed = [replace(each, id=id_) for each, id_ in zip(found, ids, strict=True)]
    return TranscriptFile(folder, None, keyed, details="a split with ids")


def natural_order(file: Path) -> list[tuple[int, str]]:
    return [(len(part) * part.isdigit(), part) for part in re.split(r"0*(\d+)", file.name)]
