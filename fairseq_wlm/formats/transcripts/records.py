"""Transcripts from the records of a table or of JSON: manifests, n-best lists, Whisper's output."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fairseq_wlm.formats.columns import Column
from fairseq_wlm.formats.records import Record
from fairseq_wlm.text.transcript import Transcript


class Sides(NamedTuple):
    """The columns to read, so that a record cannot pass its reference off as its hypothesis."""

    heard: str | None
    said: str | None

    @classmethod
    def of(cls, records: Sequence[Record], wants_pairs: bool = False) -> "Sides":
        fields = [field for record in records for field in record.fields.items()]
        texts = {name for name, value in fields if isinstance(value, str | None)}
        lists = {name for name, value in fields if isinstance(value, list)}
        text, source = Column.TEXT.among(texts), Column.SOURCE.among(texts)
        heard = Column.HYPOTHESES.among(lists) or Column.SOURCE.among(lists)
        heard = heard or Column.HYPOTHESES.among(texts) or text or source
        target = Column.TARGET.among(texts) if wants_pairs or heard != text else None
        return cls(
            heard, Column.REFERENCE.among(texts) or target or (text if text != heard else None)
        )


def transcript_of(record: Record, sides: Sides | None = None) -> Transcript:
    """`sides` are the file's. A record that names both of its own needs none."""
    if sides is None or sides.heard not in record.fields:
        own = Sides.of([with_text(record)])
        sides = own if sides is None or all(own) else sides
    fields, shown = record.fields, str(dict(reversed(record.fields.items())))[:60]
    if sides == (None, None):
        raise record.error(f'no "text" or "hypotheses" in {shown}. Name the field so.')
    if sides.heard and sides.heard not in fields:
        raise record.error(f'no text in {shown}. Give it under "{sides.heard}".')
    given = fields.get(sides.heard or "")
    listed = given if isinstance(given, list) else ["" if given is None else given]
    texts, scores = listed or [""], record.get(Column.SCORES)
    if any(isinstance(each, dict) for each in listed):
        alternatives = [Record.of(record.path, record.line, each) for each in listed]
        texts, scores = ([r.get(c) for r in alternatives] for c in (Column.TEXT, Column.SCORES))
    reference = fields.get(sides.said or "")
    if not all(isinstance(text, str) for text in texts) or not isinstance(reference, str | None):
        raise record.error(
            f'no hypotheses in {shown}. Give "hypotheses" as a list of strings, and any '
            '"reference" as a string.'
        )
    hypotheses = tuple(texts) if sides.heard else ()
    return Transcript(hypotheses, reference, record.get(Column.ID), scores, line=record.line)


def segments_of(record: Record) -> list[str] | None:
    """The parts of one recording, in the JSON of Whisper, whisper.cpp, WhisperX or transformers."""
    for name in ("segments", "transcription", "chunks"):
        parts = record.fields.get(name)
        if isinstance(parts, list) and all(isinstance(part, dict) for part in parts):
            return [str(part.get("text", "")) for part in parts]
    return None


def with_text(record: Record) -> Record:
    """A record that has its text only in segments or tokens gets it as `text`."""
    parts: Any = segments_of(record)
    parts = record.get(Column.TOKENS) if parts is None else parts
    if (
        isinstance(parts, list)
        and Sides.of([record]) == (None, None)
        and {*map(type, parts)} <= {str}
    ):
        record.fields["text"] = " ".join(parts)
    return record
