"""The JSON lines that `wlm predict` writes."""

import re
from pathlib import Path
from typing import Any, TypedDict

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.json_lines import read_objects
from fairseq_wlm.formats.lines import read_lines
from fairseq_wlm.formats.seq_folder import check_tags
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance

_WORD = re.compile(r"\S+")


class Slot(TypedDict):
    name: str
    value: str
    start: int
    end: int  # text[start:end] is the value.


class Prediction(TypedDict):
    text: str
    intent: str | None
    confidence: float | None
    words: list[str]
    tags: list[str] | None
    slots: list[Slot]


def describe(
    text: str,
    labelled: Utterance,
    confidence: float | None,
    normalization: Normalization = Normalization.NONE,
) -> Prediction:
    """The record for `text`, whose whitespace-separated words `labelled` holds."""
    offsets = [word.span() for word in _WORD.finditer(text)]
    slots = []
    for span in spans(labelled.tags or ()):
        start, end = offsets[span.start][0], offsets[span.end - 1][1]
        start, end = (start + edge for edge in normalization.trim(text[start:end]))
        slots.append(Slot(name=span.name, value=text[start:end], start=start, end=end))
    return Prediction(
        text=text,
        intent=labelled.intent,
        confidence=confidence,
        words=list(labelled.words),
        tags=None if labelled.tags is None else list(labelled.tags),
        slots=slots,
    )


def read_predictions(path: Path) -> list[Utterance]:
    records = read_objects(path, read_lines(path))
    return [_utterance(record, path, number) for number, record in records]


def _utterance(record: dict[str, Any], path: Path, line: int) -> Utterance:
    words, tags, intent = record.get("words"), record.get("tags"), record.get("intent")
    if words is None and isinstance(record.get("text"), str):
        words = record["text"].split()
    if words is None or not _is_list_of_strings(words):
        raise LineError(path, line, 'no words. Give "words" as a list of strings, or "text".')
    if tags is not None:
        if not _is_list_of_strings(tags):
            raise LineError(path, line, '"tags" is not a list of strings. Give one for each word.')
        check_tags(words, tags, path, line)
    if intent is not None and not isinstance(intent, str):
        raise LineError(path, line, '"intent" is not a string. Give its name, or null.')
    if intent is None and record.get("confidence") is not None:
        intent = ""  # Rejected, which is a wrong answer. A model without intents has no confidence.
    return Utterance(tuple(words), None if tags is None else tuple(tags), intent)


def _is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
