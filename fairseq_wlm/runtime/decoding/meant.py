"""Whether the speaker meant a request: it may be negated, asked about, or not fully understood."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...text.cue_words import cue_words
from ...text.iob import Span
from ...text.stances import Stance
from ...text.words import join_words
from ..schema.answer import RejectionReason
from .clauses import Clause
from .deciding import Judge, Question, Verdict
from .domain import Domain
from .habits import Habits
from .hypotheses import Hypothesis
from .lattice import Identity
from .speech import Mood, places_of, slots_of
from .stray_cues import stray_cues

_EDITING = [Stance.CORRECTION, Stance.RULED_OUT, Stance.NEXT]


def verdict_on(clause: Clause, judge: Judge, expected: Collection[str]) -> Verdict:
    """The judge's verdict on a clause's words, amended by what the speaker did with them."""
    if not clause.lattices:
        return judge.verdict(clause.choice, expected)
    domain, intent = judge.domain, clause.choice.intent_among(judge.intents) or ""
    chosen, votes = clause.choice.hypothesis, clause.votes(domain)
    habits = domain.habits.get(intent)
    moods = [Mood.of(each).at_least(clause.remarks_on(each).mood) for each in votes]
    mood = Mood(*(np.array([*votes.values()]) @ moods).tolist())
    ceiling = max(1 - max(sum(mood), _chance_of_edit(clause)), 0)
    verdict = judge.verdict(clause.choice, expected, ceiling)
    if reason := _rejection(mood, chosen, habits or Habits(), domain):
        return replace(verdict, decision="reject", confidence=0.0, questions=(), reason=reason)
    questions = [
        *clause.remarks_on(chosen).questions,
        *_remarks_in_others(clause, votes),
        *stray_cues(clause.choice, votes, habits, domain),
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
    questions = [*_about_pronouns(clauses, judge.intents, judge.domain), *_contradictions(clauses)]
    for verdict, clause in zip(verdicts, clauses, strict=True):
        is_first_ban = verdict.reason == "negated" and clause is clauses[0]
        if verdict.decision == "reject" and not (
            is_first_ban and _gives_way(clauses, judge.domain)
        ):
            words = join_words(clause.choice.hypothesis.texts)
            questions.append(Question("unread", slot=None, words=words))
    return questions


def _gives_way(clauses: Sequence[Clause], domain: Domain) -> bool:
    """Whether a ban is simply followed by what to do instead: `don't lock it, open it`.

    After `and` or `or`, it may reach further. Or it may be an exception to a wider request.
    """
    ban, request = (each.choice for each in clauses[:2])
    table = cue_words(domain.language)
    return not (
        clauses[1].remarks_on(request.hypothesis).follows_conjunction
        or (table.universal | table.alternatives).intersection(request.hypothesis.bare)
        or slots_of(ban.best.candidates) - slots_of(request.best.candidates)
        or clauses[2:]
    )


def _contradictions(clauses: Sequence[Clause]) -> Iterator[Question]:
    """A question for each value that one request has, and a later one rules out."""
    wanted: set[Identity] = set()
    for clause in clauses:
        chosen = clause.choice.hypothesis
        for whole, value in clause.remarks_on(chosen).excluded:
            if value.identity(whole) in wanted:
                words = join_words(whole.texts[value.span.start : value.span.end])
                yield Question("exception", value.span.name, words=words)
        wanted.update(clause.choice.best.request)


def _about_pronouns(
    clauses: Sequence[Clause], intents: Sequence[str], domain: Domain
) -> Iterator[Question]:
    """A question for each pronoun that may be an earlier value: `turn on the lamp and dim it`."""
    pronouns = cue_words(domain.language).pronouns
    for earlier, later in pairwise(each.choice for each in clauses):
        unsaid = slots_of(earlier.best.candidates) - slots_of(later.best.candidates)
        shape = domain.shapes.get(later.intent_among(intents) or "", {})
        words, stances = later.hypothesis.bare, later.hypothesis.stances
        for place, word in enumerate(words) if not unsaid.isdisjoint(shape) else ():
            is_in_courtesy = {*stances[max(place - 1, 0) : place + 1]} == {Stance.ASIDE}
            if word in pronouns and not is_in_courtesy:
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


def _remarks_in_others(clause: Clause, votes: Mapping[Hypothesis, float]) -> Iterator[Question]:
    """A question if other hypotheses rule something out, and the chosen one has lost that."""
    remarks = {each: own for each in votes if (own := clause.remarks_on(each)).excluded}
    if clause.choice.hypothesis not in remarks and sum(map(votes.__getitem__, remarks)) >= 1 / 3:
        whole, value = next(iter(remarks.values())).excluded[0]
        words = join_words(whole.texts[value.span.start : value.span.end])
        yield Question("exception", value.span.name, words=words)


def _rival_values(clause: Clause, intent: str, domain: Domain) -> Iterator[Question]:
    """A question for each slot whose values cannot all be one request's, as the examples show."""
    shape, chosen = domain.shapes.get(intent, {}), clause.choice.hypothesis
    by_slot = defaultdict(list)
    for each in clause.choice.best.candidates:
        by_slot[each.span.name].append(each)
    # Two requests may have been taken for one, or a verb may not go with its second object.
    if clause.remarks or not domain.go_together(by_slot):
        strays = (
            values[0]
            for name, values in by_slot.items()
            if name in domain.labelled_slots - {*shape}
        )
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
