"""A labeler's answer, as `wlm predict` writes it: the intent, and slots with their offsets."""

from typing import TypedDict

from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import WordSplitter, at_spaces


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
    splitter: WordSplitter = at_spaces,
) -> Prediction:
    """The prediction for `text`, whose words `labelled` holds."""
    words = splitter.with_offsets(text)
    slots = []
    for span in spans(labelled.tags or ()):
        start, end = words[span.start].start, words[span.end - 1].end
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
