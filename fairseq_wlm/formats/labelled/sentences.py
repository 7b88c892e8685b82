"""Sentence tasks: GLUE's TSV, CLUE's JSON Lines, and other files with the same columns."""

import re
from collections.abc import Sequence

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
    """Quotes are part of the text."""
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
        fields, (texts, name) = record.fields, task_columns(record.fields)
        with collector.at(record.line):
            if isinstance(fields.get("target"), dict):
                raise BadRecordError("this task has spans, which are not read. Choose another.")
            if not texts or not all(isinstance(fields[text], str) for text in texts):
                raise BadRecordError("no text. Name it sentence, or sentence1 and sentence2.")
            own = "pearson" if has_fractions else TASK_METRICS[name or "label"]
            collector.metric = collector.metric or own
            first, second, *_ = *(fields[text] for text in texts), None
            if (label := fields[name] if name else None) == "-":
                collector.repaired("rows labelled -, for no agreement, left out")
                continue
            id_ = fields.get("id", fields.get("index"))
            collector.add_sentences(first, second, label, id_, record.get(Column.SPLIT))
