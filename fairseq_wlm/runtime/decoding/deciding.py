"""The decision: to act on the chosen request, to ask about it, or to reject it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...text.request import means_out_of_scope
from ..limits import LIMITS
from ..schema.answer import Decision, DoubtReason, RejectionReason
from ..values.likeness import is_name
from ..values.resolver import Resolver
from .choosing import Choice
from .confidence import features_of, probability_of
from .domain import Domain
from .lattice import SlotCandidate
from .rejection import is_out_of_scope
from .replies import meaningful_words


class Question(NamedTuple):
    """Something to ask the speaker."""

    reason: DoubtReason
    slot: str | None  # None for the intent.
    candidate: SlotCandidate | None = None  # It has the words, if there are any.
    options: Sequence[Any] = ()
    words: str | None = None  # For words that are no candidate's.


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    confidence: float
    slots: Sequence[tuple[SlotCandidate, float]]  # Those that stand, each with its probability.
    questions: Sequence[Question]
    reason: RejectionReason | None = None


class Judge(NamedTuple):
    """All that decides on a choice, for one call."""

    intents: Sequence[str]
    domain: Domain
    resolvers: Mapping[str, Resolver]
    act_from: float

    def verdict(self, choice: Choice, expected: Collection[str], ceiling: float = 1) -> Verdict:
        """The decision. `ceiling` is the probability that the words were meant as they stand."""
        intent = choice.intent_among(self.intents)
        slots, questions = settled_slots(choice)
        if (
            not self._is_bare_value(choice, intent)
            and is_out_of_scope(choice, intent, self.domain)
            and not self._fits_template(choice, intent)
        ):
            return Verdict(
                "reject", confidence=0.0, slots=slots, questions=(), reason="out_of_scope"
            )
        questions += self._missing(choice, intent, expected)
        questions += self._against_templates(choice, intent, is_in_doubt=bool(questions))
        if questions:  # As it stands, the request is not the one that was meant.
            return Verdict("ask", confidence=0.0, slots=slots, questions=questions)
        confidence = probability_of(features_of(choice), self.domain)
        ceilings = (_ceiling(choice, *each) for each in slots)
        confidence = min(confidence, choice.intent_probability, *ceilings)
        if confidence >= self.act_from > ceiling:
            return Verdict("ask", ceiling, slots, [Question("unsure", slot=None)])
        confidence = min(confidence, ceiling)
        if confidence >= self.act_from:
            return Verdict("act", confidence, slots, questions=())
        question = self._weakest_link(choice, slots)
        if confidence < LIMITS.least_for_guess:
            slots = [
                e for e in slots if e[0] is not question.candidate or e[0].meaning.match != "sound"
            ]
        return Verdict("ask", confidence, slots, [question])

    def _is_bare_value(self, choice: Choice, intent: str | None) -> bool:
        """Whether it is a reply, or only listed values. It is ours, if barer than any example."""
        if choice.best.is_reply:
            return True
        if means_out_of_scope(intent):
            return False
        listed = {
            word
            for (name, start, end), meaning, *_ in choice.best.candidates
            if meaning.features.get("exact") and self.resolvers[name].is_closed
            for word in range(start, end)
        }
        return bool(listed) and listed >= {
            *meaningful_words(choice.hypothesis, self.domain.language)
        }

    def _fits_template(self, choice: Choice, label: str | None) -> bool:
        """Whether it has known values among mostly the templates' words, however odd it is."""
        grammar, own = self.domain.grammar, choice.best
        if grammar is None or label is None or "off_grammar" in own.whole:
            return False
        stray = list(grammar.stray_words(label, own, self.domain.language))
        has_value = any(each.meaning.value is not None for each in own.candidates)
        return has_value and len(stray) <= len(own.lattice.hypothesis.words) / 3

    def _against_templates(
        self, choice: Choice, label: str | None, is_in_doubt: bool
    ) -> list[Question]:
        """The questions on a reading that no template gives, or that has words which none has."""
        grammar, best = self.domain.grammar, choice.best
        if grammar is None or label is None or best.is_reply:
            return []
        if "off_grammar" in best.whole:
            lacking = [Question("missing", name) for name in grammar.lacking(label, best)]
            return (
                lacking if lacking or is_in_doubt else [Question("unsure", None, options=[label])]
            )
        stray = " ".join(grammar.stray_words(label, best, self.domain.language))
        return [Question("unread", slot=None, words=stray)] if stray else []

    def _missing(
        self, choice: Choice, intent: str | None, expected: Collection[str]
    ) -> list[Question]:
        """The slots that the intent needs, or that were asked for, and that nothing fills."""
        if choice.best.is_reply:  # The rest of the request came in an earlier turn.
            return []
        own, said = (
            self.domain.shapes.get(intent or "", {}),
            {c.span.name for c in choice.best.candidates},
        )
        needed = [name for name in expected if name in own and said.isdisjoint(expected)]
        for name, resolver in self.resolvers.items():
            required = resolver.settings.required
            if required is True:  # A slot that no example labels may go with any intent.
                needed += [name] if name in own or name not in self.domain.labelled_slots else []
            elif required and intent in required:
                needed.append(name)
        return [Question("missing", name) for name in dict.fromkeys(needed) if name not in said]

    def _weakest_link(
        self, choice: Choice, slots: Sequence[tuple[SlotCandidate, float]]
    ) -> Question:
        """What to confirm, where nothing is amiss but the confidence is low."""
        disputed = [each for each in slots if _has_rival(choice, *each)]
        weakest = min(disputed or slots, key=_firmness, default=None)
        if weakest is None or choice.intent_probability < _firmness(weakest):
            ranked = (-choice.intents).argsort(kind="stable")[: LIMITS.most_options].tolist()
            likely = (n for n in ranked if choice.intents[n] >= LIMITS.least_option)
            return Question("unsure", slot=None, options=[self.intents[n] for n in likely])
        candidate, _ = weakest
        reason: DoubtReason = "ambiguous" if disputed else "unsure"
        return Question(reason, candidate.span.name, candidate, _options(choice, candidate))


