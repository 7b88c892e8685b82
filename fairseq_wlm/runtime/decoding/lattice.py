"""A hypothesis's lattice: the spans that may be slots, and what the tags say of each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...text.iob import Span
from ..backend import Array
from ..values.resolver import Meaning
from ..values.types import Mention


class TagPenalties:
    """Limits on how far a slot's values may overrule the tagger, in nats.

    They were chosen on development data.
    """

    word = 6.0  # The most that one word's tag can count against a path.
    span = 6.0  # The most that all its tags can count against a declared value, spelled in full.
    beam = 7.0  # A span is tried if its tags are no worse than this.
    open_beam = 4.0  # The same, for a slot of which the user has declared nothing.
    rejection = 5.0  # For leaving out a span that cannot be its slot.
    # A bonus for each code symbol of an out-of-vocabulary word that a closed slot covers. It is
    # under `MatchWeights.differing`, so that a value gains nothing by taking in a word beside it.
    oov_bonus = 0.15
    unlikely = 0.01  # A span is tried if a word of it has its tag with this probability.
    joining = 0.1  # The share of a B- tag's probability that counts as I-, and the reverse.


class SlotCandidate(NamedTuple):
    """An arc of the lattice: a span of words, as one value of one slot."""

    span: Span
    meaning: Meaning | None  # None where the words cannot be that slot, and are left out.
    score: float  # A log-probability, up to a constant.
    mention: Mention | None = None  # The phrase that a typed slot's value was read from.
    is_plain: bool = False  # Whether that phrase is of the slot's type, whatever the tags say.


class TagScores(NamedTuple):
    """The tagger's log scores for one hypothesis, relative to each word's best tag."""

    states: (
        Array  # For each word: column 2n begins slot n, 2n + 1 continues it, the last is outside.
    )
    places: Mapping[str, int]  # Each slot's n.
    outside: Sequence[float]  # The last column.

    def of_proposal(self, span: Span, penalty: float = TagPenalties.span) -> float:
        """The score of a span that its words propose, at most `penalty` under leaving them out."""
        name, start, end = span
        outside = sum(self.outside[start:end])
        if (
            name not in self.places
        ):  # The tagger has no tag for it, so only other slots' tags count.
            return max(outside, -TagPenalties.rejection / 2)
        begins = 2 * self.places[name]
        own = self.states[start, begins] + self.states[start + 1 : end, begins + 1].sum()
        return max(float(own), outside - penalty)
