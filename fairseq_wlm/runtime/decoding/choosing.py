"""One request from all of a recogniser's hypotheses.

Each hypothesis is read in its few best ways. A request's probability is the sum over the readings
that give it, in any hypothesis, so that three which mishear one value in three ways still agree.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array
from ..deadline import check_time
from ..heads import softmax
from .candidates import Candidate
from .domain import MOST_COUNTED, Domain
from .hypotheses import Hypothesis


class Votes:
    """In nats. Chosen on development data."""

    evidence = 0.5  # How much of a hypothesis's best score counts towards its vote.
    unknown_word = 1.0  # Against a hypothesis, for each word that training never had.
    odd_shape = 0.5  # Against slots that never came so with the intent, by the log of its examples.


_BEAM, _MOST_READINGS = 8.0, 8
_KNOWN = ("exact", "synonym", "sound")

_Value = tuple[str, Any]  # A slot's name, and what tells its value from another.


class Reading(NamedTuple):
    score: float
    last: Candidate | None = None
    before: "Reading | None" = None

    def candidates(self) -> list[Candidate]:
        found, reading = [], self
        while reading.before is not None:
            found += [reading.last] if reading.last else []
            reading = reading.before
        return found[::-1]

    def evidence(self) -> float:
        """For its hypothesis, which gains nothing by a number that takes long to say."""
        return self.score - sum(c.meaning.for_length for c in self.candidates() if c.meaning)


class Choice(NamedTuple):
    hypothesis: Hypothesis
    intents: Array  # Their probabilities.
    slots: Sequence[tuple[Candidate, float]]  # Each with its probability.
    probability: float  # Of all the slots together.
    rejected: int = 0  # Spans that could not be their slots.
    oddness: float = 0
    rivals: Sequence[Hypothesis] = ()  # The other hypotheses.


def choose(
    hypotheses: Sequence[Hypothesis],
    found: Sequence[tuple[Sequence[float], Sequence[Candidate]]],
    intents: Sequence[str],
    domain: Domain,
) -> Choice:
    """`found` has each hypothesis's scores outside any slot, and its candidates."""
    read = {h: _best_readings(h, *each) for h, each in zip(hypotheses, found, strict=True)}
    for each in hypotheses:
        if each.whole:
            del read[each.whole if _cuts_part_values(each, read[each][0]) else each]
    hypotheses, readings = [*read], [*read.values()]
    votes = np.array(
        [
            each.weight
            + Votes.evidence * best.evidence()
            - Votes.unknown_word * sum(each.is_unknown)
            for each, (best, *_) in zip(hypotheses, readings, strict=True)
        ]
    )
    by_intent = softmax(votes)[:, None] * np.stack([each.tagged.intents for each in hypotheses])
    intent = int(by_intent.sum(axis=0).argmax()) if intents else None
    shape = domain.shapes.get("" if intent is None else intents[intent], {})
    weights = softmax(votes) if intent is None else by_intent[:, intent]

    requests: dict[tuple[_Value, ...], float] = defaultdict(float)
    best: dict[tuple[_Value, ...], tuple[float, Hypothesis, list[Candidate], float]] = {}
    for each, weight, ways in zip(hypotheses, weights.tolist(), readings, strict=True):
        powers = [math.exp(way.score - ways[0].score) for way in ways]
        for way, power in zip(ways, powers, strict=True):
            candidates = way.candidates()
            request = tuple(sorted(_value(each, c) for c in candidates if c.meaning))
            oddness = _oddness(request, shape, domain)
            share = weight * power / sum(powers) * math.exp(-min(oddness, 100))
            requests[request] += share
            if request not in best or share > best[request][0]:
                best[request] = share, each, candidates, oddness
    request, total = max(requests, key=requests.__getitem__), sum(requests.values())
    _, hypothesis, candidates, oddness = best[request]
    support: Counter[_Value] = Counter()
    for values, share in requests.items():
        support.update(dict.fromkeys(values, share / total))
    slots = [(each, support[_value(hypothesis, each)]) for each in candidates if each.meaning]
    figures = requests[request] / total, len(candidates) - len(slots), oddness
    rivals = [each for each in hypotheses if each is not hypothesis]
    return Choice(hypothesis, by_intent.sum(axis=0), slots, *figures, rivals)


def _best_readings(
    hypothesis: Hypothesis, outside: Sequence[float], candidates: Sequence[Candidate]
) -> list[Reading]:
    """A beam search over ways to cover the words, keeping the best way to each set of values."""
    ending = defaultdict(list)
    for each in candidates:
        digest = _digest(_value(hypothesis, each)) if each.meaning else 0
        ending[each.span.end].append((each, digest))
    beams = [[(0, Reading(0.0))]]  # By the number of words covered, with the sum of the digests.
    for end, score in enumerate(outside, 1):
        check_time()
        steps = [(way.score + score, values, way.last, way.before) for values, way in beams[-1]]
        for each, value in ending.get(end, ()):
            ways = beams[each.span.start]
            steps += [(way.score + each.score, values + value, each, way) for values, way in ways]
        steps.sort(key=lambda step: -step[0])
        kept: dict[int, Reading] = {}
        for total, values, last, before in steps:
            if total < steps[0][0] - _BEAM or len(kept) == _MOST_READINGS:
                break
            if values not in kept:
                kept[values] = Reading(total, last, before)
        beams.append(list(kept.items()))
    return [way for _, way in beams[-1]]


def _cuts_part_values(parted: Hypothesis, best: Reading) -> bool:
    """Whether a known value ends at each of its cuts, and one of another slot begins there."""
    assert parted.whole is not None
    uncut = {word.start for word in parted.whole.words}
    spans = [c.span for c in best.candidates() if c.meaning and c.meaning.match in _KNOWN]
    between = {a.end for a, b in pairwise(spans) if a.end == b.start and a.name != b.name}
    return all(word.start in uncut or place in between for place, word in enumerate(parted.words))


def _value(hypothesis: Hypothesis, candidate: Candidate) -> _Value:
    name, start, end = candidate.span
    if candidate.meaning and candidate.meaning.value is not None:
        return name, str(candidate.meaning.value)
    return name, "".join(key.letters for key in hypothesis.keys[start:end])


def _digest(value: _Value) -> int:
    """Sums of Python's own `hash` collide when two values swap slots, and differ between runs."""
    return int.from_bytes(blake2b(repr(value).encode(), digest_size=8).digest(), "big")


def _oddness(
    request: Sequence[_Value], shape: Mapping[str, Sequence[int]], domain: Domain
) -> float:
    """The cost of each slot that comes more or less often than it ever did with this intent."""
    if not shape:
        return 0
    counts, examples = Counter(name for name, _ in request), sum(next(iter(shape.values())))
    odd = sum(not times[min(counts.get(name, 0), MOST_COUNTED)] for name, times in shape.items())
    known = domain.catalogues
    odd += sum(name not in shape and name in known and bool(known[name].seen) for name in counts)
    return Votes.odd_shape * odd * math.log1p(examples)
