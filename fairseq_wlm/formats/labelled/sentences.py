"""Sentence tasks: GLUE's TSV, CLUE's JSON Lines, and other files with the same names."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fairseq_wlm.formats.json_lines import read_objects
from fairseq_wlm.formats.labelled.collector import (
    INTENT_KEYS,
    MARKED_KEYS,
    SPLIT_KEYS,
    TAG_KEYS,
    BadRecordError,
    Collector,
)

_TEXTS = (
    *(("sentence1", "sentence2"), ("#1 string", "#2 string"), ("question1", "question2")),
    *(("question", "sentence"), ("premise", "hypothesis"), ("text_a", "text_b")),
    *(("sentence",), ("text",)),
)
# By the name of the label, the task's own metric.
_METRICS = {
    **{"score": "pearson", "quality": "f1", "is_duplicate": "f1", "acceptable": "matthews"},
    **{"gold_label": "accuracy", "label": "accuracy"},
}
_FRACTION = re.compile(r"-?\d*\.0*[1-9]\d*")
_COLA = ["source", "acceptable", "mark", "sentence"]  # Its files have no header.
# With one sentence and a `label`, these tell SST-2 and CLUE from an assistant's intents.
_HEADERS = (["sentence", "label"], ["index", "sentence"])
_CLUE_KEYS = {"label_desc", "label_des", "keywords"}
_OF_ASSISTANTS = {*INTENT_KEYS, *TAG_KEYS, *MARKED_KEYS, "entities", "spans", "words"} - {"label"}


class _Names(NamedTuple):
    texts: tuple[str, ...]
    label: str | None


def recognise_glue(lines: Sequence[str]) -> bool:
    rows = [line.split("\t") for line in lines[:20] if line.strip()]
    if not rows:
        return False
    header, names = _folded(rows[0]), _names(_folded(rows[0]))
    if header in _HEADERS:
        is_sst = all(row[-1].strip() in ("0", "1") and row[0][:1] != '"' for row in rows[1:])
        return header[0] == "index" or is_sst
    return _is_cola(rows) or (len(header) > 1 and _is_sentence_task(names, header))


def recognise_clue(lines: Sequence[str]) -> bool:
    with suppress(RecursionError, ValueError):
        record = json.loads(next((line for line in lines if line.strip()), "")[:100_000])
        if isinstance(record, dict):
            keys = _folded(record)
            has_spans = isinstance(record.get("target"), dict)
            return has_spans or keys == ["id", "sentence"] or _is_sentence_task(_names(keys), keys)
    return False


def read_glue(lines: Sequence[str], collector: Collector) -> None:
    """Quotes are part of the text."""
    rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    header = _COLA if _is_cola([row for _, row in rows[:20]]) else _folded(rows.pop(0)[1])

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, cells in rows:
            with collector.at(number):
                least = header.index("label1") + 2 if "label1" in header else len(header)  # MNLI.
                if not least <= len(cells) <= len(header):
                    raise BadRecordError(
                        f"{len(cells)} cells in a table of {len(header)} columns. Mend its tabs."
                    )
            yield number, {**dict(zip(header, cells, strict=False)), header[-1]: cells[-1]}

    _read(records(), collector)


def read_clue(lines: Sequence[str], collector: Collector) -> None:
    objects = read_objects(collector.path, enumerate(lines, 1))
    folded = ((n, dict(zip(_folded(each), each.values(), strict=True))) for n, each in objects)
    _read(folded, collector)


def _read(records: Iterator[tuple[int, Mapping[str, Any]]], collector: Collector) -> None:
    listed = list(records)
    has_fractions = any(_FRACTION.fullmatch(str(record.get("label"))) for _, record in listed)
    for number, record in listed:
        with collector.at(number):
            if isinstance(record.get("target"), dict):
                raise BadRecordError("this task has spans, which are not read. Choose another.")
            names = _names(record)
            if names is None or not all(isinstance(record[name], str) for name in names.texts):
                raise BadRecordError("no text. Name it sentence, or sentence1 and sentence2.")
            own = "pearson" if has_fractions else _METRICS[names.label or "label"]
            collector.metric = collector.metric or own
            first, second, *_ = *(record[name] for name in names.texts), None
            label = record[names.label] if names.label else None
            if label == "-":
                collector.repaired("rows labelled -, for no agreement, left out")
                continue
            split = next((record[key] for key in SPLIT_KEYS if key in record), None)
            collector.add_sentences(
                first, second, label, record.get("id", record.get("index")), split
            )


def _names(keys: Collection[str]) -> _Names | None:
    texts = next((names for names in _TEXTS if all(name in keys for name in names)), None)
    # A `score` beside a class is some confidence.
    labels = sorted((name for name in _METRICS if name in keys), key=lambda name: name == "score")
    return _Names(texts, next(iter(labels), None)) if texts else None


def _is_sentence_task(names: _Names | None, keys: Collection[str]) -> bool:
    if names is None or _OF_ASSISTANTS & {*keys}:
        return False
    is_clue = names.texts == ("sentence",) and bool(_CLUE_KEYS & {*keys})
    return len(names.texts) == 2 or names.label == "score" or is_clue


def _is_cola(rows: Sequence[Sequence[str]]) -> bool:
    return all(len(row) == 4 and row[1] in ("0", "1") and not row[2].strip("*?") for row in rows)


def _folded(names: Collection[str]) -> list[str]:
    return [name.strip().lower() for name in names]
