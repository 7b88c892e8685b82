"""The candidates of typed slots. Each is a whole phrase, whatever span the tags proposed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from ...text.iob import Span
from ...text.words import join_words
from ..limits import LIMITS
from ..values import types
from ..values.meaning import Meaning
from ..values.resolver import Resolver
from .context import of_unknown_words
from .hypotheses import Hypothesis
from .lattice import SlotCandidate, overlaps
from .tag_scores import TagScores

_NOT_OF_TYPE = Meaning(None, "none", {"not_of_type": 1}, doubt="unread")
_LOOSE_NUMBER = Meaning(None, "none", {"loose_number": 1}, doubt="unread")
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
        best: dict[tuple[Span, range | None], SlotCandidate] = {}
        for span, odds in proposed.items():
            if span.name in self._slots:
                for found in self._from_span(each, reader, span, odds, tags, now):
                    key = _key(found)
                    best[key] = max(best.get(key, found), found, key=lambda c: c.context["tags"])
        for name, (kind, resolver) in self._slots.items():
            # A sum is never idle talk, so it counts even where the tags missed it.
            most_against = 0 if kind == "money" else LIMITS.tag_floor
            for mention in reader.find(kind, resolver.prefers(now)):
                odds = tags.of_span(Span(name, mention.start, mention.end), most_against)
                found = self._candidate(each, name, mention, odds, now)
                if tagged := best.get(_key(found)):
                    if tagged.meaning.value is not None:  # The tags vouch for it.
                        found = tagged
                    found = found.with_context(tags=max(odds, tagged.context["tags"]))
                best[_key(found)] = found._replace(is_plain=not mention.rest)
        for span in (each for each in tags.best_spans if each.name in self._slots):
            whole = [e for e in best.values() if e.span.name == span.name and e.meaning.value]
            if not any(overlaps(e.span, *span[1:]) for e in whole):
                own = self._as_in_template(each, span, tags.of_span(span), now)
                best |= {(span, None): own} if own else {}
        return [*best.values(), *self._loose_numbers(reader, best.values(), tags)]

    def _as_in_template(
        self, each: Hypothesis, span: Span, odds: float, now: datetime
    ) -> SlotCandidate | None:
        """A tagged number of a template's range, where the whole phrase is not in that range.

        Templates read `1 and a half hours` as 1 hour and 30 minutes, and `2700 K` as no million.
        """
        _, resolver = self._slots[span.name]
        beside = (*each.texts[max(span.start - 1, 0) : span.start], *each.texts[span.end :][:1])
        language = each.spelling.language or "en"
        if not resolver.settings.step or any(types.quantities(word, language) for word in beside):
            return None
        meaning = resolver.exact_meaning(each.phrase(span.start, span.end), now)
        return SlotCandidate(span, meaning, {"tags": odds}) if meaning and meaning.value else None

    def _loose_numbers(
        self, reader: types.Reader, found: Collection[SlotCandidate], tags: TagScores
    ) -> Iterator[SlotCandidate]:
        """A doubt for each number that may be a sum, where nothing else is: `pay Sam twenty`."""
        sums = [name for name, (kind, _) in self._slots.items() if kind == "money"]
        if not sums or any(
            c.span.name in sums and (c.is_plain or c.context["tags"] > 0) for c in found
        ):
            return
        for mention in reader.loose_numbers():
            span = Span(sums[0], mention.start, mention.end)
            if not any(overlaps(other, mention.start, mention.end) for other in tags.best_spans):
                yield SlotCandidate(span, _LOOSE_NUMBER, {"tags": 0}, mention)

    def sharing_words(self, found: Sequence[SlotCandidate]) -> list[SlotCandidate]:
        """The plain phrases that lie within another candidate's words, and are no part of it.

        One is the date in a time's `eleven tonight`. Another is the second time in `9am-5pm`.
        """
        valued = [each for each in found if each.mention and each.meaning.value is not None]
        sharing = []
        for each in (each for each in found if each.is_plain and len(valued) > 1):
            if any(_shares_words(each, other) for other in valued):
                kind, _ = self._slots[each.span.name]
                is_alone = sum(other == kind for other, _ in self._slots.values()) == 1
                each = each._replace(meaning=each.meaning._replace(features={}), context={})
                # Of two slots of one type, nothing says which it is.
                sharing.append(each if is_alone else _doubted(each))
        return sharing

    def _reader(self, each: Hypothesis, now: datetime) -> types.Reader:
        return types.Reader(each.texts, now, each.spelling.language or "en", self._kinds)

    def _from_span(
        self,
        each: Hypothesis,
        reader: types.Reader,
        span: Span,
        odds: float,
        tags: TagScores,
        now: datetime,
    ) -> Iterator[SlotCandidate]:
        """The span as a value or a doubt, and each whole phrase that it is a part of."""
        name, start, end = span
        kind, resolver = self._slots[name]
        mention = reader.read(kind, start, end, resolver.prefers(now))
        overlapping = reader.overlapping(kind, start, end, resolver.prefers(now))
        is_piece = any(m.extent[0] < start or end < m.extent[1] for m in overlapping)
        may_be_listed = resolver.has_list and not is_piece
        known = resolver.known_meaning(each.phrase(start, end), now) if may_be_listed else None
        if known and (known.match == "synonym" or mention is None):
            yield SlotCandidate(span, known, {"tags": odds, **of_unknown_words(each, span, known)})
        elif mention:
            yield self._candidate(each, name, mention, odds, now)
        elif not any((m.start, m.end) == (start, end) for m in overlapping):
            yield SlotCandidate(span, _NOT_OF_TYPE, {"tags": odds})
        for whole in overlapping:
            # The words that a longer phrase gains count neither for it nor against it.
            has_span = whole.start <= start and end <= whole.end
            own = odds if has_span else tags.of_span(Span(name, whole.start, whole.end))
            yield self._candidate(each, name, whole, own, now)

    def _candidate(
        self, each: Hypothesis, name: str, mention: types.Mention, odds: float, now: datetime
    ) -> SlotCandidate:
        """A phrase as a slot's value or doubt. `odds` are those of its tags."""
        _, resolver = self._slots[name]
        span = Span(name, mention.start, mention.end)
        text = join_words(each.texts[slice(*mention.core)])
        meaning = resolver.typed_meaning(mention.value, text, now)
        if mention.rest:
            meaning = meaning._replace(features={"typed_piece": 1})
        context = {"tags": odds, **of_unknown_words(each, span, meaning)}
        return SlotCandidate(span, meaning, context, mention)


