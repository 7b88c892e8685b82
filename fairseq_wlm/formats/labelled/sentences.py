"""Sentence tasks: GLUE's TSV, CLUE's JSON Lines, and other files with the same columns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from fairseq_wlm.formats.columns import (
    COLA_COLUMNS,
    TASK_METRICS,
    Column,
    column_name,
    task_columns,
)
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.records import Record, read_records
from fairseq_wlm.formats.signatures import is_cola

_FRACTION = re.compile(r"-?\d*\.0*[1-9]\d*")


def read_glue(lines: Sequence[str], collector: Collector) -> None:
    """Read GLUE's TSV, in which quotes are part of the text."""
    rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    has_header = not is_cola([row for _, row in rows[:20]])
    header = list(map(column_name, rows.pop(0)[1])) if has_header else COLA_COLUMNS
    least = header.index("label1") + 2 if "label1" in header else len(header)  # MNLI.
    records = []
    for number, cells in rows:
        fields = dict(zip(header, cells, strict=False)) | {header[-1]: cells[-1]}
        records.append(record := Record(collector.path, number, fields))
        if not least <= len(cells) <= len(header):
            raise record.error(
                f"{len(cells)} cells in a table of {len(header)} columns. Mend its tabs."
            )
    _read(records, collector)


def read_clue(lines: Sequence[str], collector: Collector) -> None:
    _read(read_records(collector.path, lines, Format.JSON), collector)


def _read(records: Sequence[Record], collector: Collector) -> None:
    has_fractions = any(_FRACTION.fullmatch(str(each.fields.get("label"))) for each in records)
    for record in records:
        with collector.at(record.line):
            fields = _as_sentences(record.fields)
            texts, name = task_columns(fields)
            if not texts or not all(isinstance(fields[text], str) for text in texts):
                raise BadRecordError("no text. Name it sentence, or sentence1 and sentence2.")
            own = "pearson" if has_fractions else TASK_METRICS[name or "label"]
            collector.metric = collector.metric or own
            first, second, *_ = *(fields[text] for text in texts), None
            if (label := fields[name] if name else None) == "-":
                collector.repaired("rows labelled -, for no agreement, left out")
                continue
            id_ = fields.get("id", fields.get("index", fields.get("idx")))
            collector.add_sentences(first, second, label, id_, record.get(Column.SPLIT))


def _as_sentences(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """A record's fields as sentences: CSL's as a pair, and WSC's with its two spans marked."""
    if "abst" in fields and "keyword" in fields:
        keywords = fields["keyword"]
        if not isinstance(keywords, list) or not all(isinstance(each, str) for each in keywords):
            raise BadRecordError(f'"keyword" is {keywords!r:.60}. Give a list of texts.')
        return {**fields, "sentence1": "; ".join(keywords), "sentence2": fields["abst"]}
    if isinstance(fields.get("target"), dict) and isinstance(fields.get("text"), str):
        return {**fields, "text": _with_marks(fields["text"], fields["target"])}
    return fields


def _with_marks(text: str, target: Mapping[str, Any]) -> str:
    """The text with WSC's spans marked as `_noun_` and `[pronoun]`, as in CLUE's baseline."""
    marks = []
    for name, (opening, closing) in {"span1": ("_", "_"), "span2": ("[", "]")}.items():
        span, start = target.get(f"{name}_text"), target.get(f"{name}_index", -1)
        is_typed = isinstance(span, str) and type(start) is int and start >= 0
        if not (is_typed and span and text.startswith(span, start)):
            raise BadRecordError(
                f"{name}_text is {span!r:.60}, which is not at {name}_index, {start!r:.20}. Give "
                "its offset in characters."
            )
        marks += [(start, 1, opening), (start + len(span), 0, closing)]
    for place, _, mark in sorted(marks, reverse=True):
        text = text[:place] + mark + text[place:]
    return text
