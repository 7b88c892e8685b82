"""What was said or heard in each utterance, in order or by id, recognised from content."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.json_lines import is_json_lines, parse_json, read_json, read_objects
from fairseq_wlm.formats.labelled import (
    LabelledFormat,
    read_file,
    read_utterances,
    recognise,
    seq_folder,
)
from fairseq_wlm.formats.labelled.collector import INTENT_KEYS, MARKED_KEYS, TAG_KEYS
from fairseq_wlm.formats.lines import read_all_lines, read_lines
from fairseq_wlm.formats.table import Layout, find_header, read_rows
from fairseq_wlm.formats.transcripts import whisper
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.utterance import Utterance, kinds_of_label
from fairseq_wlm.text.words import composed, split_words

logger = logging.getLogger(__name__)

IDS = "id"  # In a labelled split, line for line.

_ID_KEYS = (
    *("id", "utterance_id", "utt_id", "uttid", "utt", "key", "file", "filename", "file_name"),
    *("wav_filename", "audio_filepath", "audio", "wav", "path", "name"),
)
# One file may hold both sides, so each has names of its own, which come first.
_TEXT = ("text", "transcript", "transcription", "sentence", "utterance", "words")
SAID = ("reference", "ref", "said", "gold", *_TEXT)
HEARD = ("hypothesis", "hyp", "heard", "pred_text", "prediction", "asr", "asr_text", *_TEXT)

_LABEL_KEY = re.compile(
    '"({})"'.format("|".join([*TAG_KEYS, *INTENT_KEYS, *MARKED_KEYS, "entities"]))
)
_LONGEST_ID = 500  # The patterns below would be slow on a long one.
_AUDIO_FILE = re.compile(
    r"(?:.*[/\\])?([^/\\]+)\.(?:wav|flac|mp3|m4a|ogg|opus|sph|webm)", re.IGNORECASE
)
_TRN = re.compile(r"(.*)\(([^\s()]+)(?: -?\d+)?\)\s*")  # Sphinx adds a score.
_ID_THEN_CELL = re.compile(r'"?[\w./-]*[\d_][\w./-]*"?([,;|])(?!\d{3}\b)')
# Not "7", "7pm" or "21st", with which a sentence may begin; but see _first_words_are_ids.
_LIKE_AN_ID = re.compile(r"(?!\W*\d[\d:.,]*[a-z%]{0,2}\W*$).*[\d_]")

Row = tuple[int, str | None, str]  # Line number, id, text.


class TranscriptFormat(str, Enum):
    PLAIN = "plain"
    KALDI = "kaldi"
    TRN = "trn"
    CSV = "csv"
    JSON = "json"
    LABELLED = "labelled"


@dataclass(frozen=True)
class Transcripts:
    path: Path
    description: str  # How it was read.
    utterances: Sequence[Utterance]
    ids: Sequence[str] | None = None
    segments: Sequence[Utterance] = ()  # Of a file that is one long recording.


def read_transcripts(
    path: Path,
    text_keys: Sequence[str],
    form: TranscriptFormat | None = None,
    known_ids: Collection[str] = (),
) -> Transcripts:
    """Lines that begin with `known_ids`, the other side's, are Kaldi's however the ids look."""
    if path.is_dir():
        return _read_split(path) if seq_folder.is_split(path) else _read_folder(path, text_keys)
    lines = read_all_lines(path)
    if form is TranscriptFormat.LABELLED:
        return _read_labelled(path, lines)
    if form is None and text_keys == SAID and (labelled := _read_if_labelled(path, lines)):
        return labelled
    match form or _recognise(path, lines, known_ids):
        case TranscriptFormat.JSON:
            return _read_json(path, lines, text_keys)
        case TranscriptFormat.CSV:
            return _read_table(path, lines, text_keys)
        case TranscriptFormat.TRN:
            return _collect(path, "trn", _trn_rows(path, lines))
        case TranscriptFormat.KALDI:
            return _collect(path, "an id and its words on each line", _kaldi_rows(path, lines))
    return Transcripts(path, "plain lines", list(map(_utterance, lines)))


def _read_labelled(path: Path, lines: Sequence[str]) -> Transcripts:
    rows = read_file(path, lines)[1].rows
    ids = _collect(path, "", ((row.line, row.id, "") for row in rows)).ids
    return Transcripts(path, "labelled utterances", [row.utterance for row in rows], ids)


def _read_if_labelled(path: Path, lines: Sequence[str]) -> Transcripts | None:
    """A table or JSON may be a transcript too, which then settles its ids and its words."""
    form = recognise(lines)
    if form in (LabelledFormat.GLUE, LabelledFormat.CLUE):
        return None
    if form not in (LabelledFormat.CSV, LabelledFormat.TSV, LabelledFormat.JSONL):
        return _read_labelled(path, lines) if form else None
    if form is LabelledFormat.JSONL and not any(map(_LABEL_KEY.search, lines)):
        return None
    try:
        words = (_read_json if form is LabelledFormat.JSONL else _read_table)(path, lines, SAID)
    except WlmError:
        return _read_labelled(path, lines)
    try:
        utterances = [row.utterance for row in read_file(path, lines)[1].rows]
    except WlmError as error:
        logger.warning("%s Only its words are read, without labels.", error)
        return words
    if len(utterances) != len(words.utterances) or not kinds_of_label(utterances):
        return words
    # The labels may be on other words than the reference's, as SLURP's are.
    carried = [
        each.reworded(said.words, align_words(each.words, said.words).origins)
        for each, said in zip(utterances, words.utterances, strict=True)
    ]
    return replace(words, description=f"{words.description}, with labels", utterances=carried)


def _recognise(path: Path, lines: Sequence[str], known_ids: Collection[str]) -> TranscriptFormat:
    """By most of the lines, so that a faulty one gets an error and does not change the format."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and re.match(r'\{\s*("|$)|\[\s*([{"]|$)', filled[0]):
        return TranscriptFormat.JSON
    if ".csv" in path.suffixes or _layout(lines, (*SAID, *HEARD), ["id", "text"]):
        return TranscriptFormat.CSV
    if find_header(lines, {"said": SAID[:2], "heard": HEARD[:2]}, ["said", "heard"]):
        return TranscriptFormat.CSV
    if 2 * sum(bool(_TRN.fullmatch(line)) for line in filled) > len(filled):
        return TranscriptFormat.TRN
    if _first_words_are_ids([line.split()[0] for line in filled], known_ids):
        return TranscriptFormat.KALDI
    return TranscriptFormat.PLAIN


def _first_words_are_ids(words: Sequence[str], known_ids: Collection[str]) -> bool:
    if all(map(str.isdigit, words)) and 2 * len(set(words)) > len(words) > 1:
        return True
    ids = [word for word in words if word in known_ids or _LIKE_AN_ID.match(word[:_LONGEST_ID])]
    return 2 * len(ids) > len(words)


def _layout(lines: Sequence[str], text_keys: Sequence[str], required: list[str]) -> Layout | None:
    if header := find_header(lines, {"id": _ID_KEYS, "text": text_keys}, required):
        return header
    filled = [line for line in lines if line.strip()]
    starts = [match for line in filled if (match := _ID_THEN_CELL.match(line, 0, _LONGEST_ID))]
    if len(starts) == len(filled) > 0:
        return Layout(0, starts[0][1], {"id": 0, "text": 1}, width=2)
    return None


def _kaldi_rows(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip().count("\t") > 1:
            raise LineError(path, number, "several columns. Add a header that names id and text.")
        if words := line.split():
            yield number, words[0], " ".join(words[1:])


def _trn_rows(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if match := _TRN.fullmatch(line):
            yield number, match[2], match[1]
        elif line.strip() and not line.startswith(";;"):
            raise LineError(path, number, "no id. In a trn file, end each line with (id).")


def _read_table(path: Path, lines: Sequence[str], text_keys: Sequence[str]) -> Transcripts:
    layout = _layout(lines, text_keys, ["id", "text"]) or _layout(lines, text_keys, ["text"])
    if layout is None:
        problem = f"no header that we know. Name the columns id and text (or {text_keys[0]})."
        raise LineError(path, 1, problem)
    rows = ((number, row.get("id"), row["text"]) for number, row in read_rows(path, lines, layout))
    return _collect(path, f"a table, from column {layout.columns['text'] + 1}", rows)


def _read_json(path: Path, lines: Sequence[str], text_keys: Sequence[str]) -> Transcripts:
    if is_json_lines(lines):
        records = list(read_objects(path, enumerate(lines, 1)))
    else:
        value = parse_json(path, "\n".join(lines))
        if isinstance(value, dict) and whisper.text_of(value, text_keys) is None:
            by_id = ((1, id_, _json_row(path, value[id_], text_keys)[2]) for id_ in value)
            return _collect(path, "JSON, by id", by_id)
        records = [(1, each) for each in (value if isinstance(value, list) else [value])]
    objects = [record for _, record in records if isinstance(record, dict)]
    # One key for all, so that a record without its hypothesis cannot pass its reference off as one.
    keys = [key for key in text_keys if any(key in record for record in objects)][:1]
    rows = (_json_row(path, record, keys, number) for number, record in records)
    found = _collect(path, f"JSON, from {keys[0]!r}" if keys else "JSON", rows)
    segments = whisper.segments_of(records[0][1]) if len(records) == 1 else []
    return replace(found, segments=list(map(_utterance, segments)))


def _json_row(path: Path, record: Any, text_keys: Sequence[str], line: int = 1) -> Row:
    text = "" if record is None else whisper.text_of(record, text_keys)
    if text is None:
        key = text_keys[0] if len(text_keys) == 1 else "text"
        raise LineError(path, line, f'no text in {str(record)[:60]}. Give it under "{key}".')
    keys = [key for key in _ID_KEYS if key in record] if isinstance(record, dict) else []
    return line, str(record[keys[0]]) if keys else None, text


def _read_split(folder: Path) -> Transcripts:
    words, *labels = (seq_folder.find_file(folder, name) for name in seq_folder.FILES)
    if words and not any(labels):
        utterances = [_utterance(line) for _, line in read_lines(words)]
    else:
        utterances = read_utterances(folder)
    if not (folder / IDS).exists():
        return Transcripts(folder, "a split", utterances)
    rows = [(number, line.strip(), "") for number, line in read_lines(folder / IDS) if line.strip()]
    if len(rows) != len(utterances):
        raise WlmError(
            f"{folder / IDS} has {len(rows)} ids for {len(utterances)} utterances. Give each one."
        )
    return Transcripts(folder, "a split with ids", utterances, _collect(folder / IDS, "", rows).ids)


def _read_folder(folder: Path, text_keys: Sequence[str]) -> Transcripts:
    """Whisper writes each result in several formats, and the audio may lie beside them."""
    files: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir(), key=_natural_order):
        if not file.name.startswith("."):
            files.setdefault(_bare_id(file.stem), {})[file.suffix.lower()] = file
    utterances = []
    for id_, kinds in files.items():
        if ".json" in kinds:
            text = _json_row(kinds[".json"], read_json(kinds[".json"]), text_keys)[2]
        elif ".txt" in kinds:
            text = " ".join(line for _, line in read_lines(kinds[".txt"]))
        else:
            raise WlmError(
                f"{folder} has {next(iter(kinds.values())).name}, but no {id_}.txt or {id_}.json. "
                "Name a labelled split, or a folder of one transcript for each utterance."
            )
        utterances.append(_utterance(text))
    return Transcripts(folder, "a file for each utterance", utterances, list(files))


def _collect(path: Path, description: str, rows: Iterable[Row]) -> Transcripts:
    listed = list(rows)
    utterances = [_utterance(text) for _, _, text in listed]
    if all(id_ is None for _, id_, _ in listed):
        return Transcripts(path, description, utterances)
    lines: dict[str, int] = {}
    for number, id_, _ in listed:
        if not id_:
            raise LineError(path, number, "an utterance has no id. Give each one.")
        if _bare_id(id_) in lines:
            raise LineError(
                path,
                number,
                f"the id {id_!r} is also on line {lines[_bare_id(id_)]}. Give each utterance its "
                "own; or if that is a word, name the format: plain.",
            )
        lines[_bare_id(id_)] = number
    return Transcripts(path, description, utterances, list(lines))


def _utterance(text: str) -> Utterance:
    return Utterance(split_words(text))


def _bare_id(id_: str) -> str:
    audio = _AUDIO_FILE.fullmatch(id_)
    return composed(audio[1] if audio else id_)


def _natural_order(file: Path) -> list[tuple[int, str]]:
    return [(len(part) * part.isdigit(), part) for part in re.split(r"0*(\d+)", file.name)]
