"""From an n-best list to its requests, each with only the words that the speaker stands by.

The model gives each word a stance. A step uses those and the values to edit each hypothesis, or to
cut it up, and what is left is decoded afresh. A fluent single request goes through no step.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...text.cue_words import cue_words
from ...text.stances import Stance
from ..deadline import check_time
from ..limits import LIMITS
from .choosing import Choice, choose
from .coordination import by_objects, by_requests
from .domain import Domain
from .exclusions import without_exclusions
from .hypotheses import Hypothesis
from .lattice import Lattice
from .repairs import corrected, without_fillers, without_refusal
from .speech import Mood, Part, Remarks, Speech

_Step = Callable[[Speech], list[Part]]
# Each step, and the stances that call for it. Too many slots for one request call for any.
_STEPS: Sequence[tuple[_Step, set[Stance]]] = (
    (without_fillers, {Stance.FILLER}),
    (without_refusal, {Stance.CORRECTION, Stance.RULED_OUT, Stance.NEGATED}),
    (by_requests, {Stance.NEXT}),
    (corrected, {Stance.CORRECTION, Stance.RULED_OUT}),
    (without_exclusions, {Stance.CORRECTION, Stance.RULED_OUT}),
    (by_objects, set()),
)
_REPEATED = corrected, by_objects  # These take one correction, or one object, at a time.


class Clause(NamedTuple):
    """One request of an utterance, or what seems to be one."""

    choice: Choice
    lattices: Sequence[Lattice] = ()
    remarks: Mapping[Hypothesis, Remarks] = {}

    def remarks_on(self, hypothesis: Hypothesis) -> Remarks:
        return self.remarks.get(hypothesis, Remarks())

    def votes(self, domain: Domain) -> dict[Hypothesis, float]:
        """Each hypothesis's share, by the recogniser alone.

        The decoder's own shares would not do: it favours a hypothesis that lost its `not`.
        """
        hypotheses = [each.hypothesis for each in self.lattices]
        odds = [math.exp(domain.weights.score(each.prior)) for each in hypotheses]
        return {each: own / sum(odds) for each, own in zip(hypotheses, odds, strict=True)}


@dataclass(frozen=True)
class ClauseFinder:
    """The finder of the requests in one n-best list."""

    read: Callable[[Sequence[Hypothesis]], Sequence[Lattice]]  # It tags new hypotheses too.
    intents: Sequence[str]
    domain: Domain
    expected: Collection[str]

    def clauses(self, lattices: Sequence[Lattice]) -> list[Clause]:
        clauses = [Clause(self._choose(lattices), lattices)]
        if lattices[0].hypothesis.tagged.stances is None:
            return clauses
        if _ends_in_spelling(clauses[0].choice, self.domain.language):
            return [Clause(clauses[0].choice)]
        for step, stances in _STEPS:
            rounds = LIMITS.most_edits if step in _REPEATED else 1
            clauses = [new for each in clauses for new in self._after(step, stances, each, rounds)]
        return clauses

    def _after(
        self, step: _Step, stances: set[Stance], clause: Clause, rounds: int
    ) -> list[Clause]:
        """The clauses that a step makes of one, in at most so many rounds."""
        hypotheses = [each.hypothesis for each in clause.lattices]
        slots = [each.span.name for each in clause.choice.best.candidates]
        has_cue = any(not stances.isdisjoint(each.stances) for each in hypotheses)
        is_overfull = len({*slots}) < len(slots) or not self.domain.go_together(slots)
        if not rounds or not (has_cue or is_overfull):
            return [clause]
        check_time()
        # A split compound that the choice had no use for may have no reading at all.
        lattices = (
            each
            for each in clause.lattices
            if each.hypothesis.split_from is None or each.hypothesis in clause.choice.hypotheses
        )
        parts = {each.hypothesis: step(self._speech(each, clause)) for each in lattices}
        if all(_is_unchanged(each, own) for each, own in parts.items()):
            return [clause]
        counts: Counter[int] = Counter()
        votes = clause.votes(self.domain)
        for each, own in parts.items():
            counts.update({len(own): votes[each]})
        [(count, _)] = counts.most_common(1)
        agreeing = {each: own for each, own in parts.items() if len(own) == count}
        made = [
            self._clause({each: own[place] for each, own in agreeing.items()}, clause)
            for place in range(count)
        ]
        *done, last = made  # Only the last can have more for this step to do.
        return [*done, *self._after(step, stances, last, rounds - 1)]

    def _clause(self, parts: Mapping[Hypothesis, Part], whole: Clause) -> Clause:
        remarks = {}
        for each, part in parts.items():
            mood = Remarks(mood=Mood.of(each, part.places) if part.keeps_mood else Mood())
            remarks[each.part(part.places)] = whole.remarks_on(each) | part.remarks | mood
        lattices = self.read(list(remarks))
        return Clause(self._choose(lattices), lattices, remarks)

    def _speech(self, lattice: Lattice, clause: Clause) -> Speech:
        is_chosen = lattice is clause.choice.best.lattice
        values = (clause.choice if is_chosen else self._choose([lattice])).best.candidates
        intent = clause.choice.intent_among(self.intents) or ""
        return Speech(lattice.hypothesis, values, intent, self.domain, self.expected)

    def _choose(self, lattices: Sequence[Lattice]) -> Choice:
        return choose(lattices, self.intents, self.domain, self.expected)


def _is_unchanged(hypothesis: Hypothesis, parts: Sequence[Part]) -> bool:
    (places, remarks, _), *others = parts
    return not others and remarks == Remarks() and [*places] == [*range(len(hypothesis.words))]


def _ends_in_spelling(choice: Choice, language: str) -> bool:
    """Whether a reply ends by spelling a value, with no cue before that.

    Misheard letters look like anything, so the stances mean nothing there.
    """
    last, words = choice.best.candidates[-1:], choice.hypothesis.bare
    if not (choice.best.is_reply and "spelled" in last[0].meaning.features):
        return False
    _, start, end = last[0].span
    return end == len(words) and cue_words(language).reversing.isdisjoint(words[:start])
