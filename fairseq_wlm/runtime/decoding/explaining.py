"""Why a reading won: its features and its rivals', each times its weight."""

from collections.abc import Mapping

from ...text.words import join_words
from ..schema.answer import ExplainedReading, Explanation
from ..values.meaning import Features
from .choosing import Choice
from .confidence import features_of
from .domain import Domain
from .readings import Reading

MOST_SHOWN = 5
_DIGITS = 3


def explain(choice: Choice, domain: Domain) -> Explanation:
    """The likeliest requests, each by its best reading, with the chosen one first."""
    firsts = {choice.best.request: choice.best}
    shares = dict.fromkeys((each.request for each, _ in choice.readings), 0.0)
    for reading, share in choice.readings:
        firsts.setdefault(reading.request, reading)
        shares[reading.request] += share
    likeliest = sorted(firsts, key=lambda request: -shares[request])[:MOST_SHOWN]
    return Explanation(
        readings=[_described(firsts[each], shares[each], domain) for each in likeliest],
        confidence=_weighted(features_of(choice), domain.weights.confidence),
    )


def _described(reading: Reading, share: float, domain: Domain) -> ExplainedReading:
    hypothesis = reading.lattice.hypothesis
    slots = [
        {
            "name": each.span.name,
            "words": join_words(hypothesis.texts[each.span.start : each.span.end]),
            **({"doubt": each.meaning.doubt} if each.meaning.doubt else {}),
            **({} if each.meaning.value is None else {"resolved": each.meaning.value}),
        }
        for each in reading.candidates
    ]
    return ExplainedReading(
        hypothesis=hypothesis.rank,
        slots=slots,
        probability=round(share, _DIGITS),
        score=round(reading.score, _DIGITS),
        features=_weighted(reading.features(), domain.weights.reading),
    )


def _weighted(features: Features, weights: Mapping[str, float]) -> dict[str, float]:
    """What each feature adds to a score, the largest first."""
    added = {name: round(weights[name] * value, _DIGITS) for name, value in features.items()}
    return {
        name: added[name] for name in sorted(added, key=lambda n: -abs(added[n])) if added[name]
    }