def with_shared_words(
    path: Sequence[SlotCandidate], sharing: Sequence[SlotCandidate]
) -> Sequence[SlotCandidate]:
    """The path with those of `sharing` that lie within it. No path can hold both."""
    typed = [each for each in path if each.mention and each.meaning.value is not None]
    added: list[SlotCandidate] = []
    for each in sharing:
        is_free = all(_is_apart(each, other) for other in (*typed, *added))
        if is_free and any(overlaps(each.span, *other.span[1:]) for other in typed):
            added.append(each)
    return sorted([*path, *added], key=lambda each: each.span[1:]) if added else path


def _shares_words(one: SlotCandidate, other: SlotCandidate) -> bool:
    return overlaps(one.span, *other.span[1:]) and _is_apart(one, other)


def _is_apart(one: SlotCandidate, other: SlotCandidate) -> bool:
    """Whether two typed candidates are read from different figures."""
    assert one.mention and other.mention
    return {*one.mention.figures}.isdisjoint(other.mention.figures)


def with_pieces_doubted(
    path: Sequence[SlotCandidate], labelled: Collection[str]
) -> Sequence[SlotCandidate]:
    """The path, with a doubt for each piece of a phrase whose rest no other slot explains.

    A known value explains its words, as in `pay Studio 54 20 dollars`. So does a typed slot that is
    among the `labelled`, as in `[1](hours) hour [20](minutes) minutes`.
    """
    if not any(each.mention and each.mention.rest for each in path):
        return path
    explained_by = {
        word: each.span.name
        for each in path
        if not each.meaning.doubt
        if each.meaning.match in _KNOWN_MATCHES
        or (each.meaning.match == "type" and each.span.name in labelled)
        for word in range(each.span.start, each.span.end)
    }
    settled = []
    for each in path:
        name, rest = each.span.name, each.mention.rest if each.mention else ()
        is_piece = any(explained_by.get(word, name) == name for word in rest)
        settled.append(_doubted(each) if is_piece else each)
    return settled


def _doubted(candidate: SlotCandidate) -> SlotCandidate:
    return candidate._replace(meaning=candidate.meaning._replace(value=None, doubt="unread"))


def _key(candidate: SlotCandidate) -> tuple[Span, range | None]:
    """One word may hold several phrases."""
    return candidate.span, candidate.mention and candidate.mention.figures
