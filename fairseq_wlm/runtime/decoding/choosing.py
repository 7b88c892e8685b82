"""The choice of one request from a whole n-best list.

A request's probability is the sum over the readings that give it, in any hypothesis, so that three
hypotheses which mishear one value in three ways still agree.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..backend import Array
from ..limits import LIMITS
from .domain import MOST_COUNTED, Domain
from .hypotheses import Hypothesis
from .lattice import Identity, Lattice, SlotCandidate
from .readings import Reading, best_readings
from .typed_slots import with_pieces_doubted, with_shared_words

_GAZETTEER_MATCHES = ("exact", "synonym", "sound")
_LEAST_SHARE = 1e-9  # Keeps a logarithm finite.


class Choice(NamedTuple):
    """The decoder's result: the likeliest request, and all the readings that it weighed."""

    best: Reading  # The likeliest of those that give the request.
    probability: float  # The request's share.
    intents: Array  # Their probabilities.
    readings: Sequence[tuple[Reading, float]]  # Each with its share, the likeliest first.
    hypotheses: Mapping[Hypothesis, float]  # Their shares.

    @property
    def hypothesis(self) -> Hypothesis:
        return self.best.lattice.hypothesis

    def intent_among(self, names: Sequence[str]) -> str | None:
        """The name of the likeliest intent, if the model has any."""
        return names[int(self.intents.argmax())] if names else None

    @property
    def intent_probability(self) -> float:
        """It is 1 for a reply, since the assistant that asked knows what that is for."""
        return float(self.intents.max()) if len(self.intents) and not self.best.is_reply else 1

    def support(self, candidate: SlotCandidate) -> float:
        """The probability of one of the request's values."""
        own = candidate.identity(self.hypothesis)
        share = sum(share for each, share in self.readings if own in each.request)
        return min(share, 1) * candidate.certainty

    def rivals(self, candidate: SlotCandidate) -> list[tuple[SlotCandidate, float]]:
        """What other readings have for a slot in place of this, the likeliest first."""
        own = candidate.identity(self.hypothesis)
        shares: Counter[Identity] = Counter()
        found: dict[Identity, SlotCandidate] = {}
        for reading, share in self.readings:
            for each in () if own in reading.request else reading.candidates:
                if each.span.name == candidate.span.name:
                    other = each.identity(reading.lattice.hypothesis)
                    if other not in self.best.request:
                        shares.update({other: share})
                        found.setdefault(other, each)
        return [(found[each], share) for each, share in shares.most_common()]


def choose(
    lattices: Sequence[Lattice],
    intents: Sequence[str],
    domain: Domain,
    expected: Collection[str] = (),
) -> Choice:
    """The likeliest request in the lattices of one n-best list."""
    weights = domain.weights
    readings = [
        reading
        for lattice in lattices
        for reading in best_readings(lattice, weights)
        if _splits_separate_values(reading)
    ]
    least = max(each.score for each in readings) - LIMITS.beam
    readings = [each for each in readings if each.score >= least]
    by_hypothesis: dict[Hypothesis, float] = defaultdict(float)
    for reading, share in zip(readings, _shares(readings), strict=True):
        by_hypothesis[reading.lattice.hypothesis] += share
    if domain.grammar:
        by_intent = _within_grammar(readings, intents, domain)
    else:
        by_intent = _mixture(by_hypothesis)
    intent = int(by_intent.argmax()) if intents else None
    shape = domain.shapes.get("" if intent is None else intents[intent], {})

    readings = [_as_whole(each, intent, shape, domain) for each in readings]
    if domain.grammar and intent is not None:
        readings = [_against_grammar(each, intents[intent], domain) for each in readings]
    weighed = sorted(zip(readings, _shares(readings), strict=True), key=lambda each: -each[1])
    requests: dict[tuple[Identity, ...], float] = defaultdict(float)
    for reading, share in weighed:
        requests[reading.request] += share
    request = max(requests, key=requests.__getitem__)
    best = next(reading for reading, _ in weighed if reading.request == request)
    if best.is_reply and (asking := domain.intents_with(expected)) and intents:
        # Bare words do not show their intent. It is one that has the slot.
        by_intent = (by_intent + _LEAST_SHARE) * np.isin(intents, asking)
        by_intent /= by_intent.sum()
    return Choice(
        best=best,
        probability=min(requests[request], 1),
        intents=by_intent,
        readings=weighed,
        hypotheses=by_hypothesis,
    )


