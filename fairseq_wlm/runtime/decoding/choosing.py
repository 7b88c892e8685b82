"""The choice of one request from a whole n-best list.

A beam search finds the few best paths through each hypothesis's lattice. A request's probability is
the sum over the paths that give it, in any hypothesis, so that three hypotheses which mishear one
value in three ways still agree.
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
from .domain import MOST_COUNTED, Domain
from .hypotheses import Hypothesis
from .lattice import SlotCandidate
from .typed_slots import with_pieces_doubted


class VoteWeights:
    """The log-linear weights of a hypothesis's vote, in nats. Chosen on development data."""

    evidence = 0.5  # How much of a hypothesis's best score counts towards its vote.
    oov_word = 1.0  # Against a hypothesis, for each out-of-vocabulary word.
    # Against each slot that comes a number of times that it never did with this intent in
    # training. It is multiplied by the log of the number of the intent's examples.
    unseen_shape = 0.5


_BEAM = 8.0  # In nats.
_MOST_PATHS = 8
_GAZETTEER_MATCHES = ("exact", "synonym", "sound")

_Value = tuple[str, Any]  # A slot's name, and what tells its value from another.


class LatticePath(NamedTuple):
    """A path through a lattice, as a linked list of its candidates from last to first."""

    score: float
    last: SlotCandidate | None = None
    before: "LatticePath | None" = None

    def candidates(self) -> list[SlotCandidate]:
        found, path = [], self
        while path.before is not None:
            found += [path.last] if path.last else []
            path = path.before
        return found[::-1]

    def evidence(self) -> float:
        """The score without length bonuses, so that no hypothesis wins by a wordier number."""
        return self.score - sum(c.meaning.length_bonus for c in self.candidates() if c.meaning)


class Choice(NamedTuple):
    """The decoder's result: the request, and the hypothesis that supports it best."""

    hypothesis: Hypothesis
    intents: Array  # Their probabilities.
    slots: Sequence[tuple[SlotCandidate, float]]  # Each with its probability.
    probability: float  # Of all the slots together.
    rejected: int = 0  # Spans that could not be their slots.
    shape_penalty: float = 0  # In nats: see `VoteWeights.unseen_shape`.
    other_hypotheses: Sequence[Hypothesis] = ()
    doubts: Sequence[SlotCandidate] = ()  # Spans that are their slots', but give no value.

    def with_slots(self, more: Sequence[SlotCandidate]) -> "Choice":
        """The choice with more slots or doubts, which are as likely as the request."""
        if not more:
            return self
        doubts = [each for each in more if each.meaning and each.meaning.doubt]
        slots = [*self.slots, *((each, self.probability) for each in more if each not in doubts)]
        slots.sort(key=lambda slot: (slot[0].span.start, slot[0].span.end))
        return self._replace(slots=slots, doubts=[*self.doubts, *doubts])


def choose(
    hypotheses: Sequence[Hypothesis],
    found: Sequence[tuple[Sequence[float], Sequence[SlotCandidate]]],
    intents: Sequence[str],
    domain: Domain,
) -> Choice:
    """The likeliest request. `found` has each hypothesis's lattice, from `SpanFinder.find`."""
    paths_of = {h: _best_paths(h, *each) for h, each in zip(hypotheses, found, strict=True)}
    for each in hypotheses:
        if each.split_from:  # Either the split copy votes, or its original does.
            is_split_right = _splits_separate_values(each, paths_of[each][0])
            del paths_of[each.split_from if is_split_right else each]
    hypotheses, path_lists = [*paths_of], [*paths_of.values()]
    votes = np.array(
        [
            each.weight
            + VoteWeights.evidence * best.evidence()
            - VoteWeights.oov_word * sum(each.is_oov)
            for each, (best, *_) in zip(hypotheses, path_lists, strict=True)
        ]
    )
    by_intent = softmax(votes)[:, None] * np.stack([each.tagged.intents for each in hypotheses])
    intent = int(by_intent.sum(axis=0).argmax()) if intents else None
    shape = domain.shapes.get("" if intent is None else intents[intent], {})
    weights = softmax(votes) if intent is None else by_intent[:, intent]

    requests: dict[tuple[_Value, ...], float] = defaultdict(float)
    # For each request, its likeliest path: that path's share, hypothesis, candidates and penalty.
    best: dict[tuple[_Value, ...], tuple[float, Hypothesis, list[SlotCandidate], float]] = {}
    for each, weight, paths in zip(hypotheses, weights.tolist(), path_lists, strict=True):
        odds = [math.exp(path.score - paths[0].score) for path in paths]
        for path, path_odds in zip(paths, odds, strict=True):
            candidates = with_pieces_doubted(path.candidates(), domain.labelled_slots)
            request = tuple(sorted(_value(each, c) for c in candidates if c.meaning))
            shape_penalty = _shape_penalty(request, shape, domain)
            share = weight * path_odds / sum(odds) * math.exp(-min(shape_penalty, 100))
            requests[request] += share
            if request not in best or share > best[request][0]:
                best[request] = share, each, candidates, shape_penalty
    request, total = max(requests, key=requests.__getitem__), sum(requests.values())
    _, hypothesis, candidates, shape_penalty = best[request]
    support: Counter[_Value] = Counter()
    for values, share in requests.items():
        support.update(dict.fromkeys(values, share / total))
    doubts = [each for each in candidates if each.meaning and each.meaning.doubt]
    filled = [each for each in candidates if each.meaning and not each.meaning.doubt]
    slots = [(each, support[_value(hypothesis, each)]) for each in filled]
    return Choice(
        hypothesis=hypothesis,
        intents=by_intent.sum(axis=0),
        slots=slots,
        probability=requests[request] / total,
        rejected=len(candidates) - len(slots),
        shape_penalty=shape_penalty,
        other_hypotheses=[each for each in hypotheses if each is not hypothesis],
        doubts=doubts,
    )


