"""Score whole requests: request accuracy, exact value F1, and SLURP's SLU-F1."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict

from rapidfuzz.distance import Levenshtein

from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.utterance import intent_key
from fairseq_wlm.text.words import (
    comparable,
    join_words,
    scored_words,
    strip_punctuation,
)


class ScopeScores(TypedDict, total=False):
    """Scores of out-of-scope detection, given if any gold or predicted request is out of scope."""

    in_scope_accuracy: float  # Of the gold requests in scope: not rejected, with the right intent.
    rejected_in_scope: float
    out_of_scope_recall: float | None


class DecisionScores(TypedDict, total=False):
    """Scores of the decision, given if the predictions have one."""

    acted_on: float
    wrong_among_acted: float | None


class RequestScores(ScopeScores, DecisionScores):
    """Scores in percent. Those of slots are None unless gold and predictions both have slots."""

    request_accuracy: float  # The intent and every value are right, and there is no other slot.
    slu_f1: float | None
    value_f1: float | None
    lenient_request_accuracy: float  # Slots with names that the gold request lacks are forgiven.
    intent_accuracy: float | None


def score_requests(
    gold: Sequence[Request], predicted: Sequence[Request], exact_intents: bool = False
) -> RequestScores:
    """The scores of `predicted` against `gold`, which are in the same order."""
    pairs = list(zip(gold, predicted, strict=True))
    slotted = [(a.slots, b.slots) for a, b in pairs if a.slots is not None and b.slots is not None]
    with_intents = [pair for pair in pairs if pair[0].intent is not None]
    slots = sum(len(wanted) + len(found) for wanted, found in slotted)
    slu_counts = [_slu_counts(wanted, found) for wanted, found in slotted]
    paired = sum(count for count, _ in slu_counts)
    distance = sum(total for _, total in slu_counts)
    values = sum(len(right_values(*sides)) for sides in slotted)
    right_intents = [_has_right_intent(*pair, exact_intents) for pair in with_intents]
    verdicts = [is_right(*pair, exact_intents) for pair in pairs]
    scores = RequestScores(
        request_accuracy=_percent(verdicts),
        slu_f1=100 * paired / max(slots + distance, 1) if slotted else None,
        value_f1=200 * values / max(slots, 1) if slotted else None,
        lenient_request_accuracy=_percent(
            [is_right(one, _without_extras(other, one), exact_intents) for one, other in pairs]
        ),
        intent_accuracy=_percent(right_intents) if with_intents else None,
    )
    if any(each.decision for each in predicted):
        wrong = [
            not v for v, each in zip(verdicts, predicted, strict=True) if each.decision == "act"
        ]
        scores["acted_on"] = 100 * len(wrong) / len(predicted)
        scores["wrong_among_acted"] = _percent(wrong) if wrong else None
    if any(each.is_out_of_scope for each in (*gold, *predicted)):
        within = [(one, other) for one, other in pairs if not one.is_out_of_scope]
        beyond = [other.is_out_of_scope for one, other in pairs if one.is_out_of_scope]
        scores["in_scope_accuracy"] = _percent(
            [not b.is_out_of_scope and _has_right_intent(a, b, exact_intents) for a, b in within]
        )
        scores["rejected_in_scope"] = _percent([other.is_out_of_scope for _, other in within])
        scores["out_of_scope_recall"] = _percent(beyond) if beyond else None
    return scores


def is_right(gold: Request, predicted: Request, exact_intents: bool = False) -> bool:
    """Whether the prediction is wholly right, on the kinds of label that both sides have."""
    if gold.is_out_of_scope or predicted.is_out_of_scope:
        return gold.is_out_of_scope == predicted.is_out_of_scope
    if not _has_right_intent(gold, predicted, exact_intents):
        return False
    if gold.slots is None or predicted.slots is None:
        return True
    return len(right_values(gold.slots, predicted.slots)) == len(gold.slots) == len(predicted.slots)


def request_of(prediction: Mapping[str, Any]) -> Request:
    """The request in a result of `predict`. A rejected intent counts as a wrong one."""
    rejected = "" if prediction["confidence"] is not None else None
    fillers = [Filler.of_slot(slot) for slot in prediction["slots"]]
    has_slots = fillers or prediction["tags"] is not None
    intent = prediction["intent"] or rejected
    return Request(
        intent=intent,
        slots=fillers if has_slots else None,
        is_rejected=prediction.get("out_of_scope", False),
        decision=prediction.get("decision"),
    )


def with_resolved(gold: Request, labeler: Labeler, now: datetime | None = None) -> Request:
    """`gold`, with each slot's resolved value accepted as well as its words."""
    fillers = [
        each._replace(other=labeler.resolve(each.name, each.value, now))
        if isinstance(each.value, str) and each.other is None
        else each
        for each in gold.slots or ()
    ]
    return gold._replace(slots=gold.slots and fillers)


def _percent(verdicts: Sequence[bool]) -> float:
    return 100 * sum(verdicts) / max(len(verdicts), 1)


def _has_right_intent(gold: Request, predicted: Request, exact: bool) -> bool:
    if gold.intent is None or predicted.intent is None:
        return True
    return (
        gold.intent == predicted.intent
        if exact
        else intent_key(gold.intent) == intent_key(predicted.intent)
    )


def _without_extras(predicted: Request, gold: Request) -> Request:
    names = {each.name for each in gold.slots or ()}
    return predicted._replace(
        slots=predicted.slots and [e for e in predicted.slots if e.name in names]
    )


def right_values(gold: Sequence[Filler], predicted: Sequence[Filler]) -> list[Filler]:
    """The predicted slots that match a gold slot. Each gold slot is matched at most once."""
    unpaired, right = list(gold), []
    for each in predicted:
        if same := next((other for other in unpaired if _is_same(each, other)), None):
            unpaired.remove(same)
            right.append(each)
    return right


def _is_same(one: Filler, other: Filler) -> bool:
    return one.name == other.name and not _forms(one).isdisjoint(_forms(other))


def _forms(filler: Filler) -> set[str]:
    """The strings by which a slot's value is compared: case-folded, with no edge punctuation."""
    texts = (_text(each) for each in (filler.value, filler.other) if each is not None)
    return {strip_punctuation(text) or text for text in texts}


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return json.dumps({key: _text(each) for key, each in value.items()}, sort_keys=True)
    is_whole = isinstance(value, float) and value.is_integer()
    return comparable(join_words(str(int(value) if is_whole else value).split()))


def _slu_counts(gold: Sequence[Filler], predicted: Sequence[Filler]) -> tuple[int, float]:
    """Pairs of slots and their summed distance: once by words, and once more by characters.

    A pair is a true positive, and its distance is both a false positive and a false negative.
    """
    pairs, total = 0, 0.0
    for measure in (_word_distance, Levenshtein.normalized_distance):
        unpaired = list(gold)
        for each in predicted:
            distances = {
                place: 0 if _is_same(each, other) else measure(_words(other), _words(each))
                for place, other in enumerate(unpaired)
                if other.name == each.name
            }
            if distances:
                nearest = min(distances, key=distances.__getitem__)
                del unpaired[nearest]
                pairs, total = pairs + 1, total + distances[nearest]
    return pairs, total


def _words(filler: Filler) -> str:
    return _text(filler.value if isinstance(filler.value, str) else filler.other or filler.value)


def _word_distance(gold: str, predicted: str) -> float:
    wanted = scored_words(gold)
    return Levenshtein.distance(wanted, scored_words(predicted)) / max(len(wanted), 1)
