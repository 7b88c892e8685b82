"""What was said or heard in each utterance, in order or by id, recognised from content."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats import seq_folder, whisper
from fairseq_wlm.formats.json_lines import parse_json, read_json, read_objects
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.lines import read_lines
from fairseq_wlm.formats.table import Layout, find_header, read_rows
from fairseq_wlm.text.utterance import Utterance

IDS = "id"  # In a labelled split, line for line.

_ID_KEYS = (
    *("id", "utterance_id", "utt_id", "uttid", "utt", "key", "file", "filename", "file_name"),
    *("wav_filename", "audio_filepath", "audio", "wav", "path", "name"),
)
_HEADINGS = {"id": _ID_KEYS, "text": (*whisper.TEXT_KEYS, "words")}
_AUDIO_FILE = re.compile(r"(?:.*[/\\])?(.+)\.(?:wav|flac|mp3|m4a|ogg|opus|sph|webm)", re.IGNORECASE)
_TRN = re.compile(r"(.*)\(([^\s()]+)\)\s*")
_ID_THEN_CELL = re.compile(r'"?[\w./-]*[\d_][\w./-]*"?([,;])(?!\d{3}\b)')
# Not "7", "7pm" or "21st", with which a sentence may begin; but see _first_words_are_ids.
_LIKE_AN_ID = re.compile(r"(?!\W*\d[\d:.,]*[a-z%]{0,2}\W*$).*[\d_]")

Row = tuple[int, str | None, str]  # Line number, id, text.


class TranscriptFormat(str, Enum):
    PLAIN = "plain"
    KALDI = "kaldi"
    TRN = "trn"
    CSV = "csv"
    JSON = "json"


@dataclass(frozen=True)
class Transcripts:
    path: Path
    utterances: Sequence[Utterance]
    ids: Sequence[str] | None = None
    # Of a file that is one long recording.
    segments: Sequence[Utterance] = ()


def read_transcripts(
    path: Path, form: TranscriptFormat | None = None, known_ids: Collection[str] = ()
) -> Transcripts:
    """Lines that begin with `known_ids`, the other side's, are Kaldi's however the ids look."""
    if path.is_dir():
        return _read_split(path) if seq_folder.is_split(path) else _read_folder(path)
    lines = [line for _, line in read_lines(path)]
    form = form or _recognise(lines, known_ids)
    if form is TranscriptFormat.JSON:
        return _read_json(path, lines)
    readers = {"plain": _plain_rows, "kaldi": _kaldi_rows, "trn": _trn_rows, "csv": _table_rows}
    return _collect(path, readers[form.value](path, lines))


def _recognise(lines: Sequence[str], known_ids: Collection[str]) -> TranscriptFormat:
    """By most of the lines, so that a faulty one gets an error and does not change the format."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and re.match(r'\{\s*("|$)|\[\s*([{"]|$)', filled[0]):
        return TranscriptFormat.JSON
    if _layout(lines):
        return TranscriptFormat.CSV
    if 2 * sum(bool(_TRN.fullmatch(line)) for line in filled) > len(filled):
        return TranscriptFormat.TRN
    if _first_words_are_ids([line.split()[0] for line in filled], known_ids):
        return TranscriptFormat.KALDI
    return TranscriptFormat.PLAIN


def _first_words_are_ids(words: Sequence[str], known_ids: Collection[str]) -> bool:
    if len(words) > 2 and all(map(str.isdigit, words)) and len(set(words)) == len(words):
        return True
    ids = [word for word in words if word in known_ids or _LIKE_AN_ID.match(word)]
    return 2 * len(ids) > len(words)


def _layout(lines: Sequence[str]) -> Layout | None:
    if header := find_header(lines, _HEADINGS, ["id", "text"]):
        return header
    filled = [line for line in lines if line.strip()]
    starts = [match for line in filled if (match := _ID_THEN_CELL.match(line))]
    if len(starts) == len(filled) > 1:
        return Layout(0, starts[0][1], {"id": 0, "text": 1}, width=2)
    return None


def _plain_rows(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    return ((number, None, line) for number, line in enumerate(lines, 1))


def _kaldi_rows(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if words := line.split():
            yield number, words[0], " ".join(words[1:])


def _trn_rows(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if match := _TRN.fullmatch(line):
            yield number, match[2], match[1]
        elif line.strip() and not line.startswith(";;"):
            raise LineError(path, number, "no id. In a trn file, end each line with (id).")


def _table_rows(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    layout = _layout(lines) or find_header(lines, _HEADINGS, ["text"])
    if layout is None:
        raise LineError(path, 1, "no header. Name the columns id and text.")
    return ((number, row.get("id"), row["text"]) for number, row in read_rows(path, lines, layout))


def _read_json(path: Path, lines: Sequence[str]) -> Transcripts:
    filled = [line for line in lines if line.strip()]
    if len(filled) > 1 and all(line.lstrip().startswith("{") for line in filled[:2]):
        records = read_objects(path, enumerate(lines, 1))
        return _collect(path, (_json_row(path, record, number) for number, record in records))
    value = parse_json(path, "\n".join(lines))
    if whisper.text_of(value) is not None:
        whole = _collect(path, [_json_row(path, value)])
        parts = [_utterance(text) for text in whisper.segments_of(value)]
        return Transcripts(path, whole.utterances, whole.ids, parts)
    if isinstance(value, dict):
        return _collect(path, ((1, key, _json_row(path, each)[2]) for key, each in value.items()))
    records_of_list = value if isinstance(value, list) else [value]
    return _collect(path, (_json_row(path, each) for each in records_of_list))


def _json_row(path: Path, record: Any, line: int = 1) -> Row:
    text = whisper.text_of(record)
    if text is None:
        raise LineError(path, line, f'no text in {str(record)[:60]}. Give it under "text".')
    keys = [key for key in _ID_KEYS if key in record] if isinstance(record, dict) else []
    return line, str(record[keys[0]]) if keys else None, text


def _read_split(folder: Path) -> Transcripts:
    if any((folder / name).exists() for name in (seq_folder.TAGS, seq_folder.INTENTS)):
        utterances = read_utterances(folder)
    else:
        utterances = [_utterance(line) for _, line in read_lines(folder / seq_folder.WORDS)]
    if not (folder / IDS).exists():
        return Transcripts(folder, utterances)
    rows = [(number, line.strip(), "") for number, line in read_lines(folder / IDS) if line.strip()]
    if len(rows) != len(utterances):
        raise WlmError(
            f"{folder / IDS} has {len(rows)} ids for {len(utterances)} utterances. Give each one."
        )
    return Transcripts(folder, utterances, _collect(folder / IDS, rows).ids)


def _read_folder(folder: Path) -> Transcripts:
    """Whisper writes each result in several formats, and the audio may lie beside them."""
    files: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir(), key=_natural_order):
        if not file.name.startswith("."):
            files.setdefault(_bare_id(file.stem), {})[file.suffix.lower()] = file
    utterances = []
    for id_, kinds in files.items():
        if ".json" in kinds:
            text = _json_row(kinds[".json"], read_json(kinds[".json"]))[2]
        elif ".txt" in kinds:
            text = " ".join(line for _, line in read_lines(kinds[".txt"]))
        else:
            raise WlmError(
                f"{folder} has {next(iter(kinds.values())).name}, but no {id_}.txt or {id_}.json. "
                "Name a labelled split, or a folder of one transcript for each utterance."
            )
        utterances.append(_utterance(text))
    return Transcripts(folder, utterances, list(files))


def _collect(path: Path, rows: Iterable[Row]) -> Transcripts:
    listed = list(rows)
    utterances = [_utterance(text) for _, _, text in listed]
    if all(id_ is None for _, id_, _ in listed):
        return Transcripts(path, utterances)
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
    return Transcripts(path, utterances, list(lines))


def _utterance(text: str) -> Utterance:
    return Utterance(tuple(text.split()))


def _bare_id(id_: str) -> str:
    audio = _AUDIO_FILE.fullmatch(id_)
    return unicodedata.normalize("NFC", audio[1] if audio else id_)


def _natural_order(file: Path) -> list[tuple[int, str]]:
    return [(len(part) * part.isdigit(), part) for part in re.split(r"0*(\d+)", file.name)]
