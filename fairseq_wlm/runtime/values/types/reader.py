"""The reader of one utterance's typed values. A slot gets a whole phrase from it, or nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from ....errors import WlmError
from ....text.words import DEFAULT_LANGUAGE
from . import amounts, durations, grammars, leftovers, periods
from .analysis import Analysis, analyse, may_mention
from .days import MONTHS
from .grammars import CALENDAR_TYPES, NO_VALUE, TYPES, Value
from .numerals import is_numeric
from .phrases import GLUE, Phrase
from .ranges import Range
from .schedule import Schedule
from .sentence import Sentence

# Words around a value that leave it as it is. `before` and `under` would change it.
_ROUGHLY = {"about", "around", "approximately", "roughly", "exactly", "just", "only", "like"}
_HARMLESS = {*GLUE, *_ROUGHLY, "for", "by", "or", "so", "please"}
_HARMLESS_BESIDE = {
    "number": {"number", "times", "grand", *amounts.MEASURES},
    "ordinal": {"my", "number", "place", "1"},
    "money": {"worth"},
    "date": {"until", "starting", "in"},
    "time": {"until", "starting", "in", "ish"},
    "duration": {"in", "after", "within", "next", "last", "past", "another", "long", "ago", "later"}
    | {"now"},
    "period": {"in", "during", "over", "throughout", "within"},
}
_ONLY_OF_PERIODS = ("since", "before", "after")
_FRACTIONS = ("half", "quarter")
_BEFORE_LENGTH = ("for", "stay", "staying", "book", "rent")
_LENGTH_AND_START = re.compile(r"(?P<length>.+) (?:from (?!now|today).+|tomorrow|yesterday)")
MOST_CHARACTERS = 160  # In a text that is parsed as one value.


class Mention(NamedTuple):
    """A phrase as a value of one type. Its places count words."""

    start: int
    end: int
    value: Value | None  # None if it cannot be read.
    figures: range  # Its place among the figures, of which one word may hold several.
    core: tuple[int, int]  # The words of those figures. The tags may have added `about`.
    extent: tuple[int, int]  # Its words, with any beside it that belong to it.
    # The words of the extent that it leaves unread. It is a piece, unless other slots take them.
    rest: Sequence[int] = ()

    @property
    def is_whole(self) -> bool:
        return self.value is not None and not self.rest


class _Source(NamedTuple):
    """Figures that are of one type, and the phrase or range that gives their value."""

    start: int
    end: int
    given_by: Phrase | Range
    is_clear: bool


class Reader:
    """The typed values in some words, said at the moment `now`.

    `kinds` are the types that some slot has. A phrase of one of them is not offered as another,
    so `$20` is a number only where there is no slot for money.
    """

    def __init__(
        self,
        words: Sequence[str],
        now: datetime,
        language: str = DEFAULT_LANGUAGE,
        kinds: Collection[str] = (),
    ) -> None:
        self._words, self._language = tuple(words), language
        self._now, self._kinds = now, kinds
        self._known_sources: dict[str, list[_Source]] = {}
        self._sources_at: dict[str, dict[int, list[_Source]]] = {}  # For each type and word.
        self._mentions: dict[tuple[str, _Source, str | None], Mention] = {}

    @cached_property
    def _analysis(self) -> Analysis:
        return analyse(self._words, self._language)

    @cached_property
    def _sentence(self) -> Sentence:
        return self._analysis.sentence

    def find(self, kind: str, prefer: str | None = None) -> list[Mention]:
        """Each phrase that is plainly of a type, in order, whether or not it can be read."""
        if not may_mention(kind, self._words, self._language):
            return []
        found = []
        for source in self._sources(kind):
            if source.is_clear:
                mention = self._mention(kind, source, prefer)
                is_guess = self._is_a_guess(kind, source)
                found.append(mention._replace(value=None) if is_guess else mention)
        return found

    def loose_numbers(self) -> list[Mention]:
        """The numbers that count no noun, and are plainly of no other type."""
        return [
            each
            for each in self.find("number")
            if self._sentence.ends_freely(each.figures.stop)
            and (phrase := self._analysis.phrase_at[each.figures.start]).is_bare
            and not self._analysis.main_kind(phrase)
        ]

    def overlapping(self, kind: str, start: int, end: int, prefer: str | None) -> list[Mention]:
        """Each phrase of a type that has some of the words from `start` to `end`."""
        if kind not in self._sources_at:
            self._sources_at[kind] = defaultdict(list)
            for each in self._sources(kind):
                for word in range(*self._sentence.words_of(each.start, each.end)):
                    self._sources_at[kind][word].append(each)
        sources = (each for word in range(start, end) for each in self._sources_at[kind][word])
        return [self._mention(kind, each, prefer) for each in dict.fromkeys(sources)]

    def read(self, kind: str, start: int, end: int, prefer: str | None = None) -> Mention | None:
        """The words from `start` to `end` as one value, if they hold a phrase and nothing else."""
        inside = self._sentence.within(start, end)
        if not inside:
            return None
        for mention in self.overlapping(kind, start, end, prefer):
            if self._stands_for(kind, mention.figures, inside):
                core = max(start, mention.start), min(end, mention.end)
                return mention._replace(start=start, end=end, core=core)
        piece = self._piece(kind, inside, prefer)
        return piece and piece._replace(start=start, end=end)

    def splits_number(self, edge: int) -> bool:
        """Whether the edge before a word lies within a number, as in `twenty | five`."""
        return any(each.start < edge < each.end for each in self._sentence.figures)

    # What may be of a type.

    def _sources(self, kind: str) -> list[_Source]:
        if kind not in self._known_sources:
            finders = {"number": self._numbers, "ordinal": self._numbers, "period": self._periods}
            found = finders.get(kind, self._phrases)(kind) if self._analysis.phrases else ()
            self._known_sources[kind] = sorted(found, key=lambda each: each.start)
        return self._known_sources[kind]

    def _is_taken(self, phrase: Phrase, kind: str) -> bool:
        """Whether the phrase is plainly of another type, for which there is a slot."""
        others = self._analysis.clear_kinds[phrase] - {kind, "number", "ordinal"}
        return not others.isdisjoint(self._kinds)

    def _phrases(self, kind: str) -> Iterator[_Source]:
        analysis = self._analysis
        for phrase in analysis.phrases:
            clear = analysis.clear_kinds[phrase]
            found = analysis.range_of.get(phrase)
            if kind in clear:
                is_edge = found and (found.is_closed or found.opener in _ONLY_OF_PERIODS)
                is_clear = not (is_edge and "period" in self._kinds)
                if found and all(each.is_bare for each in found.phrases):  # `from 4 to 10`
                    is_clear = is_clear and not (found.is_closed and "number" in self._kinds)
                yield _Source(phrase.start, phrase.end, phrase, is_clear)
            elif kind in phrase.kinds and not (phrase.is_bare and self._is_measure(phrase, kind)):
                yield _Source(phrase.start, phrase.end, phrase, is_clear=False)
            elif kind == "date" and "period" in clear and not periods.is_in_hours(phrase.said):
                # `next week` names no day, so a date slot must ask which, unless it is said too.
                is_clear = not (self._is_taken(phrase, kind) or analysis.clear("date"))
                yield _Source(phrase.start, phrase.end, phrase, is_clear)
            elif kind == "duration" and (inner := self._duration_within(phrase)):
                yield _Source(inner.start, inner.end, inner, not self._is_taken(phrase, kind))

    def _is_measure(self, phrase: Phrase, kind: str) -> bool:
        """Whether a bare numeral is plainly something else: `20 %`, or an hour for a sum."""
        other = self._analysis.main_kind(phrase) not in (None, kind)
        return self._sentence.after(phrase.end) in amounts.MEASURES or (
            other and " " in phrase.said
        )

    def _duration_within(self, phrase: Phrase) -> Phrase | None:
        """The duration in `in 2 hours`, `3 days ago` or `the next 2 weeks`."""
        if phrase.kinds.isdisjoint(CALENDAR_TYPES) or (
            "time" in phrase.kinds and not _is_shift(phrase)
        ):
            return None
        spans = (
            (start, end)
            for start in range(phrase.start, phrase.end)
            for end in range(phrase.end, start, -1)
        )
        return next(filter(None, (self._as_phrase("duration", *span) for span in spans)), None)

    def _as_phrase(self, kind: str, start: int, end: int) -> Phrase | None:
        said = self._sentence.said(start, end)
        is_match = grammars.matches(kind, said, self._sentence.language)
        return Phrase(start, end, said, frozenset((kind,))) if is_match else None

    def _numbers(self, kind: str) -> Iterator[_Source]:
        """The phrases that are numbers or ordinals, and the numerals within other phrases."""
        analysis = self._analysis
        for phrase in analysis.phrases:
            main = analysis.main_kind(phrase)
            found = analysis.range_of.get(phrase)
            is_loose_range = found and found.is_closed and all(e.is_bare for e in found.phrases)
            is_free = main is None or bool(is_loose_range)
            is_offered = is_free or not (main in CALENDAR_TYPES or self._is_taken(phrase, kind))
            if kind in phrase.kinds:
                is_offered = is_offered or (kind == "ordinal" and not self._is_taken(phrase, kind))
                is_clear = is_offered and kind in analysis.clear_kinds[phrase]
                yield _Source(phrase.start, phrase.end, phrase, is_clear)
                continue
            for place in range(phrase.start, phrase.end):
                is_numeral = is_numeric(self._sentence.texts[place])
                if is_numeral and (inner := self._as_phrase(kind, place, place + 1)):
                    is_clear = is_offered and (kind == "number" or not inner.is_bare)
                    yield _Source(place, place + 1, inner, is_clear)

    def _periods(self, kind: str) -> Iterator[_Source]:
        """The ranges, and each period, day or part of a day that is in none."""
        analysis = self._analysis
        schedule = Schedule(analysis, self._now, prefer=None)
        for found in analysis.ranges:
            is_taken = not found.is_closed and any(self._is_taken(e, kind) for e in found.phrases)
            is_clear = found.opener in _ONLY_OF_PERIODS or not is_taken
            yield _Source(found.start, found.end, found, is_clear)
        # A day is no period of its own where it dates some hours: `tomorrow from 2 to 4`.
        hours = [each for each in analysis.clear("time") if each in analysis.range_of]
        hours += analysis.day_parts
        try:
            dating = {schedule.date_with(each) for each in hours}
        except NO_VALUE:
            dating = set()
        starts = {found.start for found in analysis.ranges if found.is_closed}
        for phrase in analysis.phrases:
            if phrase in analysis.range_of or phrase.kinds.isdisjoint(("period", "date")):
                continue
            clear = analysis.clear_kinds[phrase]
            is_part = bool(periods.day_part(phrase.said.rpartition(" ")[2]))
            is_clear = bool(clear & {"period", "date"}) and phrase not in dating
            is_clear = is_clear and not self._is_narrowed(phrase, starts)
            if is_part:  # Beside a time, it only says the half of the day.
                is_clear = is_clear and not analysis.clear("time")
            else:
                is_clear = is_clear and not self._is_taken(phrase, kind)
            yield _Source(phrase.start, phrase.end, phrase, is_clear)

    def _is_narrowed(self, phrase: Phrase, range_starts: Collection[int]) -> bool:
        """Whether a period only places the next: `last year in march`, `in may from 5 to 9`."""
        if phrase.said in MONTHS:
            return phrase.end in range_starts
        return phrase.said.endswith(" year") and self._sentence.after(phrase.end, 1) in MONTHS

    def _is_a_guess(self, kind: str, source: _Source) -> bool:
        """Whether the phrase has another reading, so that only the tags can vouch for this one."""
        if not isinstance(phrase := source.given_by, Phrase):
            return False
        if kind == "number":  # `one fifty` may be 150, 1.50 or two numbers.
            return phrase.said.count(" ") == 1 and "period" not in phrase.kinds
        # `for a week from friday` may be a stay, or a day.
        found = _LENGTH_AND_START.fullmatch(phrase.said)
        if kind != "date" or not found or self._sentence.before(phrase.start) not in _BEFORE_LENGTH:
            return False
        return grammars.matches("duration", found["length"], self._sentence.language)

    # Their values.

    def _mention(self, kind: str, source: _Source, prefer: str | None) -> Mention:
        key = kind, source, prefer
        if key not in self._mentions:
            self._mentions[key] = self._described(
                value=self._value(kind, source.given_by, prefer),
                figures=range(source.start, source.end),
                unread=self._unread(kind, source),
            )
        return self._mentions[key]

    def _described(self, value: Value | None, figures: range, unread: Sequence[int]) -> Mention:
        sentence = self._sentence
        start, end = sentence.words_of(figures.start, figures.stop)
        places = [*figures, *unread]
        meaningful = (sentence.figures[n] for n in unread if sentence.texts[n] not in _HARMLESS)
        rest = sorted({word for each in meaningful for word in range(each.start, each.end)})
        is_cut_word = any(start <= word < end for word in rest)  # No other slot can take that.
        return Mention(
            start=start,
            end=end,
            value=None if is_cut_word or (unread and not rest) else value,
            figures=figures,
            core=(start, end),
            extent=sentence.words_of(min(places), max(places) + 1),
            rest=rest,
        )

    def _unread(self, kind: str, source: _Source) -> list[int]:
        """The figures beside a source that belong to its value."""
        outer = self._analysis.phrase_at.get(source.start)
        is_within = kind in ("number", "ordinal") and outer != source.given_by
        main = self._analysis.main_kind(outer) if outer and is_within else None
        if outer is None or main is None:
            first, last = leftovers.extent(self._analysis, kind, source.start, source.end)
            return [*range(first, source.start), *range(source.end, last)]
        if main in ("date", "period"):
            return []
        # The 20 of `20 dollars` is a whole number, and that of `20 dollars 50` is not.
        texts = self._sentence.texts
        return [
            place
            for place in range(*leftovers.extent(self._analysis, main, outer.start, outer.end))
            if place != source.start and (is_numeric(texts[place]) or texts[place] in _FRACTIONS)
        ]

    def _value(self, kind: str, given_by: Phrase | Range, prefer: str | None) -> Value | None:
        schedule = Schedule(self._analysis, self._now, prefer)
        try:
            if isinstance(given_by, Range):
                return schedule.range_of(given_by)
            if kind == "date":
                is_period = "period" in given_by.kinds and "date" not in given_by.kinds
                return None if is_period else schedule.date_of(given_by, "time" in self._kinds)
            if kind == "time":
                return schedule.time_of(given_by)
            if kind == "period":
                return schedule.period_of(given_by)
            return grammars.amount(kind, given_by.said, self._sentence.language)
        except NO_VALUE:
            return None

    # Spans that the tags propose.

    def _stands_for(self, kind: str, phrase: range, inside: Sequence[int]) -> bool:
        """Whether some figures say a phrase, give or take words that leave its value as it is."""
        texts = self._sentence.texts
        if not all(self._is_harmless(kind, place) for place in inside if place not in phrase):
            return False
        shared = [place for place in inside if place in phrase]
        if len(shared) == len(phrase):
            return True
        # The tags may leave a unit to another slot, as in `[20](amount) [euros](currency)`.
        if not shared or any(is_numeric(texts[place]) for place in phrase if place not in shared):
            return False
        left_out = self._sentence.said(phrase.start, shared[0])
        is_shifted = not durations.UNITS.keys().isdisjoint(left_out.split())
        return not is_shifted and bool(self._as_phrase(kind, shared[0], shared[-1] + 1))

    def _is_harmless(self, kind: str, place: int) -> bool:
        text = self._sentence.texts[place]
        if text in _HARMLESS or text in _HARMLESS_BESIDE[kind]:
            return True
        # A date and its time are resolved together, so either slot may hold both.
        phrase = self._analysis.phrase_at.get(place)
        if phrase is None or kind not in CALENDAR_TYPES:
            return kind == "number" and bool(phrase) and not is_numeric(text)
        other = self._analysis.main_kind(phrase)
        partner = {"date": "time", "time": "date", "period": "date"}[kind]
        return other == partner or bool(periods.day_part(phrase.said))

    def _piece(self, kind: str, inside: Sequence[int], prefer: str | None) -> Mention | None:
        """A part of a longer phrase, which holds if other slots take the rest."""
        texts = self._sentence.texts
        said = [place for place in inside if texts[place] not in _HARMLESS]
        outer = self._analysis.phrase_at.get(said[0]) if said else None
        if outer is None or said[-1] >= outer.end or kind == "period":
            return None
        piece = self._as_phrase(kind, said[0], said[-1] + 1)
        if piece is None or (piece.start, piece.end) == (outer.start, outer.end):
            return None
        unread = [*range(outer.start, piece.start), *range(piece.end, outer.end)]
        value = self._value(kind, piece, prefer)
        return self._described(value, figures=range(piece.start, piece.end), unread=unread)


def _is_shift(phrase: Phrase) -> bool:
    try:
        return durations.shift(phrase.said) is not None
    except NO_VALUE:
        return True


def parse(
    kind: str,
    text: str,
    now: datetime,
    language: str = DEFAULT_LANGUAGE,
    prefer: str | None = None,
) -> Value | None:
    """The value of `text` as one of `TYPES`, or None unless all of it is of that type."""
    if kind not in TYPES:
        raise WlmError(f"{kind!r} is not a type. Use one of {', '.join(TYPES)}.")
    if len(text) > MOST_CHARACTERS:
        return None
    words = text.split()
    mention = Reader(words, now, language).read(kind, 0, len(words), prefer)
    return mention.value if mention and mention.is_whole else None
