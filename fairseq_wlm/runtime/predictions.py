"""Build the answer from the decoder's choice: the intent, and slots with their values."""

import re
from collections.abc import Sequence
from copy import copy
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
)
from .decoding.clauses import Clause
from .decoding.deciding import Question, Verdict
from .decoding.domain import INITIALS, Domain
from .decoding.hypotheses import Hypothesis
from .decoding.lattice import SlotCandidate
from .schema.answer import Answer, Doubt, RankedIntent, Slot, SpokenRequest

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


def describe_requests(
    clauses: Sequence[Clause],
    verdicts: Sequence[Verdict],
    questions: Sequence[Question],
    labels: LabelSet,
    domain: Domain,
    splitter: WordSplitter,
) -> Answer:
    """The answer for an utterance's clauses. `questions` are about none of its requests."""
    first = first_request(verdicts)
    choice, each = clauses[first].choice, clauses[first].choice.hypothesis
    described = [_request(*pair, labels, domain) for pair in zip(clauses, verdicts, strict=True)]
    requests, own = [e for e in described if e["decision"] != "reject"], described[first]
    doubts = [doubt for request in requests for doubt in request["doubts"]]
    doubts += _doubts(each, questions)
    confidences = [request["request_confidence"] for request in requests]
    heard = splitter.with_offsets(each.text)  # As they were before any correction.
    tags = each.tagged.labelled.tags
    if tags is not None:
        found = _spans_at(heard, [slot for slot in own["slots"] if slot["name"] in labels.slots])
        is_taggers = len(heard) == len(tags) and found == list(spans(tags))
        tags = tags if is_taggers else tags_of(found, len(heard))
    ranked = (-choice.intents).argsort(kind="stable")[:MOST_RANKED].tolist()
    shares = choice.intents.tolist()
    return Answer(
        text=each.text,
        intent=own["intent"],
        confidence=own["confidence"],
        words=[word.text for word in heard],
        tags=None if tags is None else list(tags),
        slots=list(map(copy, own["slots"])),
        excluded=list(map(copy, own["excluded"])),
        requests=requests,
        decision="ask" if doubts else own["decision"],
        doubts=list(map(copy, doubts)),
        reason=verdicts[first].reason,
        intent_ranking=[
            RankedIntent(name=labels.intents[id_], confidence=round(shares[id_], _DIGITS))
            for id_ in ranked
        ],
        request_confidence=0.0 if questions else min(confidences, default=0.0),
        out_of_scope=not requests,
    )


def first_request(verdicts: Sequence[Verdict]) -> int:
    """The place of the clause that an answer's own fields describe."""
    return next((place for place, each in enumerate(verdicts) if each.decision != "reject"), 0)


def _request(clause: Clause, verdict: Verdict, labels: LabelSet, domain: Domain) -> SpokenRequest:
    choice, each = clause.choice, clause.choice.hypothesis
    excluded = clause.remarks_on(each).excluded
    slots = [_resolved_slot(each, *slot) for slot in verdict.slots]
    request = SpokenRequest(
        intent=choice.intent_among(labels.intents),
        confidence=float(choice.intents.max()) if labels.intents else None,
        slots=sorted(slots, key=lambda slot: slot["start"]),  # A correction may have moved one.
        excluded=[_resolved_slot(whole, value, value.certainty) for whole, value in excluded],
        decision=verdict.decision,
        doubts=_doubts(each, verdict.questions),
        request_confidence=round(verdict.confidence, _DIGITS),
    )
    if (grammar := domain.grammar) and (label := request["intent"]):
        request["requires_context"] = dict.fromkeys(grammar.forms[label].context)
        if domains := grammar.domains_for(label, choice.best, domain.language):
            request["requires_context"]["domain"] = domains
    return request


def _doubts(each: Hypothesis, questions: Sequence[Question]) -> list[Doubt]:
    doubts: list[Doubt] = []
    for doubt in (_doubt(each, question) for question in questions):
        doubts += [] if doubt in doubts else [doubt]
    return doubts


def _resolved_slot(each: Hypothesis, candidate: SlotCandidate, probability: float) -> Slot:
    span, meaning = candidate.span, candidate.meaning
    # To a model that reads words with their punctuation, that is a part of what it tagged.
    is_as_tagged = meaning.value is None and each.tagged_under is Normalization.NONE
    slot = _slot(each.text, each.words, span, Normalization.NONE.trim if is_as_tagged else _trim)
    if meaning.value is None:
        own = join_words(each.texts[span.start : span.end])
        if meaning.match == "none" and "".join(own.split()) == "".join(slot["value"].split()):
            own = " ".join(slot["value"].split())  # With the user's own spaces.
        slot["resolved"] = own[slice(*_trim(own))] or own
    else:
        slot["resolved"] = copy(meaning.value)
    slot["match"], slot["confidence"] = meaning.match, round(probability, _DIGITS)
    slot["hypothesis"] = each.rank
    return slot


def _doubt(each: Hypothesis, question: Question) -> Doubt:
    """A doubt has all the words of its phrase, and one about the intent has the whole text."""
    reason, slot, candidate, options, words = question
    if words is None:
        words = each.text if slot is None else ""
    if candidate:
        edges = candidate.mention.extent if candidate.mention else candidate.span[1:]
        words = _slot(each.text, each.words, Span(candidate.span.name, *edges), _trim)["value"]
    return Doubt(reason=reason, slot=slot, words=words, options=list(map(copy, options)))


def _trim(text: str) -> tuple[int, int]:
    """Where some words start and end without their punctuation. That of `-$5` or `p. m.` stays."""
    start, end = core_span(text)
    if text[end : end + 1] == "." and INITIALS.search(text[: end + 1]):
        end += 1
    return (0 if re.match(r"-[$€£¥₹]\d", text) else start), end


def _slot(text: str, words: Sequence[Word], span: Span, trim: Any) -> Slot:
    own = words[span.start : span.end]  # A correction may have put them in another order.
    start, end = min(word.start for word in own), max(word.end for word in own)
    start, end = (start + edge for edge in trim(text[start:end]))
    return Slot(name=span.name, value=text[start:end], start=start, end=max(start, end))


def _spans_at(words: Sequence[Word], slots: Sequence[Slot]) -> list[Span]:
    """The slots' spans, by their offsets, since a corrector may have changed the words."""
    found, place = [], 0
    for slot in slots:
        while place < len(words) and words[place].end <= slot["start"]:
            place += 1
        start = place
        while place < len(words) and words[place].start < slot["end"]:
            place += 1
        found += [Span(slot["name"], start, place)] if place > start else []
    return found
