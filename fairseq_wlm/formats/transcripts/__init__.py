"""Text and recogniser output: the one reader, which gives a `Transcript` for each utterance."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.columns import KNOWN_NAMES, LABELS, has_any
from fairseq_wlm.formats.detection import Format, detect, is_like_id
from fairseq_wlm.formats.json_lines import parse_json, read_json, read_objects
from fairseq_wlm.formats.labelled import LABELLED_FORMATS, read_file, seq_folder
from fairseq_wlm.formats.labelled.collector import Row
from fairseq_wlm.formats.lines import (
    LONGEST_JSON_LINE,
    read_all_lines,
    read_checked_blocks,
    read_lines,
)
from fairseq_wlm.formats.records import Record, names_in, read_records
from fairseq_wlm.formats.signatures import SIGHAN_INPUT, TRN
from fairseq_wlm.formats.transcripts import sighan
from fairseq_wlm.formats.transcripts.records import Sides, segments_of, transcript_of, with_text
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.words import composed

logger = logging.getLogger(__name__)

IDS = "id"  # In a labelled split, line for line.
_OF_RECORDS = (Format.CSV, Format.TSV, Format.JSON)


class TranscriptFormat(str, Enum):
    PLAIN = "plain"
    KALDI = "kaldi"
    TRN = "trn"
    CSV = "csv"
    JSON = "json"
    LABELLED = "labelled"


class TranscriptFile(NamedTuple):
    path: Path
    description: str  # How it was read.
    transcripts: Sequence[Transcript]
    segments: Sequence[str] = ()  # Of a file that is one long recording.


def read_transcripts(path: Path, form: TranscriptFormat | None = None) -> TranscriptFile:
    """A file in any format, a labelled split, or a folder with a file for each utterance."""
    if path.is_dir():
        return _read_split(path) if seq_folder.is_split(path) else _read_folder(path)
    lines = read_all_lines(path)
    if form is TranscriptFormat.LABELLED:
        return TranscriptFile(
            path, "labelled utterances", _labelled(read_file(path, lines)[1].rows)
        )
    return parse_transcripts(path, lines, Format[form.name] if form else detect(path, lines))


def stream_transcripts(path: Path, plain: bool = False) -> Iterator[Sequence[Transcript]]:
    """Plain lines and JSON Lines as they arrive. Other formats are read whole."""
    blocks = read_checked_blocks(path, LONGEST_JSON_LINE)
    head = next(blocks, [])
    form = Format.PLAIN if plain else detect(path, head)
    opening = next((line.strip() for line in head if line.strip()), "")
    if form is not Format.PLAIN and not (form is Format.JSON and opening[0] + opening[-1] == "{}"):
        lines = [*head, *itertools.chain.from_iterable(blocks)]
        yield parse_transcripts(path, lines, detect(path, lines)).transcripts
        return
    done = 0
    for block in itertools.chain([head], blocks):
        numbered, done = enumerate(block, done + 1), done + len(block)
        if form is Format.PLAIN:
            yield [Transcript((line,), line=number) for number, line in numbered]
        else:
            yield [transcript_of(Record.of(path, *each)) for each in read_objects(path, numbered)]


def parse_transcripts(
    path: Path, lines: Sequence[str], form: Format, wants_pairs: bool = False
) -> TranscriptFile:
    if form in _OF_RECORDS:
        return _from_records(path, lines, form, wants_pairs)
    if form in LABELLED_FORMATS:
        found = _labelled(read_file(path, lines, LABELLED_FORMATS[form])[1].rows)
    elif form is Format.SIGHAN_ESSAYS:
        found = [Transcript((noisy,), right) for noisy, right in sighan.read_essays(path, lines)]
    elif form is Format.PLAIN:
        found = [Transcript((line,), line=number) for number, line in enumerate(lines, 1)]
    elif form in (Format.MEDIAWIKI, Format.WIKIEXTRACTOR):
        raise WlmError(f"{path} is {form.value}, which has no utterances. Use `wlm prepare-text`.")
    else:
        found = list(_keyed_lines(path, lines, form))
    return TranscriptFile(path, form.value, found)


def _keyed_lines(path: Path, lines: Sequence[str], form: Format) -> Iterator[Transcript]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or (form is Format.TRN and line.startswith(";;")):
            continue
        if form is Format.KALDI:
            if line.count("\t") > 1:
                raise LineError(
                    path, number, "several columns. Add a header that names id and text."
                )
            id_, text, *_ = *line.split(maxsplit=1), ""
        elif match := (TRN if form is Format.TRN else SIGHAN_INPUT).fullmatch(line):
            id_, text = match.group(2, 1) if form is Format.TRN else match.groups()
        else:
            raise LineError(path, number, f"no id, unlike other lines of {form.value}. Add one.")
        yield Transcript((text.strip(),), id=id_, line=number)


def _from_records(
    path: Path, lines: Sequence[str], form: Format, wants_pairs: bool
) -> TranscriptFile:
    records = list(map(with_text, read_records(path, lines, form)))
    names, segments = names_in(records), segments_of(records[0]) if len(records) == 1 else None
    if form is Format.JSON and len(records) == 1 and not KNOWN_NAMES & names:
        by_id = parse_json(path, "\n".join(lines))
        if isinstance(by_id, dict) and (len(by_id) > 1 or any(map(is_like_id, by_id))):
            found = [
                replace(transcript_of(Record.of(path, 1, by_id[id_])), id=id_) for id_ in by_id
            ]
            return TranscriptFile(path, "JSON, by id", found)
    sides, rows = Sides.of(records, wants_pairs), []
    if has_any(names, LABELS):
        try:
            rows = read_file(path, lines, LABELLED_FORMATS[form])[1].rows
        except WlmError as error:
            if not any(sides):
                raise
            logger.warning("%s Only its words are read, without labels.", error)
    if rows and (len(rows) != len(records) or not any(sides)):
        return TranscriptFile(path, "labelled utterances", _labelled(rows))
    found = [transcript_of(record, sides) for record in records]
    # The labels may be on other words than the reference's, as SLURP's are.
    for place, labels in enumerate(row.utterance for row in rows):
        words = found[place].said.words
        carried = labels.reworded(words, align_words(labels.words, words).origins)
        found[place] = replace(found[place], labels=carried)
    columns = " and ".join(map(repr, filter(None, sides)))
    description = f"{form.value}, from {columns}{', with labels' if rows else ''}"
    return TranscriptFile(path, description, found, segments or ())


def _labelled(rows: Sequence[Row]) -> list[Transcript]:
    """A pair's sentences get a tab between them, as `wlm predict` takes them."""
    found = []
    for row in rows:
        sentences = (
            each for each in (row.utterance.words, row.utterance.second) if each is not None
        )
        text = "\t".join(map(" ".join, sentences))
        found.append(Transcript((text,), id=row.id, labels=row.utterance, line=row.line))
    return found


