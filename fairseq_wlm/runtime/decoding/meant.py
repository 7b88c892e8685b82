"""Whether the speaker meant a request: it may be negated, asked about, or not fully understood."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...text.cue_words import cue_words
from ...text.iob import Span
from ...text.stances import Stance
from ...text.words import join_words
from ..limits import LIMITS
from ..schema.answer import RejectionReason
from .clauses import Clause
from .deciding import Judge, Question, Verdict
from .domain import Domain
from .habits import Habits
from .hypotheses import Hypothesis
from .lattice import SlotCandidate
from .speech import Mood, places_of, slots_of

_EDITING = [Stance.CORRECTION, Stance.RULED_OUT, Stance.NEXT]


def verdict_on(clause: Clause, judge: Judge, expected: Collection[str]) -> Verdict:
    """The judge's verdict on a clause's words, amended by what the speaker did with them."""
    if not clause.lattices:
        return judge.verdict(clause.choice, expected)
    domain, intent = judge.domain, clause.choice.intent_among(judge.intents) or ""
    chosen, votes, habits = (
        clause.choice.hypothesis,
        clause.votes(domain),
        domain.habits.get(intent),
    )
    moods = [Mood.of(each).at_least(clause.remarks_on(each).mood) for each in votes]
    mood = Mood(*(np.array([*votes.values()]) @ moods).tolist())
    ceiling = max(1 - max(sum(mood), _chance_of_edit(clause)), 0)
    verdict = judge.verdict(clause.choice, expected, ceiling)
    if reason := _rejection(mood, chosen, habits or Habits(), domain):
        return replace(verdict, decision="reject", confidence=0.0, questions=(), reason=reason)
    questions = [
        *clause.remarks_on(chosen).questions,
        *_unread_cues(clause, votes, habits, domain),
        *_rival_values(clause, intent, domain),
    ]
    if verdict.decision == "reject" or not questions:
        return verdict
    earlier = [each for each in verdict.questions if each.reason != "unsure"]
    return replace(verdict, decision="ask", confidence=0.0, questions=[*questions, *earlier])


def about_other_clauses(
    verdicts: Sequence[Verdict], clauses: Sequence[Clause], judge: Judge
) -> list[Question]:
    """The questions on how one clause bears on another, such as a rejected one on a request."""
    if all(each.decision == "reject" for each in verdicts):
        return []
    universal = cue_words(judge.domain.language).universal
    questions = list(_about_pronouns(clauses, judge.intents, judge.domain))
    for place, (verdict, clause) in enumerate(zip(verdicts, clauses, strict=True)):
        if verdict.decision != "reject":
            continue
        if verdict.reason == "negated" and not place:
            # `don't X, do Y` is plain. After `and`, or with `all`, the negation may reach further.
            later = clauses[1].choice.hypothesis
            is_joined = clauses[1].remarks_on(later).follows_conjunction
            if not is_joined and universal.isdisjoint(later.bare):
                continue
        words = join_words(clause.choice.hypothesis.texts)
        questions.append(Question("unread", slot=None, words=words))
    return questions


def _about_pronouns(
    clauses: Sequence[Clause], intents: Sequence[str], domain: Domain
) -> Iterator[Question]:
    """A question for each pronoun that may be an earlier value: `turn on the lamp and dim it`."""
    pronouns = cue_words(domain.language).pronouns
    for earlier, later in pairwise(each.choice for each in clauses):
        unsaid = slots_of(earlier.best.candidates) - slots_of(later.best.candidates)
        shape = domain.shapes.get(later.intent_among(intents) or "", {})
        words = zip(later.hypothesis.bare, later.hypothesis.stances, strict=True)
        for word, stance in words if not unsaid.isdisjoint(shape) else ():
            if word in pronouns and stance is not Stance.ASIDE:
                yield Question("unread", slot=None, words=word)


def _rejection(
    mood: Mood, chosen: Hypothesis, habits: Habits, domain: Domain
) -> RejectionReason | None:
    """Why a clause is no request. If the intent's examples are worded so, it may still be one."""
    if sum(mood) <= 1 / 2:
        return None
    if mood.cancelled >= 1 / 2:
        return "cancelled"
    if mood.question > mood.negated:
        return None if habits.has_questions or habits.is_report else "question"
    cues = cue_words(domain.language).reversing.intersection(chosen.bare)
    return None if habits.is_report or (cues and cues <= {*habits.cues}) else "negated"


