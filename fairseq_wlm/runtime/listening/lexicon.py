"""The words and values that a domain's language model knows, in the form in which it reads them."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import regex

from ...text.normalization import Normalization
from ...text.numbers.language import can_spell, language_of
from ...text.numbers.reading import with_digits
from ...text.words import CHARACTER
from ..values.catalogue import Catalogue

NUMBER = "<number>"  # The class of all number words, so that the examples favour no sum.
_SILENT = regex.compile(r"[^\p{L}\p{M}\p{N}']+")
_UNSPACED = regex.compile(CHARACTER.pattern.replace(r"\X", "."))
_DIGITS = regex.compile(r"\d+")
_LAST = "\U0010ffff"


def as_spoken(text: str) -> str:
    """A text with nothing that cannot be heard: in lower case, and with spaces for marks.

    Each character is changed by itself, so a text's form is that of its tokens joined.
    """
    return _UNSPACED.sub(r" \g<0> ", _SILENT.sub(" ", text.casefold().replace("\u2019", "'")))


def class_of(slot: str) -> str:
    """The word that stands for any value of a slot."""
    return f"<slot:{slot}>"


def starting_with(ordered: Sequence[str], prefix: str) -> range:
    """The places of the texts that begin with `prefix`."""
    return range(bisect_left(ordered, prefix), bisect_left(ordered, prefix + _LAST))


class WordClass(NamedTuple):
    """The phrases that one word of the language model stands for."""

    lists: Sequence[Sequence[str]]  # Each is sorted, and each phrase ends in a space.
    is_open: bool = False  # Whether any other word may come in its place.

    def share(self, prefix: str) -> float:
        """The weight of the phrases that begin with `prefix`.

        It is more than their share of a long list, since Whisper has paid for their rarity already.
        """
        found = sum(len(starting_with(each, prefix)) for each in self.lists)
        return found and math.sqrt(found / sum(map(len, self.lists)))

    def share_of_whole(self, phrase: str) -> float:
        is_listed = any(phrase in self._first_two(each, phrase) for each in self.lists)
        return is_listed and math.sqrt(1 / sum(map(len, self.lists)))

    def has_longer(self, phrase: str) -> bool:
        return any(e != phrase for each in self.lists for e in self._first_two(each, phrase))

    @staticmethod
    def _first_two(ordered: Sequence[str], prefix: str) -> list[str]:
        return [ordered[place] for place in starting_with(ordered, prefix)[:2]]

    def with_catalogue(self, catalogue: Catalogue, language: str) -> "WordClass":
        """The class with a catalogue's values. Those of a whole list leave no others."""
        wordings = [*catalogue.listed, *(() if catalogue.is_whole else catalogue.seen)]
        own = _phrases(form for each in wordings for form in _spellings(each, language))
        return WordClass(
            lists=[*(() if catalogue.is_whole else self.lists), own],
            is_open=self.is_open if catalogue.closed is None else not catalogue.closed,
        )


@cache
def number_words(language: str) -> frozenset[str]:
    numbers = (*range(101), 1000, 1_000_000) if can_spell(language) else ()
    spelled = Normalization.of_values(language).apply(list(map(str, numbers))).tokens
    return frozenset(as_spoken(" ".join(spelled)).split())


def number_class(language: str) -> WordClass:
    return WordClass([_phrases([*number_words(language), "0"])])


def as_one_digit(word: str) -> str:
    """Any run of digits is the same member of the class of numbers."""
    return _DIGITS.sub("0", word)


def _spellings(wording: str, language: str) -> set[str]:
    """A value as it is listed, and with its numbers the other way: `12 ounce`, `twelve ounce`."""
    if _DIGITS.search(wording):
        spelled = Normalization.of_values(language).apply(wording.split()).tokens
        return {wording, " ".join(spelled)}
    has_number = not number_words(language).isdisjoint(as_spoken(wording).split())
    if has_number and (rules := language_of(language)).has_parser:
        return {wording, with_digits(wording, rules)}
    return {wording}


def _phrases(texts: Iterable[str]) -> list[str]:
    words = (as_spoken(each).split() for each in texts)
    return sorted({" ".join(each) + " " for each in words if each})
