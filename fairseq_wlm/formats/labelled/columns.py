"""CSV or TSV, with a header that names the text and its labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from fairseq_wlm.formats.labelled.collector import (
    ID_KEYS,
    INTENT_KEYS,
    MARKED_KEYS,
    SPLIT_KEYS,
    TAG_KEYS,
    TEXT_KEYS,
    BadRecordError,
    Collector,
    are_tags,
)
from fairseq_wlm.formats.labelled.markup import read_massive_markup
from fairseq_wlm.formats.table import Layout, find_header, read_rows

Numbered = tuple[int, dict[str, str]]

_HEADINGS = {
    "text": (*TEXT_KEYS, "seq.in", "seq_in"),
    "tags": (*TAG_KEYS, "seq.out", "seq_out"),
    "intent": INTENT_KEYS,
    "marked": MARKED_KEYS,
    "split": SPLIT_KEYS,
    "id": ID_KEYS,
    "question": ("question",),
}


def recognise(lines: Sequence[str]) -> bool:
    return _layout(lines) is not None


def read(lines: Sequence[str], collector: Collector) -> None:
    with collector.at(1):
        if (layout := _layout(lines)) is None:
            raise BadRecordError("no header that we know. Name the columns text, tags and intent.")
        if "question" in layout.columns:
            raise BadRecordError("pairs of sentences are read from TSV. Save it as that.")
    rows = list(
        read_rows(collector.path, lines, _with_tags_found(lines, layout, collector), "text")
    )
    if _has_a_word_on_each_row(rows):
        rows = list(_joined(rows))
    for number, row in rows:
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


def is_tab_separated(lines: Sequence[str]) -> bool:
    return (layout := _layout(lines)) is not None and layout.delimiter == "\t"


def _with_tags_found(lines: Sequence[str], layout: Layout, collector: Collector) -> Layout:
    """Tags are known by their look, under any heading. No cell may follow the last heading."""
    header = lines[layout.first_row - 1].rstrip()
    unnamed = len(header) - len(header.rstrip(layout.delimiter))
    layout = replace(layout, width=layout.width - unnamed)
    if layout.columns.keys() & {"tags", "marked"}:
        return layout
    every = replace(layout, columns={str(column): column for column in range(layout.width)})
    sample = [row for _, row in islice(read_rows(collector.path, lines, every), 100)]
    for name, column in every.columns.items():
        cells = [(row[name].split(), row[str(layout.columns["text"])].split()) for row in sample]
        if 2 * sum(are_tags(tags, len(words)) for tags, words in cells) > len(sample):
            others = {role: place for role, place in layout.columns.items() if place != column}
            return replace(layout, columns={**others, "tags": column})
    return layout


def _has_a_word_on_each_row(rows: Sequence[Numbered]) -> bool:
    if not all("tags" in row and len(row["text"].split()) == 1 for _, row in rows):
        return False
    ids = [row["id"] for _, row in rows if "id" in row]
    return len(set(ids)) < len(ids) if ids else not any("intent" in row for _, row in rows)


def _joined(rows: Sequence[Numbered]) -> Iterator[Numbered]:
    """An utterance ends at an empty row, or where another id begins."""
    starts = [0]
    for place, ((before, _), (number, row)) in enumerate(pairwise(rows), 1):
        if number > before + 1 or row.get("id") not in (None, "", rows[starts[-1]][1].get("id")):
            starts.append(place)
    for start, end in pairwise([*starts, len(rows)] if rows else []):
        joined = {key: " ".join(row[key] for _, row in rows[start:end]) for key in ("text", "tags")}
        yield rows[start][0], rows[start][1] | joined


def _layout(lines: Sequence[str]) -> Layout | None:
    choices = (["text", "intent"], ["text", "tags"], ["marked"])
    return next(filter(None, (find_header(lines, _HEADINGS, roles) for roles in choices)), None)
