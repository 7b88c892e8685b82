"""Transcripts from the records of a table or of JSON: manifests, n-best lists and the like."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import KNOWN_NAMES, LABELS, Column, has_any
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.ids import is_like_id
from fairseq_wlm.formats.json_lines import parse_json
from fairseq_wlm.formats.labelled import as_labelled, read_file
from fairseq_wlm.formats.labelled.collector import Row
from fairseq_wlm.formats.records import Record, names_in, read_records
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.transcripts.file import Segment, TranscriptFile, Use
from fairseq_wlm.formats.transcripts.recognisers import is_interim, recording_of
from fairseq_wlm.formats.transcripts.sides import Sides
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.iob import OUTSIDE
from fairseq_wlm.text.transcript import MOST_HYPOTHESES, Transcript
from fairseq_wlm.text.utterance import Utterance, second_of

logger = logging.getLogger(__name__)


def read_record_file(
    source: Source, form: Format, use: Use, columns: Sequence[str]
) -> TranscriptFile:
    path, lines = source.path, source.lines
    given = read_records(path, lines, form, columns)
    is_one_object = form is Format.JSON and len(given) == 1 and not columns
    if is_one_object and (by_id := _by_id(given[0], lines)):
        return TranscriptFile(path, form, by_id, details="by id")
    recordings = [recording_of(each) for each in given if not is_interim(each)]
    records = [_with_text(each.record) for each in recordings]
    sides = Sides.of(records, use is Use.BOTH_SIDES, columns)
    rows: Sequence[Row] = ()
    if has_any(names_in(records), LABELS) and (use is Use.ONE_SIDE or not columns):
        try:
            rows = read_file(source, as_labelled(form)).rows
        except WlmError as error:
            if not any(sides):
                raise
            if use is Use.ONE_SIDE:
                logger.warning("%s Only its words are read, without labels.", error)
    if rows and (len(rows) != len(records) or not any(sides)):
        return TranscriptFile(path, None, labelled_transcripts(rows), details="labelled utterances")
    found = [transcript_of(record, sides) for record in records]
    for place, row in enumerate(rows):
        found[place] = _with_labels(found[place], row, use)
    segments = recordings[0].segments if len(recordings) == 1 else ()
    if form is Format.JSON and len(found) > 1 and (len(given) > len(found) or "{" in lines[:50]):
        segments = [
            Segment(each.best_hypothesis) for each in found
        ]  # One recording, as Vosk prints it.
    details = f"from {' and '.join(map(repr, filter(None, sides)))}{', with labels' * bool(rows)}"
    return TranscriptFile(path, form, found, segments, details)


def transcript_of(record: Record, sides: Sides | None = None) -> Transcript:
    """A record's transcript, from the file's `sides`, or else from the two that it names itself."""
    if sides is None:
        record = _with_text(recording_of(record).record)
    if sides is None or sides.heard not in record.fields:
        own = Sides.of([record])
        sides = own if sides is None or all(own) else sides
    fields = record.fields
    if sides == (None, None):
        problem = f'no "text" or "hypotheses" in {_shown(record)}. Name the field with --columns.'
        raise record.error(problem)
    if sides.heard and sides.heard not in fields:
        raise record.error(f'no text in {_shown(record)}. Give it under "{sides.heard}".')
    given = fields.get(sides.heard) if sides.heard else None
    listed = given if isinstance(given, list) else ["" if given is None else given]
    texts, scores = listed or [""], record.get(Column.SCORES)
    if len(texts) > MOST_HYPOTHESES:
        limit = f"the limit of {MOST_HYPOTHESES:,}"
        raise record.error(f"{len(texts):,} hypotheses, over {limit}. Keep the best ones.")
    if any(isinstance(each, dict) for each in listed):
        alternatives = [Record.of(record.path, record.line, each) for each in listed]
        texts, scores = ([r.get(c) for r in alternatives] for c in (Column.TEXT, Column.SCORES))
    elif scores is fields.get("confidence") and not isinstance(scores, list):
        scores = None  # It is the whole result's, and ranks nothing.
    reference = fields.get(sides.said) if sides.said else None
    if not all(isinstance(text, str) for text in texts) or not isinstance(reference, str | None):
        raise record.error(
            f'no hypotheses in {_shown(record)}. Give "hypotheses" as a list of strings, and any '
            '"reference" as a string.'
        )
    hypotheses, id_ = tuple(texts) if sides.heard else (), record.get(Column.ID)
    found = Transcript(hypotheses, reference, id_, scores, line=record.line, start=_offset(record))
    found = replace(found, expect=fields["expect"]) if fields.get("expect") else found
    return replace(found, is_synthetic=True) if fields.get("synthetic") else found


def labelled_transcripts(rows: Sequence[Row]) -> list[Transcript]:
    """A transcript for each row. A pair's sentences get a tab between them, as for `predict`."""
    found = []
    for row in rows:
        text, second = row.utterance.text, second_of(row.utterance)
        text += "" if second is None else "\t" + " ".join(second)
        found.append(Transcript((text,), id=row.id, labels=row.utterance, line=row.line))
    return found


def _with_labels(transcript: Transcript, row: Row, use: Use) -> Transcript:
    """The transcript with a row's labels, which may be on other words, as SLURP's are."""
    labels, words = row.utterance, transcript.reference_utterance.words
    if labels.text == " ".join(words):
        return replace(transcript, labels=labels)
    if labels.words != words and transcript.reference is None and use is Use.TEXT:
        return replace(transcript, hypotheses=(labels.text,), labels=labels)
    return replace(transcript, labels=labels.reworded(words, _origins(labels, words)))


def _origins(labels: Utterance, words: Sequence[str]) -> Sequence[int]:
    """The index of the labelled word behind each of `words`: for `Anna's`, the slot's `Anna`."""
    if not labels.tags or "".join(labels.words) != "".join(words):
        return align_words(labels.words, words).origins
    owners = [place for place, word in enumerate(labels.words) for _ in word]
    edges, tags = accumulate(map(len, words), initial=0), labels.tags
    return [min(owners[a:b], key=lambda n: tags[n] == OUTSIDE) for a, b in pairwise(edges)]


def _by_id(record: Record, lines: Sequence[str]) -> list[Transcript]:
    """The transcripts of a JSON object that maps ids to texts, if it is one."""
    if KNOWN_NAMES & recording_of(record).record.fields.keys() or is_interim(record):
        return []
    by_id = parse_json(record.path, "\n".join(lines))
    if not isinstance(by_id, dict) or not (len(by_id) > 1 or any(map(is_like_id, by_id))):
        return []
    return [replace(transcript_of(Record.of(record.path, 1, by_id[id_])), id=id_) for id_ in by_id]


def _with_text(record: Record) -> Record:
    """The record, with a "text" if it had its text only as a list of tokens."""
    tokens: Any = record.get(Column.TOKENS)
    are_words = isinstance(tokens, list) and {*map(type, tokens)} <= {str}
    if are_words and Sides.of([record]) == (None, None):
        record.fields["text"] = " ".join(tokens)
    return record


def _offset(record: Record) -> float | None:
    """The time at which an utterance of a NeMo manifest starts in its audio file."""
    try:
        return float(record.fields["offset"])
    except (KeyError, OverflowError, TypeError, ValueError):
        return None


def _shown(record: Record) -> str:
    return str(dict(reversed(record.fields.items())))[:60]