def _unread_cues(
    clause: Clause, votes: dict[Hypothesis, float], habits: Habits | None, domain: Domain
) -> Iterator[Question]:
    """A question for each cue word that nothing explains, in the chosen hypothesis or in most."""
    if habits and habits.is_report:
        return
    # A model from before habits were stored knows only the words of all its examples.
    usual = habits.cues if habits else domain.words
    best = clause.choice.best
    chosen, shares = clause.choice.hypothesis, Counter[str]()
    in_values = {
        place
        for each in best.candidates
        for place in places_of(each)
        if _holds(each, chosen, place)
    }
    explained = {chosen.bare[place] for place in in_values}
    for each, share in votes.items():
        places = _cue_places(each, domain)
        if each is chosen:
            shares.update({each.bare[place]: 1 for place in places if place not in in_values})
        else:
            shares.update({each.bare[n]: share for n in places if each.bare[n] not in explained})
    for word, share in shares.items():
        if share >= 1 / 2 and word not in usual:
            yield Question("unread", slot=None, words=word)


def _cue_places(each: Hypothesis, domain: Domain) -> list[int]:
    """The places of the reversing and question words that the model is not sure are idle."""
    table = cue_words(domain.language)
    asking = table.question_word(each.bare, domain.language)
    places = [n for n, word in enumerate(each.bare) if word in table.reversing or n == asking]
    places = [n for n in places if n > each.opening or each.bare[n] not in table.looking_back]
    stances = each.tagged.stances
    if stances is None:
        return places
    return [
        n for n in places if stances[n, [Stance.ASIDE, Stance.FILLER]].sum() < LIMITS.sure_stance
    ]


def _holds(value: SlotCandidate, each: Hypothesis, place: int) -> bool:
    """Whether a word belongs to a value. A tagger may take any word into a slot with no list."""
    if value.meaning.match != "none" or value.meaning.doubt or each.tagged.stances is None:
        return True
    return each.tagged.stances[place, Stance.MEANT] >= LIMITS.sure_stance


def _rival_values(clause: Clause, intent: str, domain: Domain) -> Iterator[Question]:
    """A question for each slot whose values cannot all be one request's, as the examples show."""
    shape, chosen = domain.shapes.get(intent, {}), clause.choice.hypothesis
    by_slot = defaultdict(list)
    for each in clause.choice.best.candidates:
        by_slot[each.span.name].append(each)
    if not domain.go_together(by_slot):  # Two requests may have been taken for one.
        strays = (values[0] for name, values in by_slot.items() if name not in shape)
        yield from (Question("unsure", each.span.name, each) for each in strays)
    for name, values in by_slot.items():
        if values[1:] and name in shape and not shape[name][-1]:
            whole = values[0]._replace(span=Span(name, values[0].span.start, values[-1].span.end))
            options = [
                e.meaning.value or join_words(chosen.texts[slice(*e.span[1:])]) for e in values
            ]
            yield Question("ambiguous", name, whole._replace(mention=None), options)


def _chance_of_edit(clause: Clause) -> float:
    """The probability that some word, which no step took for one, is a cue after all."""
    chosen = clause.choice.hypothesis
    if chosen.tagged.stances is None:
        return 0
    known = {
        place
        for each in clause.choice.best.candidates
        if each.meaning.match in ("exact", "synonym") and len(places_of(each)) > 1
        for place in places_of(each)
    }
    chances = chosen.tagged.stances[:, _EDITING].sum(axis=1)
    chances[: chosen.opening + 1] = 0  # There is nothing before these for them to edit.
    chances[list(known)] = 0
    return float(chances.max(initial=0))
