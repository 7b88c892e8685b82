"""CSV or TSV, with a header that names the text and its labels."""

from collections.abc import Sequence

from fairseq_wlm.formats.annotated.collector import (
    ID_KEYS,
    INTENT_KEYS,
    MARKED_KEYS,
    SPLIT_KEYS,
    TAG_KEYS,
    TEXT_KEYS,
    BadRecordError,
    Collector,
)
from fairseq_wlm.formats.annotated.markup import read_massive_markup
from fairseq_wlm.formats.table import Layout, find_header, read_rows

_HEADINGS = {
    "text": (*TEXT_KEYS, "seq.in", "seq_in"),
    "tags": (*TAG_KEYS, "seq.out", "seq_out"),
    "intent": INTENT_KEYS,
    "marked": MARKED_KEYS,
    "split": SPLIT_KEYS,
    "id": ID_KEYS,
}


def recognise(lines: Sequence[str]) -> bool:
    return _layout(lines) is not None


def read(lines: Sequence[str], collector: Collector) -> None:
    with collector.at(1):
        if (layout := _layout(lines)) is None:
            raise BadRecordError("no header that we know. Name the columns text, tags and intent.")
    for number, row in read_rows(collector.path, lines, layout):
        with collector.at(number):
            if row.get("intent") == "":
                raise BadRecordError("no intent. Give each utterance one.")
            if "marked" in row:
                words, tags = read_massive_markup(row["marked"], collector)
                collector.add(words, tags, row.get("intent"), row.get("id"), row.get("split"))
            else:
                given = row["tags"].split() if "tags" in row else None
                rest = row.get("intent"), row.get("id"), row.get("split")
                collector.add(row["text"].split(), given, *rest)


def _layout(lines: Sequence[str]) -> Layout | None:
    choices = (["text", "intent"], ["text", "tags"], ["marked"])
    return next(filter(None, (find_header(lines, _HEADINGS, roles) for roles in choices)), None)
