"""All that is found in an utterance before any slot or clock is known: its phrases and ranges."""

from functools import cached_property, lru_cache

from ....text.words import Words
from . import clarity, grammars, periods, times
from .figures import is_english, read_figures
from .numerals import is_numeric
from .phrases import Phrase, phrases_in
from .ranges import Range, ranges_in
from .sentence import Sentence

# Where a phrase is plainly of two types, its neighbours take it for the first.
_PRECEDENCE = ("date", "time", "money", "duration", "period")


class Analysis:
    """An utterance's phrases and ranges, with the types that each plainly has."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.phrases = phrases_in(self.sentence)
        self.phrase_at = {
            place: each for each in self.phrases for place in range(each.start, each.end)
        }
        has_day = any(self._names_day(each) for each in self.phrases)
        self.clear_kinds = {
            each: {k for k in each.kinds if clarity.is_clear(k, each, self.sentence, has_day)}
            for each in self.phrases
        }
        self.ranges = [each for each in ranges_in(self.sentence, self.phrases) if self._holds(each)]
        self.range_of = {phrase: each for each in self.ranges for phrase in each.phrases}
        for each in self.ranges:
            self._clarify_ends(each)
        self._clear: dict[str, list[Phrase]] = {}

    def main_kind(self, phrase: Phrase) -> str | None:
        """The type that a phrase plainly has, other than a number."""
        return next((kind for kind in _PRECEDENCE if kind in self.clear_kinds[phrase]), None)

    def clear(self, kind: str) -> list[Phrase]:
        """The phrases that plainly have a type, in order."""
        if kind not in self._clear:
            self._clear[kind] = [each for each in self.phrases if kind in self.clear_kinds[each]]
        return self._clear[kind]

    @cached_property
    def day_parts(self) -> list[Phrase]:
        """Those that are said by themselves, such as `evening`."""
        return [each for each in self.clear("period") if periods.day_part(each.said)]

    @cached_property
    def zones_apart(self) -> set[str]:
        """The zones that are named outside any time, as in `3 pm on friday, pacific time`."""
        timed = {place for each in self.clear("time") for place in range(each.start, each.end)}
        texts = (text for place, text in enumerate(self.sentence.texts) if place not in timed)
        return times.zones_in(" ".join(texts))

    def _names_day(self, phrase: Phrase) -> bool:
        kind = "period" if periods.day_part(phrase.said) else "date"
        return clarity.is_clear(kind, phrase, self.sentence, has_day=False)

    def _holds(self, found: Range) -> bool:
        """Whether a range is plainly one of days or times."""
        if any(self.clear_kinds[each] & {"date", "time", "period"} for each in found.phrases):
            return True
        return found.is_closed and (bool(found.opener) or self.sentence.gap(found.start) > 0)

    def _clarify_ends(self, found: Range) -> None:
        """In a range, an end that is unclear alone has the other's type."""
        for end in filter(None, (found.first, found.last)):
            if end.time:
                self.clear_kinds[end.time].add("time")
            if end.day:
                is_days = "period" in end.day.kinds and "date" not in end.day.kinds
                self.clear_kinds[end.day].add("period" if is_days else "date")


@lru_cache(maxsize=1 << 10)
def analyse(words: Words, language: str) -> Analysis:
    return Analysis(Sentence(read_figures(words, language), language))


def may_mention(kind: str, words: Words, language: str) -> bool:
    """Whether any word suggests a plain phrase of a type. If none does, no analysis is needed."""
    return not is_english(language) or any(kind in _suggested(word, language) for word in words)


@lru_cache(maxsize=1 << 15)
def _suggested(word: str, language: str) -> frozenset[str]:
    kinds: set[str] = set()
    for figure in read_figures([word], language):
        # A bare numeral is plainly a sum only with a unit, which suggests that itself.
        unless = {"money"} if is_numeric(figure.text) else set()
        kinds |= grammars.role_of(figure.text, language).suggests - unless
    if "period" in kinds:  # A date slot asks about any period.
        kinds.add("date")
    if "time" in kinds:  # Two of them make a range.
        kinds.add("period")
    return frozenset(kinds)
