"""The JSON lines that `wlm predict` writes."""

import re
from pathlib import Path
from typing import TypedDict

from fairseq_wlm.formats.labelled import LabelledFormat, read_utterances
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance

_WORD = re.compile(r"\S+")


class Slot(TypedDict):
    name: str
    value: str
    start: int
    end: int  # text[start:end] is the value.


class _OfSentenceTasks(TypedDict, total=False):
    second: list[str]  # The words of a pair's other sentence.
    score: float


class Prediction(_OfSentenceTasks):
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
    prediction = Prediction(
        text=text,
        intent=labelled.intent,
        confidence=confidence,
        words=list(labelled.words),
        tags=None if labelled.tags is None else list(labelled.tags),
        slots=slots,
    )
    if labelled.second is not None:
        prediction["second"] = list(labelled.second)
    if labelled.score is not None:
        prediction["score"] = labelled.score
    return prediction


def read_predictions(path: Path) -> list[Utterance]:
    return read_utterances(path, form=LabelledFormat.JSONL)
