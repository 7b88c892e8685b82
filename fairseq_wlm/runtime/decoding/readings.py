"""A semi-Markov beam search for the few best readings of one hypothesis."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from types import MappingProxyType
from typing import NamedTuple

from ..deadline import check_time
from ..limits import LIMITS
from ..values.meaning import Features
from .lattice import Identity, Lattice, SlotCandidate
from .weights import Weights


class Reading(NamedTuple):
    """One way to understand one hypothesis."""

    lattice: Lattice
    candidates: Sequence[SlotCandidate]
    score: float
    request: tuple[Identity, ...] = ()  # What it says, in a form that other readings can share.
    # The features that it has only as a whole, such as its intent's.
    whole: Features = MappingProxyType({})

    def parts(self) -> Iterator[Features]:
        yield from (self.lattice.features, self.whole)
        for each in self.candidates:
            yield from (each.meaning.features, each.context)

    def features(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for each in self.parts():
            total.update(each)
        return total

    @property
    def is_reply(self) -> bool:
        return any("reply" in each.context for each in self.candidates)


class _Path(NamedTuple):
    """A path over the first words, as a linked list of its candidates from last to first."""

    score: float
    digest: int = 0  # The sum of its values' digests.
    last: SlotCandidate | None = None
    before: "_Path | None" = None

    def candidates(self) -> list[SlotCandidate]:
        found, path = [], self
        while path.last is not None and path.before is not None:
            found.append(path.last)
            path = path.before
        return found[::-1]


def best_readings(lattice: Lattice, weights: Weights) -> list[Reading]:
    """The best reading for each set of slot values, the best first."""
    base = weights.score(lattice.features)
    scored = [
        (each, weights.score(each.meaning.features) + weights.score(each.context))
        for each in lattice.candidates
    ]
    if all(each.span.start in lattice.settled for each in lattice.candidates):
        return [Reading(lattice, lattice.candidates, base + sum(score for _, score in scored))]
    ending = defaultdict(list)
    for each, score in scored:
        if score > -LIMITS.beam or each.span.start in lattice.settled:  # Or leaving it out wins.
            digest = _digest(each.identity(lattice.hypothesis))
            ending[each.span.end].append((each, score, digest))
    beams = [[_Path(base)]]  # beams[n] has the paths over the first n words.
    for end in range(1, len(lattice.hypothesis.words) + 1):
        paths = [] if end - 1 in lattice.settled else beams[-1]
        if end in ending:
            check_time()
            paths = _pruned(
                paths
                + [
                    _Path(path.score + score, path.digest + digest, each, path)
                    for each, score, digest in ending[end]
                    for path in beams[each.span.start]
                ]
            )
        beams.append(paths)
    return [Reading(lattice, path.candidates(), path.score) for path in beams[-1]]


def _pruned(paths: list[_Path]) -> list[_Path]:
    paths.sort(key=lambda path: -path.score)
    kept: dict[int, _Path] = {}
    for path in paths:
        if path.score < paths[0].score - LIMITS.beam or len(kept) == LIMITS.most_readings:
            break
        kept.setdefault(path.digest, path)
    return list(kept.values())


@lru_cache(maxsize=1 << 12)
def _digest(value: Identity) -> int:
    """A hash that can be summed to identify a set of values.

    Sums of Python's own `hash` collide when two values swap slots, and differ between runs.
    """
    return int.from_bytes(blake2b(repr(value).encode(), digest_size=8).digest(), "big")