def _shares(readings: Sequence[Reading]) -> list[float]:
    most = max(each.score for each in readings)
    odds = [math.exp(each.score - most) for each in readings]
    total = sum(odds)
    return [each / total for each in odds]


def _mixture(shares: Mapping[Hypothesis, float]) -> Array:
    """The intents' probabilities, over all the hypotheses."""
    first, *others = shares
    if not others:
        return first.tagged.intents
    return np.array([*shares.values()]) @ np.stack([each.tagged.intents for each in shares])


def _within_grammar(readings: Sequence[Reading], intents: Sequence[str], domain: Domain) -> Array:
    """The intents' probabilities, given which of them have a template for each reading.

    Only the lists show whether `kitchen light` is one device, or the lights of an area.
    """
    assert domain.grammar is not None
    otherwise = math.exp(domain.weights.reading["off_grammar"])
    joint = np.zeros(len(intents))
    for reading, share in zip(readings, _shares(readings), strict=True):
        labels = domain.grammar.labels_for(reading, domain.language)
        odds = [1 if each in labels else otherwise for each in intents]
        joint += share * reading.lattice.hypothesis.tagged.intents * odds
    return joint / joint.sum()


def _against_grammar(reading: Reading, label: str, domain: Domain) -> Reading:
    assert domain.grammar is not None
    if reading.is_reply or label in domain.grammar.labels_for(reading, domain.language):
        return reading
    feature = {"off_grammar": 1}
    score = reading.score + domain.weights.score(feature)
    return reading._replace(score=score, whole={**reading.whole, **feature})


def _as_whole(
    reading: Reading, intent: int | None, shape: Mapping[str, Sequence[int]], domain: Domain
) -> Reading:
    """The reading with its request, and with the features that no single candidate has."""
    hypothesis = reading.lattice.hypothesis
    candidates = with_pieces_doubted(reading.candidates, domain.labelled_slots)
    counts = Counter([each.span.name for each in candidates])
    if reading.lattice.sharing:
        candidates = with_shared_words(candidates, reading.lattice.sharing)
    whole: dict[str, float] = {}
    if asked := [each.span.name for each in candidates if "expected" in each.context]:
        whole["repeated_reply"] = len(asked) - len({*asked})
    if not reading.is_reply:
        whole["unseen_shape"] = _unseen_shape(counts, shape, domain)
        if intent is not None:
            whole["intent"] = math.log(max(hypothesis.tagged.intents[intent], _LEAST_SHARE))
    return Reading(
        lattice=reading.lattice,
        candidates=candidates,
        score=reading.score + domain.weights.score(whole),
        request=tuple(sorted([each.identity(hypothesis) for each in candidates])),
        whole=whole,
    )


def _splits_separate_values(reading: Reading) -> bool:
    """Whether each split of a compound lies between known values of two different slots."""
    split = reading.lattice.hypothesis
    if split.split_from is None:
        return True
    uncut = {word.start for word in split.split_from.words}
    spans = [
        each.span
        for each in reading.candidates
        if each.meaning.value is not None and each.meaning.match in _GAZETTEER_MATCHES
    ]
    between = {a.end for a, b in pairwise(spans) if a.end == b.start and a.name != b.name}
    return all(word.start in uncut or place in between for place, word in enumerate(split.words))


def _unseen_shape(
    counts: Mapping[str, int], shape: Mapping[str, Sequence[int]], domain: Domain
) -> float:
    """The slots that come more or less often than they ever did with this intent.

    They count for more where the intent had more examples.
    """
    if not shape:
        return 0
    examples = sum(next(iter(shape.values())))
    unseen = len([name for name, times in shape.items() if not times[0] and name not in counts])
    for name, count in counts.items():
        times = shape.get(name)
        unseen += not times[min(count, MOST_COUNTED)] if times else name in domain.labelled_slots
    return unseen * math.log1p(examples)
