"""An utterance's figures, and what can be told of a place in them from the words beside it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from .days import MONTHS, STEPS, WEEKDAYS
from .tokens import Gap, Token

# Words that a finished phrase may come before. After a number, any other may be what it counts.
_FOLLOWERS = frozenset(
    """please thanks thank ok okay then instead too also only each now again sharp exactly yet
    to for from on in at into by with under until till through around about before after between
    as per since starting and or but so if because when that which the a an this my your our his
    her their every i you we he she it they i'm i'd i'll we'll it's is was are were will would can
    could should works sounds today tomorrow tonight yesterday no not sorry actually""".split()  # noqa: SIM905
).union(WEEKDAYS, STEPS, ("", "-"))
_IRREGULAR_PLURALS = ("people", "children", "men", "women", "feet", "of")


class Sentence:
    """The figures of an utterance. Places count figures, and not words."""

    def __init__(self, figures: Sequence[Token], language: str) -> None:
        self.figures = figures
        self.texts = [each.text for each in figures]
        self.language = language
        self._words = frozenset(self.texts)
        self._gaps = [Gap.STOP, *(each.gap for each in figures[1:]), Gap.STOP]

    def __len__(self) -> int:
        return len(self.figures)

    def said(self, start: int, end: int) -> str:
        return " ".join(self.texts[start:end])

    def gap(self, place: int) -> Gap:
        """The punctuation before a place. The utterance's own edges are stops."""
        return self._gaps[place]

    def before(self, place: int, back: int = 1) -> str:
        """The figure that is `back` before a place, or "" if punctuation comes between."""
        is_cut_off = place < back or any(self._gaps[place - back + 1 : place + 1])
        return "" if is_cut_off else self.texts[place - back]

    def after(self, end: int, ahead: int = 0) -> str:
        """The figure at `end + ahead`, or "" if punctuation comes between it and a phrase's end."""
        is_cut_off = any(self._gaps[end : end + ahead + 1])
        return "" if is_cut_off else self.texts[end + ahead]

    def ends_freely(self, end: int) -> bool:
        """Whether no noun comes at `end`, for a number before it to count."""
        return self.after(end) in _FOLLOWERS

    def is_count(self, place: int) -> bool:
        """Whether the number at a place plainly counts the next word, as in `3 times`."""
        noun = self.after(place + 1)
        if noun in _FOLLOWERS or noun in MONTHS:
            return False
        return noun.endswith("s") or noun in _IRREGULAR_PLURALS or self.texts[place] == "1"

    def has_any(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self._words)

    def within(self, start: int, end: int) -> list[int]:
        """The places of the figures that come from no other words than these."""
        places = (place for word in range(start, end) for place in self._beginning_at[word])
        return sorted(place for place in places if self.figures[place].end <= end)

    @cached_property
    def _beginning_at(self) -> dict[int, list[int]]:
        """For each word, the places of the figures that begin with it."""
        places = defaultdict(list)
        for place, figure in enumerate(self.figures):
            places[figure.start].append(place)
        return places

    def words_of(self, start: int, end: int) -> tuple[int, int]:
        """The words that some figures come from."""
        covered = self.figures[start:end]
        return min(each.start for each in covered), max(each.end for each in covered)
