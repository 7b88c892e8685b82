"""Build the answer from the decoder's choice: the intent, and slots with their values."""

import re
from collections.abc import Sequence
from typing import Any

from ..text.iob import Span, spans, tags_of
from ..text.normalization import Normalization
from ..text.utterance import LabelSet, Utterance, score_of, second_of
from ..text.words import (
    Word,
    WordSplitter,
    at_spaces,
    core_span,
    join_words,
    strip_punctuation,
)
from .decoding.choosing import Choice
from .schema.answer import Answer, Doubt, RankedIntent, Slot

MOST_RANKED = 10
_DIGITS = 4


def describe(
    text: str,
    labelled: Utterance,
    confidence: float | None,
    normalization: Normalization = Normalization.NONE,
    splitter: WordSplitter = at_spaces,
) -> Answer:
    """The prediction for `text`, whose words `labelled` holds, with no values resolved."""
    words = splitter.with_offsets(text)
    prediction = Answer(
        text=text,
        intent=labelled.intent,
        confidence=confidence,
        words=list(labelled.words),
        tags=None if labelled.tags is None else list(labelled.tags),
        slots=[_slot(text, words, span, normalization.trim) for span in spans(labelled.tags or ())],
    )
    if (second := second_of(labelled)) is not None:
        prediction["second"] = list(second)
    if (score := score_of(labelled)) is not None:
        prediction["score"] = score
    return prediction


def describe_request(
    choice: Choice,
    confidence: float,
    labels: LabelSet,
    normalization: Normalization | None,
    splitter: WordSplitter,
) -> Answer:
    """The answer for the request that the decoder chose.

    Pass the model's `normalization` if the slots are simply its tags' spans. Those tags are then
    shown as they are, and each value is trimmed as that normalization trims it.
    """
    each, slots = choice.hypothesis, []
    trim = normalization.trim if normalization else _trim
    for (span, meaning, *_), probability in choice.slots:
        assert meaning is not None
        slot = _slot(each.text, each.words, span, trim)
        own = join_words(each.texts[span.start : span.end])
        if "".join(own.split()) == "".join(slot["value"].split()):
            own = " ".join(slot["value"].split())  # With the user's own spaces.
        slot["resolved"] = strip_punctuation(own) or own
        if meaning.value is not None:
            slot["resolved"] = (
                dict(meaning.value) if isinstance(meaning.value, dict) else meaning.value
            )
        slot["match"], slot["confidence"] = meaning.match, round(probability, _DIGITS)
        slot["hypothesis"] = each.rank
        slots.append(slot)
    heard = each.words if normalization else splitter.with_offsets(each.text)  # As uncorrected.
    tags = each.tagged.labelled.tags
    if tags is not None and not normalization:
        tags = _tags_at(heard, [slot for slot in slots if f"B-{slot['name']}" in labels.tags])
    ranked = (-choice.intents).argsort(kind="stable")[:MOST_RANKED].tolist()
    shares = choice.intents.tolist()
    return Answer(
        text=each.text,
        intent=labels.intents[ranked[0]] if ranked else None,
        confidence=shares[ranked[0]] if ranked else None,
        words=[word.text for word in heard],
        tags=None if tags is None else list(tags),
        slots=slots,
        doubts=_doubts(choice),
        intent_ranking=[
            RankedIntent(name=labels.intents[id_], confidence=round(shares[id_], _DIGITS))
            for id_ in ranked
        ],
        request_confidence=round(confidence, _DIGITS),
    )


def _doubts(choice: Choice) -> list[Doubt]:
    """Each doubt once, with all the words of its phrase."""
    each, doubts = choice.hypothesis, []
    for span, meaning, _, mention, _ in choice.doubts:
        assert meaning and meaning.doubt
        whole = Span(span.name, *mention.extent) if mention else span
        words = _slot(each.text, each.words, whole, _trim)["value"]
        doubt = Doubt(reason=meaning.doubt, slot=span.name, words=words)
        doubts += [] if doubt in doubts else [doubt]
    return doubts


def _trim(text: str) -> tuple[int, int]:
    """Where some words start and end without their punctuation. The minus of `-$5` is none."""
    start, end = core_span(text)
    return (0 if re.match(r"-[$€£¥₹]\d", text) else start), end


def _slot(text: str, words: Sequence[Word], span: Span, trim: Any) -> Slot:
    start, end = words[span.start].start, words[span.end - 1].end
    start, end = (start + edge for edge in trim(text[start:end]))
    return Slot(name=span.name, value=text[start:end], start=start, end=max(start, end))


def _tags_at(words: Sequence[Word], slots: Sequence[Slot]) -> tuple[str, ...]:
    """The words' IOB tags, by the slots' offsets, since a corrector may have changed the words."""
    found, place = [], 0
    for slot in slots:
        while place < len(words) and words[place].end <= slot["start"]:
            place += 1
        start = place
        while place < len(words) and words[place].start < slot["end"]:
            place += 1
        found += [Span(slot["name"], start, place)] if place > start else []
    return tags_of(found, len(words))
