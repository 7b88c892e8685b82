"""The candidates of typed slots. Each is a whole phrase, whatever span the tags proposed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from ...text.iob import Span
from ..values import types
from ..values.resolver import UNMATCHED, Meaning, Resolver
from .hypotheses import Hypothesis
from .lattice import SlotCandidate, TagPenalties, TagScores

_UNREAD = UNMATCHED._replace(doubt="unread")
_KNOWN_MATCHES = ("exact", "synonym", "pattern")


class TypedSlots:
    """The slots whose type is one of `types.TYPES`."""

    def __init__(self, resolvers: Mapping[str, Resolver]) -> None:
        self._slots = {
            name: (kind, each)
            for name, each in resolvers.items()
            if (kind := each.settings.type or "") in types.TYPES
        }
        self._kinds = {kind for kind, _ in self._slots.values()}

    def __contains__(self, name: str) -> bool:
        return name in self._slots

    def candidates(
        self, each: Hypothesis, tags: TagScores, proposed: Mapping[Span, float], now: datetime
    ) -> list[SlotCandidate]:
        """The best candidate for each span that was `proposed`, or is plainly of a slot's type."""
        if not self._slots:
            return []
        reader = self._reader(each, now)
        best: dict[Span, SlotCandidate] = {}
        for span, score in proposed.items():
            if span.name in self._slots:
                for found in self._from_span(each, reader, span, score, tags, now):
                    if found.span not in best or found.score > best[found.span].score:
                        best[found.span] = found
        for name, (kind, resolver) in self._slots.items():
            # A sum is never idle talk, so it counts even where the tags missed it.
            penalty = 0 if kind == "money" else TagPenalties.span
            for mention in reader.find(kind, resolver.settings.prefer):
                found = self._candidate(each, name, mention, now)
                found = found._replace(score=found.score + tags.of_proposal(found.span, penalty))
                tagged = best.get(found.span)
                if tagged and _has_value(tagged):  # The tags vouch for it.
                    found = tagged._replace(score=max(tagged.score, found.score))
                if found.meaning and (not tagged or found.score >= tagged.score):
                    best[found.span] = found._replace(is_plain=not mention.rest)
        return list(best.values())

    def sharing_words(
        self, each: Hypothesis, chosen: Sequence[SlotCandidate], now: datetime
    ) -> list[SlotCandidate]:
        """More slots, for plain phrases within the words of chosen ones, which no path can hold.

        One is the date in a time's `eleven tonight`. Another is the second time in `9am-5pm`.
        """
        typed = [(c.span, c.mention) for c in chosen if c.mention and _has_value(c)]
        if not typed:
            return []
        reader = self._reader(each, now)
        taken = {place for _, mention in typed for place in mention.figures}
        found = []
        for name, (kind, resolver) in self._slots.items():
            is_alone = sum(other == kind for other, _ in self._slots.values()) == 1
            for mention in reader.find(kind, resolver.settings.prefer):
                is_within = any(s.start < mention.end and mention.start < s.end for s, _ in typed)
                if is_within and mention.is_whole and taken.isdisjoint(mention.figures):
                    candidate = self._candidate(each, name, mention, now)
                    # Of two slots of one type, nothing says which it is.
                    found.append(candidate if is_alone else candidate._replace(meaning=_UNREAD))
                    taken.update(mention.figures)
        return [candidate for candidate in found if candidate.meaning]

    def _reader(self, each: Hypothesis, now: datetime) -> types.Reader:
        return types.Reader(each.texts, now, each.spelling.language or "en", self._kinds)

    def _from_span(
        self,
        each: Hypothesis,
        reader: types.Reader,
        span: Span,
        score: float,
        tags: TagScores,
        now: datetime,
    ) -> Iterator[SlotCandidate]:
        """The span as a value or a doubt, and each whole phrase that it is a part of."""
        name, start, end = span
        kind, resolver = self._slots[name]
        mention = reader.read(kind, start, end, resolver.settings.prefer)
        overlapping = reader.overlapping(kind, start, end, resolver.settings.prefer)
        is_piece = any(m.extent[0] < start or end < m.extent[1] for m in overlapping)
        known = None if is_piece else resolver.known_meaning(each.phrase(start, end), now)
        if known and (known.match == "synonym" or mention is None):
            yield SlotCandidate(span, known, score + known.evidence)
        elif mention:
            found = self._candidate(each, name, mention, now)
            yield found._replace(score=found.score + score)
        else:
            yield SlotCandidate(span, _UNREAD, score - TagPenalties.rejection)
        for whole in overlapping:
            if whole.start < start or end < whole.end:
                # The words that it gains were outside the slot, as the tags have it.
                gained = (*tags.outside[whole.start : start], *tags.outside[end : whole.end])
                found = self._candidate(each, name, whole, now)
                if whole.start <= start and end <= whole.end:
                    yield found._replace(score=found.score + score + sum(gained))
                    continue
            found = self._candidate(each, name, whole, now)
            yield found._replace(score=found.score + tags.of_proposal(found.span))

    def _candidate(
        self, each: Hypothesis, name: str, mention: types.Mention, now: datetime
    ) -> SlotCandidate:
        """A phrase as a slot's value or doubt, scored by its own evidence alone."""
        _, resolver = self._slots[name]
        span = Span(name, mention.start, mention.end)
        meaning = resolver.typed_meaning(mention.value, each.phrase(*mention.core), now)
        if meaning is None:
            return SlotCandidate(span, None, -TagPenalties.rejection)
        if mention.rest:  # Or two pieces would outweigh their whole.
            meaning = meaning._replace(evidence=meaning.evidence / 2, length_bonus=0)
        return SlotCandidate(span, meaning, meaning.evidence, mention)


def with_pieces_doubted(
    path: Sequence[SlotCandidate], labelled: Collection[str]
) -> list[SlotCandidate]:
    """The path, with a doubt for each piece of a phrase whose rest no other slot explains.

    A known value explains its words, as in `pay Studio 54 20 dollars`. So does a typed slot that is
    among the `labelled`, as in `[1](hours) hour [20](minutes) minutes`.
    """

    def explains(other: SlotCandidate, name: str) -> bool:
        if other.span.name == name or other.meaning is None or other.meaning.doubt:
            return False
        is_tagged = other.meaning.match == "type" and other.span.name in labelled
        return is_tagged or other.meaning.match in _KNOWN_MATCHES

    settled = []
    for each in path:
        if each.mention and each.mention.rest and each.meaning:
            spans = [other.span for other in path if explains(other, each.span.name)]
            if not all(any(s.start <= word < s.end for s in spans) for word in each.mention.rest):
                each = each._replace(meaning=each.meaning._replace(value=None, doubt="unread"))
        settled.append(each)
    return settled


def _has_value(candidate: SlotCandidate) -> bool:
    meaning: Meaning | None = candidate.meaning
    return meaning is not None and meaning.value is not None
