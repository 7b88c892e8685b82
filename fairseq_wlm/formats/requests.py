"""Requests to score: gold or predicted, from labelled data or from rows of slot values."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.columns import LABELS, Column, has_any
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.labelled import as_labelled, read_labelled, rows_of_split
from fairseq_wlm.formats.labelled.collector import Row
from fairseq_wlm.formats.labelled.platforms import platform_of
from fairseq_wlm.formats.records import Record, names_in, read_records
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.transcripts.folders import bare_id
from fairseq_wlm.text.request import Filler, Request

logger = logging.getLogger(__name__)

_OF_RECORDS = (Format.JSON, Format.CSV, Format.TSV)


class RequestRow(NamedTuple):
    line: int
    request: Request
    id: Any = None
    recordings: Sequence[str] = ()  # In SLURP, each is recognised and scored by itself.
    text: str | None = None  # What was said, if the file has it.


def holds_values(source: Source) -> bool:
    """Whether its rows give slots by their values alone, with no words that they are in."""
    return any(map(_has_values_only, records_of(source)))


def holds_predictions(source: Source) -> bool:
    """Whether `wlm predict` wrote it, with resolved values."""
    return "request_confidence" in names_in(records_of(source))


def is_of_other_words(predicted: Source, gold: Source) -> bool:
    """Whether the predictions are for a recogniser's output, and not for the gold words."""
    records = records_of(predicted)
    if any(_has_values_only(each) or "hypothesis" in each.fields for each in records):
        return True
    if not records or any(each.get(Column.ID) is None for each in records):
        return False
    rows = rows_of_split(read_labelled(gold).rows, "test", gold.path)
    words = [each.get(Column.TOKENS) for each in records]
    return rows[0].id is not None and words != [list(row.utterance.words) for row in rows]


def is_unlabelled(source: Source) -> bool:
    """Whether it is only a recogniser's output."""
    if not source.has_lines or platform_of(source):
        return False
    form = source.format(may_be_plain=False)
    if form in _OF_RECORDS:
        return not has_any(names_in(records_of(source)), LABELS)
    return as_labelled(form) is None


def read_requests(source: Source, split: str = "test", strict: bool = False) -> list[RequestRow]:
    records = records_of(source)
    if any(_has_values_only(each) or "request_confidence" in each.fields for each in records):
        return [RequestRow(each.line, _request(each), each.get(Column.ID)) for each in records]
    rows = rows_of_split(read_labelled(source, split).rows, split, source.path)
    found = requests_of_rows(rows, strict)
    if len(records) == len(rows) and all("recordings" in each.fields for each in records):
        return list(map(_as_slurp_scores_it, found, records))
    return found


def requests_of_rows(rows: Sequence[Row], strict: bool = False) -> list[RequestRow]:
    return [
        RequestRow(
            row.line, Request.of_utterance(row.utterance, strict), row.id, text=row.utterance.text
        )
        for row in rows
    ]


def gold_for(
    ids: Sequence[Any], path: Path, gold: Sequence[RequestRow], gold_path: Path
) -> list[RequestRow]:
    """The gold row for each of `path`'s `ids`; or in order, if a side has none."""
    by_id = {bare_id(k): row for row in gold for k in (row.id, *row.recordings) if k is not None}
    keys = [None if id_ is None else bare_id(id_) for id_ in ids]
    is_same = keys == [None if row.id is None else bare_id(row.id) for row in gold]
    if is_same or not by_id or not any(keys):
        if len(ids) != len(gold):
            raise WlmError(
                f"{path} has {len(ids)} utterances and {gold_path} has {len(gold)}. Give one for "
                "each, in order, or give both ids."
            )
        return list(gold)
    if strangers := [id_ for id_, key in zip(ids, keys, strict=True) if key not in by_id]:
        raise WlmError(f"{gold_path} lacks the id {strangers[0]!r} of {path}. Give both the same.")
    if len({*keys}) < len(keys) and not any(row.recordings for row in gold):
        raise WlmError(f"{path} repeats an id. Give each utterance its own.")
    rows = [by_id[key or ""] for key in keys]
    answered = {*map(id, rows)}
    if unanswered := [row for row in gold if id(row) not in answered]:
        if not unanswered[0].recordings:
            problem = f"{path} has nothing for the id {unanswered[0].id!r}. Give both the same ids."
            raise LineError(gold_path, unanswered[0].line, problem)
        logger.warning(
            "%s has no recording of %d sentences, which are not scored.", path, len(unanswered)
        )
    return rows


def records_of(source: Source) -> Sequence[Record]:
    """The records of a table or of JSON. Any other source has none."""
    return source.parsed(_read_records)


def _read_records(source: Source) -> Sequence[Record]:
    form = source.format() if source.has_lines and not platform_of(source) else None
    if isinstance(form, Format) and form in _OF_RECORDS:
        return read_records(source.path, source.lines, form)
    return []


def _has_values_only(record: Record) -> bool:
    slots = _slots(record)
    if isinstance(slots, list) and slots and isinstance(slots[0], dict):
        return (
            bool({"filler", "value"} & slots[0].keys()) and not {"start", "span"} & slots[0].keys()
        )
    has_words = has_any(record.fields, (Column.TEXT, Column.MARKED))
    is_heard = has_any(record.fields, (Column.HYPOTHESES, Column.ID)) or "action" in record.fields
    return isinstance(slots, dict) or (is_heard and not has_words and _intent(record) is not None)


def _slots(record: Record) -> Any:
    return record.fields.get("slots", record.fields.get("entities"))


def _intent(record: Record) -> Any:
    """A record's intent. SLURP's is its scenario and action, and not always its `intent` field."""
    if record.fields.keys() >= {"scenario", "action"}:
        return f"{record.fields['scenario']}_{record.fields['action']}"
    return record.get(Column.INTENT)


def _request(record: Record) -> Request:
    intent, slots = _intent(record), _slots(record)
    if not isinstance(intent, str | int | None):
        raise record.error('"intent" is not a string. Give its name, or null.')
    if intent is None and record.fields.get("confidence") is not None:
        intent = ""  # Rejected, which is a wrong answer.
    if not slots and record.fields.get("tags", ()) is None:  # From a model with no slots.
        slots = None
    if isinstance(slots, dict):
        listed = {name: v if isinstance(v, list) else [v] for name, v in slots.items()}
        slots = [
            {"name": n, "value": v} for n, each in listed.items() for v in each if v is not None
        ]
    if not isinstance(slots, list | None):
        raise record.error('"slots" is neither an object nor a list. Write {"name": "value"}.')
    is_rejected = record.fields.get("out_of_scope") is True
    fillers = None if slots is None else [_filler(record, each) for each in slots]
    name = None if intent is None else str(intent)
    return Request(name, fillers, is_rejected, decision=record.fields.get("decision"))


def _filler(record: Record, slot: Any) -> Filler:
    given = slot if isinstance(slot, Mapping) else {}
    name = given.get("name", given.get("entity", given.get("type")))
    value = given.get("value", given.get("filler"))
    if not isinstance(name, str) or value is None:
        raise record.error(f'the slot {slot!r:.60} lacks a "name" or a "value". Give both.')
    return Filler.of_slot({**given, "name": name, "value": value})


def _as_slurp_scores_it(row: RequestRow, record: Record) -> RequestRow:
    recordings = record.fields["recordings"] or ()
    files = [each["file"] for each in recordings if isinstance(each, dict) and "file" in each]
    return row._replace(request=row.request._replace(intent=_intent(record)), recordings=files)