def settled_slots(choice: Choice) -> tuple[list[tuple[SlotCandidate, float]], list[Question]]:
    """The slots whose values stand, and a question for each value that is in doubt."""
    slots, questions = [], []
    for each in choice.best.candidates:
        meaning, share = each.meaning, choice.support(each)
        reason = meaning.doubt
        if meaning.match == "sound":
            if _has_rival(choice, each, share):
                reason = "ambiguous"
            elif share < 1 / 2:
                reason = "unlisted" if _may_be_unlisted(choice, each) else "unsure"
        if not reason:
            slots.append((each, share))
        if reason or meaning.options:  # Words that are near a value of an open list still stand.
            options = _options(choice, each)
            questions.append(Question(reason or "ambiguous", each.span.name, each, options))
    return slots, questions


def _ceiling(choice: Choice, candidate: SlotCandidate, share: float) -> float:
    """The most that a request's confidence can be, for one of its values."""
    is_cut = candidate.meaning.value is not None and candidate.context.get("cuts_name")
    if is_cut or candidate.meaning.features.get("other_name"):
        # No list can show that there is no `Maria Taylor`, or `Maria Teller Junior`.
        return 1 / 2
    return share if candidate.meaning.value and _has_rival(choice, candidate, share) else 1


def _firmness(slot: tuple[SlotCandidate, float]) -> float:
    """A value's probability, which is halved if no list or type has the words as heard."""
    candidate, share = slot
    return share / 2 if candidate.meaning.match in ("sound", "none") else share


def _has_rival(choice: Choice, candidate: SlotCandidate, share: float) -> bool:
    """Whether another value is nearly as likely, or is a name that sounds nearly the same."""
    is_near_miss = candidate.meaning.match == "sound"
    for rival, odds in choice.rivals(candidate):
        value, features = rival.meaning.value, rival.meaning.features
        is_alike = features.get("dissimilarity", 1) <= 1 - LIMITS.near_name
        is_namesake = is_near_miss and is_alike and is_name(value)
        least = LIMITS.namesake_odds if is_namesake else LIMITS.rival_odds
        if value is not None and odds >= share * least:
            return True
    return False


def _may_be_unlisted(choice: Choice, candidate: SlotCandidate) -> bool:
    return any(each.meaning.doubt == "unlisted" for each, _ in choice.rivals(candidate)[:1])


def _options(choice: Choice, candidate: SlotCandidate) -> list[Any]:
    """The values to offer for a slot, the likeliest first."""
    own, rivals = candidate.meaning, [each.meaning.value for each, _ in choice.rivals(candidate)]
    values = [*own.options, *rivals] if own.doubt != "unlisted" else [*rivals, *own.options]
    options: list[Any] = []
    for each in (own.value, *values):
        options += [] if each is None or each in options else [each]
    return options[: LIMITS.most_options]
