"""Error analysis of a labeler: by intent, by slot, by word error rate and by confidence."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fairseq_wlm.metrics.intervals import Interval, interval_of_f1, interval_of_share
from fairseq_wlm.metrics.requests import is_right, right_values
from fairseq_wlm.metrics.word_errors import count_errors, percent
from fairseq_wlm.runtime.limits import LIMITS
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.utterance import Utterance, intent_key
from fairseq_wlm.text.words import at_spaces

OUT_OF_SCOPE = "out_of_scope"
THRESHOLDS = (*(step / 20 for step in range(20)), 0.98, 0.99)
MOST_WRONG = 5  # The percentage of wrong actions that a recommended threshold allows.
_BANDS = {"0": 0, "0 to 10": 10, "10 to 25": 25, "25 to 50": 50, "over 50": float("inf")}

Row = dict[str, Any]


class Case(NamedTuple):
    """One evaluated utterance."""

    gold: Request
    predicted: Request
    confidence: float  # The request's.
    heard: str  # The recogniser's best hypothesis, or the labelled text.
    said: str | None  # If it is known.
    id: Any = None
    chosen: str | None = None  # The hypothesis that the answer came from.
    is_in_doubt: bool = False  # Whether it would be asked about at any threshold.


def diagnose(cases: Sequence[Case], spelling: Normalization, exact_intents: bool) -> Row:
    """The tables of the error analysis, in percent.

    Word errors are counted under the normalization `spelling`.
    """
    verdicts = [is_right(each.gold, each.predicted, exact_intents) for each in cases]
    intents = _intent_pairs(cases, exact_intents)
    confusions = Counter((one, other) for one, other in intents if one != other)
    wrong = [each for each, right in zip(cases, verdicts, strict=True) if not right]
    thresholds = [_at_threshold(cases, verdicts, each) for each in THRESHOLDS]
    return {
        "intents": _by_name(
            Counter(one for one, other in intents if one == other),
            Counter(one for one, _ in intents),
            Counter(other for _, other in intents),
        ),
        "slots": _by_name(*_slot_counts(cases)),
        "confusions": [
            {"wanted": one, "answered": other, "count": count}
            for (one, other), count in confusions.most_common()
        ],
        "by_word_error_rate": _by_word_error_rate(cases, verdicts, spelling),
        "thresholds": thresholds,
        "recommended": next(filter(_is_safe, thresholds), None),
        "wrong": [describe_case(e) for e in sorted(wrong, key=lambda each: -each.confidence)],
    }


def score_intervals(scores: Mapping[str, Any], cases: Sequence[Case]) -> dict[str, Interval]:
    """The 95% interval of each of `scores` that is a share of `cases`, and of `value_f1`."""
    beyond = sum(each.gold.is_out_of_scope for each in cases)
    totals = {
        "request_accuracy": len(cases),
        "lenient_request_accuracy": len(cases),
        "joint_accuracy": len(cases),
        "intent_accuracy": sum(each.gold.intent is not None for each in cases),
        "in_scope_accuracy": len(cases) - beyond,
        "rejected_in_scope": len(cases) - beyond,
        "out_of_scope_recall": beyond,
    }
    intervals = {
        name: interval_of_share(scores[name] * total / 100, total)
        for name, total in totals.items()
        if scores.get(name) is not None
    }
    if scores.get("value_f1") is not None:
        intervals["value_f1"] = interval_of_f1(*(each.total() for each in _slot_counts(cases)))
    return intervals


def _intent_pairs(cases: Sequence[Case], exact: bool) -> list[tuple[str, str]]:
    def name(request: Request) -> str:
        own = request.intent or ""
        if request.is_out_of_scope:
            return OUT_OF_SCOPE
        return own if exact else "#".join(sorted(intent_key(own)))

    known = (each for each in cases if None not in (each.gold.intent, each.predicted.intent))
    return [(name(each.gold), name(each.predicted)) for each in known]


def _slot_counts(cases: Sequence[Case]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """The slots that are right, wanted and found, by name."""
    right, wanted, found = Counter[str](), Counter[str](), Counter[str]()
    for gold, predicted in ((each.gold.slots, each.predicted.slots) for each in cases):
        if gold is not None and predicted is not None:
            right.update(each.name for each in right_values(gold, predicted))
            wanted.update(each.name for each in gold)
            found.update(each.name for each in predicted)
    return right, wanted, found


def _by_name(right: Counter[str], wanted: Counter[str], found: Counter[str]) -> list[Row]:
    """Precision, recall and F1 for each name, those with the most errors first."""
    names = sorted({*wanted, *found}, key=lambda n: (2 * right[n] - wanted[n] - found[n], n))
    return [
        {
            "name": name,
            "precision": percent(right[name], found[name]),
            "recall": percent(right[name], wanted[name]),
            "f1": percent(2 * right[name], wanted[name] + found[name]),
            "wanted": wanted[name],
            "answered": found[name],
            "intervals": {
                "precision": interval_of_share(right[name], found[name]),
                "recall": interval_of_share(right[name], wanted[name]),
                "f1": interval_of_f1(right[name], wanted[name], found[name]),
            },
        }
        for name in names
    ]


def _by_word_error_rate(
    cases: Sequence[Case], verdicts: Sequence[bool], spelling: Normalization
) -> list[Row]:
    """Request accuracy in each band of word error rate. It is empty if nothing was misheard."""
    bands, limits = defaultdict(list), list(_BANDS.values())
    for each, verdict in zip(cases, verdicts, strict=True):
        if each.said is not None:
            texts = (Utterance(at_spaces(text)) for text in (each.said, each.heard))
            said, heard = (spelling.for_scoring(text).words for text in texts)
            rate = count_errors([align_words(said, heard)])["wer"]
            bands[bisect_left(limits, 100 * len(heard) if rate is None else rate)].append(verdict)
    return [
        {
            "wer": name,
            "utterances": len(found),
            "request_accuracy": percent(sum(found), len(found)),
            "intervals": {"request_accuracy": interval_of_share(sum(found), len(found))},
        }
        for place, name in enumerate(_BANDS)
        if any(bands) and (found := bands.get(place))
    ]


def _at_threshold(cases: Sequence[Case], verdicts: Sequence[bool], threshold: float) -> Row:
    kept = [
        verdict
        for each, verdict in zip(cases, verdicts, strict=True)
        if each.confidence >= threshold and not each.predicted.is_out_of_scope
        if not each.is_in_doubt
    ]
    return {
        "threshold": threshold,
        "acted_on": len(kept),
        "acted_on_wrongly": kept.count(False),
        "answered": percent(len(kept), len(cases)),
        "right": percent(sum(kept), len(kept)),
        "intervals": {
            "answered": interval_of_share(len(kept), len(cases)),
            "right": interval_of_share(sum(kept), len(kept)),
        },
    }


def _is_safe(row: Row) -> bool:
    """Whether few of a threshold's actions are wrong. Under the default, more of them would be."""
    is_enough = row["threshold"] >= LIMITS.act_from and row["acted_on"]
    return bool(is_enough) and row["right"] >= 100 - MOST_WRONG


def describe_case(case: Case) -> Row:
    """An utterance, with what was wanted and what was answered."""

    def side(own: Request, other: Request) -> Row:
        paired = right_values(other.slots or (), own.slots or ())
        slots = [_slot(each, any(each is right for right in paired)) for each in own.slots or ()]
        return {"intent": own.intent, "out_of_scope": own.is_out_of_scope, "slots": slots}

    return {
        "id": case.id,
        "said": case.said,
        "heard": case.heard if case.chosen is None else case.chosen,
        "decision": case.predicted.decision,
        "wanted": side(case.gold, case.predicted),
        "answered": side(case.predicted, case.gold),
        "confidence": case.confidence,
    }


def _slot(filler: Filler, is_paired: bool) -> Row:
    return {"name": filler.name, "value": filler.value, "is_right": is_paired}
