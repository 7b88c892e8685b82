"""A hypothesis's lattice: the spans that may be slots, each with a meaning and its features."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...text.iob import Span
from ..values.meaning import Features, Meaning
from ..values.types import Mention
from .hypotheses import Hypothesis

Identity = tuple[str, Any]  # A slot's name, and what tells its value from another.


class SlotCandidate(NamedTuple):
    """An arc of the lattice: a span of words, as one value of one slot."""

    span: Span
    meaning: Meaning
    # The features of its place in the sentence, against leaving its words outside any slot.
    context: Features
    mention: Mention | None = None  # The phrase that a typed slot's value was read from.
    is_plain: bool = False  # Whether that phrase is of the slot's type, whatever the tags say.
    certainty: float = 1  # The tagger's own probability for it, if it has no rival candidate.
    domains: Sequence[str] = ()  # Those of the device that it names, if they are known.

    def with_context(self, **features: float) -> "SlotCandidate":
        return self._replace(context={**self.context, **features})

    def identity(self, hypothesis: Hypothesis) -> Identity:
        """What it says, which candidates in other hypotheses may say too."""
        name, start, end = self.span
        if self.meaning.doubt:
            return name, f"?{self.meaning.doubt}"
        value = self.meaning.value
        return name, hypothesis.letters(start, end) if value is None else str(value)


class Lattice(NamedTuple):
    hypothesis: Hypothesis
    features: Features  # Those of the reading that has no slot.
    candidates: Sequence[SlotCandidate]
    # Words that no reading may leave outside: the tagger gave them a slot, and nothing disputes it.
    settled: frozenset[int] = frozenset()
    tags_probability: float = 1  # Of the tags that no candidate disputes.
    sharing: Sequence[SlotCandidate] = ()  # Typed phrases that come with others in the same words.


def overlaps(span: Span, start: int, end: int) -> bool:
    return span.start < end and start < span.end
