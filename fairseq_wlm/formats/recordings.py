"""Audio files to listen to: one, a folder of them, or those that the rows of a file name."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.formats import requests
from fairseq_wlm.formats.columns import Column, has_any
from fairseq_wlm.formats.records import Record
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.transcripts.folders import AUDIO_FILE, natural_order
from fairseq_wlm.runtime.listening.audio import SUFFIXES

_FOLDERS = (".", "audio")  # Where the file for an id may be, from the file that has the id.


class Recording(NamedTuple):
    path: Path
    id: str


def recordings_at(path: Path) -> list[Recording]:
    """The audio file at `path`, or those in that folder. Any other input has none."""
    files = sorted(path.iterdir(), key=natural_order) if path.is_dir() else [path]
    found = (each for each in files if AUDIO_FILE.fullmatch(each.name))
    return [Recording(each, each.stem) for each in found if not each.name.startswith(".")]


def recordings_named(source: Source) -> list[Recording]:
    """The recording of each row, if the rows name recordings and have nothing that was heard."""
    records = requests.records_of(source)
    if not records or has_any(records[0].fields, (Column.HYPOTHESES,)):
        return []
    first = records[0]
    # Rows with a text are of recordings only if those are there.
    has_text = has_any(first.fields, (Column.TEXT, Column.MARKED))
    has_id = first.get(Column.ID) is not None and not (has_text and not _file_of(first))
    is_named = _path_in(first) or has_id
    return [_recording(each) for each in records] if is_named else []


def _path_in(record: Record) -> str | None:
    given = (record.fields.get(name) for name in Column.ID.value.split())
    return next(
        (each for each in given if isinstance(each, str) and AUDIO_FILE.fullmatch(each)), None
    )


def _names_for(record: Record) -> Sequence[str]:
    return (
        [path] if (path := _path_in(record)) else [f"{record.get(Column.ID)}{e}" for e in SUFFIXES]
    )


def _file_of(record: Record) -> Path | None:
    files = (record.path.parent / inner / name for inner in _FOLDERS for name in _names_for(record))
    return next(filter(Path.is_file, files), None)


def _recording(record: Record) -> Recording:
    if (id_ := record.get(Column.ID)) is None:
        raise record.error('no recording is named. Give its "path", or its "id".')
    if file := _file_of(record):
        return Recording(file, str(id_))
    raise record.error(
        f"there is no {_names_for(record)[0]!r:.200} beside this file, or in a folder `audio` "
        "there. Give the recording's \"path\", from this file's folder."
    )
