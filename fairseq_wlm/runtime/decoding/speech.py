"""One hypothesis as the speaker said it: its words with their stances, and its values."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ...text.cue_words import CueWords, cue_words
from ...text.stances import Stance
from ...text.words import join_words
from ..limits import LIMITS
from ..schema.answer import DoubtReason
from .deciding import Question
from .domain import Domain
from .habits import Habits
from .hypotheses import Hypothesis
from .lattice import SlotCandidate

_AS_LISTED = ("exact", "synonym", "pattern")


class Mood(NamedTuple):
    """The probabilities that some words are no command."""

    negated: float = 0
    question: float = 0
    cancelled: float = 0

    @classmethod
    def of(cls, each: Hypothesis, places: Sequence[int] | None = None) -> "Mood":
        """The mood of a hypothesis or of some of its words, leaving aside any courtesies."""
        stances = each.tagged.stances
        if stances is None:
            return cls()
        sums = (stances if places is None else stances[list(places)]).sum(axis=0).tolist()
        total = max(sum(sums) - sums[Stance.ASIDE] - sums[Stance.FILLER] - sums[Stance.NEXT], 1)
        return cls(negated=sums[Stance.NEGATED] / total, question=sums[Stance.QUESTION] / total)

    def at_least(self, other: "Mood") -> "Mood":
        return Mood(*map(max, self, other))


@dataclass(frozen=True)
class Remarks:
    """What was said of a request, in words that are no longer part of it."""

    excluded: Sequence[tuple[Hypothesis, SlotCandidate]] = ()
    questions: Sequence[Question] = ()
    mood: Mood = Mood()  # noqa: RUF009 (it is immutable)
    follows_conjunction: bool = False

    def __or__(self, more: "Remarks") -> "Remarks":
        return replace(
            self,
            excluded=(*self.excluded, *more.excluded),
            questions=(*self.questions, *more.questions),
            mood=self.mood.at_least(more.mood),
            follows_conjunction=self.follows_conjunction or more.follows_conjunction,
        )


class Part(NamedTuple):
    """Some of a hypothesis's words, which are to be decoded as a request of their own."""

    places: Sequence[int]  # In the order in which they are to be read.
    remarks: Remarks = Remarks()
    keeps_mood: bool = True  # Whether a negation or a question still holds for these words.


@dataclass(frozen=True)
class Speech:
    hypothesis: Hypothesis
    values: Sequence[SlotCandidate]  # Those of its best reading, in order.
    intent: str  # Empty, for a model without intents.
    domain: Domain
    expected: Collection[str]  # The slots that were just asked for.

    @property
    def words(self) -> Sequence[str]:
        return self.hypothesis.bare

    @property
    def table(self) -> CueWords:
        return cue_words(self.domain.language)

    @property
    def habits(self) -> Habits:
        return self.domain.habits.get(self.intent, Habits())

    @property
    def shape(self) -> Mapping[str, Sequence[int]]:
        return self.domain.shapes.get(self.intent, {})

    @cached_property
    def stances(self) -> list[Stance]:
        """The likeliest stances, but none that cuts into a known value: `fish and chips`."""
        stances = list(self.hypothesis.stances)
        for each in self.values:
            _, start, end = each.span
            own = {*stances[start:end]}
            has_cue = self.has_cue_word(places_of(each))
            if each.meaning.match in _AS_LISTED and (has_cue or Stance.RULED_OUT not in own):
                first = stances[start] if stances[start] is Stance.NEXT else Stance.MEANT
                stances[start:end] = [first] + [Stance.MEANT] * (end - start - 1)
        return stances

    def runs(self, stance: Stance) -> Iterator[range]:
        """Each run of words that have a stance, with any fillers within it."""
        places = (n for n, each in enumerate(self.stances) if each is not Stance.FILLER)
        for own, group in groupby(places, key=self.stances.__getitem__):
            if own is stance:
                run = list(group)
                yield range(run[0], run[-1] + 1)

    def values_within(self, start: int, end: int) -> list[SlotCandidate]:
        return [each for each in self.values if start <= each.span.start and each.span.end <= end]

    def content(self, places: Iterable[int]) -> list[int]:
        """The places that are no courtesy, hesitation or mark."""
        idle = Stance.ASIDE, Stance.FILLER
        return [each for each in places if self.words[each] and self.stances[each] not in idle]

    def only_leads_in(self, places: range) -> bool:
        """Whether some words add nothing, being articles or words that were said before."""
        known = self.table.articles.union(self.words[: places.start])
        return all(self.words[each] in known for each in self.content(places))

    def has_cue_word(self, places: range) -> bool:
        return not self.table.reversing.isdisjoint(self.words[places.start : places.stop])

    def is_firm(self, cue: range, stance: Stance) -> bool:
        """Whether a cue is beyond doubt, as it must be to do away with a request or a value."""
        stances = self.hypothesis.tagged.stances
        assert stances is not None
        return self.has_cue_word(cue) or stances[cue, stance].min() >= LIMITS.sure_stance

    def comes_once(self, slot: str) -> bool:
        """Whether the intent's examples have the slot, and never twice."""
        return slot in self.shape and not self.shape[slot][-1]

    def question(self, reason: DoubtReason, places: range, slot: str | None = None) -> Question:
        """A question about some words."""
        return Question(reason, slot, words=join_words(self.hypothesis.texts[n] for n in places))


def places_of(value: SlotCandidate) -> range:
    return range(value.span.start, value.span.end)


def slots_of(values: Iterable[SlotCandidate]) -> set[str]:
    return {each.span.name for each in values}