def _best_paths(
    hypothesis: Hypothesis, outside: Sequence[float], candidates: Sequence[SlotCandidate]
) -> list[LatticePath]:
    """A beam search of the lattice, which keeps the best path to each set of slot values."""
    ending = defaultdict(list)
    for each in candidates:
        digest = _digest(_value(hypothesis, each)) if each.meaning else 0
        ending[each.span.end].append((each, digest))
    # beams[n] has the paths over the first n words, each after the sum of its values' digests.
    beams = [[(0, LatticePath(0.0))]]
    for end, score in enumerate(outside, 1):
        check_time()
        steps = [(path.score + score, values, path.last, path.before) for values, path in beams[-1]]
        for each, value in ending.get(end, ()):
            paths = beams[each.span.start]
            steps += [
                (path.score + each.score, values + value, each, path) for values, path in paths
            ]
        steps.sort(key=lambda step: -step[0])
        kept: dict[int, LatticePath] = {}
        for total, values, last, before in steps:
            if total < steps[0][0] - _BEAM or len(kept) == _MOST_PATHS:
                break
            if values not in kept:
                kept[values] = LatticePath(total, last, before)
        beams.append(list(kept.items()))
    return [path for _, path in beams[-1]]


def _splits_separate_values(split: Hypothesis, best: LatticePath) -> bool:
    """Whether each split of a compound lies between known values of two different slots."""
    assert split.split_from is not None
    uncut = {word.start for word in split.split_from.words}
    spans = [
        c.span for c in best.candidates() if c.meaning and c.meaning.match in _GAZETTEER_MATCHES
    ]
    between = {a.end for a, b in pairwise(spans) if a.end == b.start and a.name != b.name}
    return all(word.start in uncut or place in between for place, word in enumerate(split.words))


def _value(hypothesis: Hypothesis, candidate: SlotCandidate) -> _Value:
    """A candidate's identity across hypotheses: its slot, and its value or else its spelling."""
    name, start, end = candidate.span
    if candidate.meaning and candidate.meaning.doubt:
        return name, f"?{candidate.meaning.doubt}"
    if candidate.meaning and candidate.meaning.value is not None:
        return name, str(candidate.meaning.value)
    return name, "".join(key.letters for key in hypothesis.keys[start:end])


def _digest(value: _Value) -> int:
    """A hash that can be summed to identify a set of values.

    Sums of Python's own `hash` collide when two values swap slots, and differ between runs.
    """
    return int.from_bytes(blake2b(repr(value).encode(), digest_size=8).digest(), "big")


def _shape_penalty(
    request: Sequence[_Value], shape: Mapping[str, Sequence[int]], domain: Domain
) -> float:
    """The cost of each slot that comes more or less often than it ever did with this intent."""
    if not shape:
        return 0
    counts = Counter(name for name, _ in request)
    examples = sum(next(iter(shape.values())))
    unseen = sum(not times[min(counts.get(name, 0), MOST_COUNTED)] for name, times in shape.items())
    unseen += sum(name not in shape and name in domain.labelled_slots for name in counts)
    return VoteWeights.unseen_shape * unseen * math.log1p(examples)