def _read_split(folder: Path) -> TranscriptFile:
    words, *labels = (seq_folder.find_file(folder, name) for name in seq_folder.FILES)
    if words and not any(labels):
        found = read_transcripts(words, TranscriptFormat.PLAIN).transcripts
    else:
        found = _labelled(seq_folder.collect_split(folder).rows)
    if not (folder / IDS).exists():
        return TranscriptFile(folder, "a split", found)
    ids = [line.strip() for _, line in read_lines(folder / IDS) if line.strip()]
    if len(ids) != len(found):
        raise WlmError(
            f"{folder / IDS} has {len(ids)} ids for {len(found)} utterances. Give each one."
        )
    keyed = [replace(each, id=id_) for each, id_ in zip(found, ids, strict=True)]
    return TranscriptFile(folder, "a split with ids", keyed)


def _read_folder(folder: Path) -> TranscriptFile:
    """Whisper writes each result in several formats, and the audio may lie beside them."""
    files: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir(), key=_natural_order):
        if not file.name.startswith("."):
            files.setdefault(bare_id(file.stem), {})[file.suffix.lower()] = file
    found = []
    for id_, kinds in files.items():
        if ".json" in kinds:
            each = transcript_of(Record.of(kinds[".json"], 1, read_json(kinds[".json"])))
        elif ".txt" in kinds:
            each = Transcript((" ".join(read_all_lines(kinds[".txt"])),))
        else:
            raise WlmError(
                f"{folder} has {next(iter(kinds.values())).name}, but no {id_}.txt or {id_}.json. "
                "Name a labelled split, or a folder of one transcript for each utterance."
            )
        found.append(replace(each, id=id_))
    return TranscriptFile(folder, "a file for each utterance", found)


def bare_id(id_: object) -> str:
    """An audio file's path stands for its name, without the suffix."""
    audio = re.fullmatch(
        r"(?i)(?:.*[/\\])?([^/\\]+)\.(?:wav|flac|mp3|m4a|ogg|opus|sph|webm)", str(id_)
    )
    return composed(audio[1] if audio else str(id_))


def _natural_order(file: Path) -> list[tuple[int, str]]:
    return [(len(part) * part.isdigit(), part) for part in re.split(r"0*(\d+)", file.name)]
