"""Splitting of words that a recogniser ran together, such as `mediumized` for `medium iced`.

A word has one tag, so of two values in one word, one would be lost.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise

from ...text.words import Word, comparable, core_span
from . import types
from .pronouncing import is_english_word
from .resolver import Resolver

_SHORTEST_STEM, _SHORTEST_REST = 3, 2  # Letters. A shorter rest is an ending, as in `sugars`.
_LONGEST_WORD = 40
_BETWEEN_HYPHENS = re.compile(r"[^-]+")


class CompoundSplitter:
    """A splitter of out-of-vocabulary words at stems, which are the words of closed slots' values.

    With no closed slot, it splits nothing.
    """

    def __init__(
        self, resolvers: Mapping[str, Resolver], known: Container[str], language: str
    ) -> None:
        closed = (each for each in resolvers.values() if each.is_closed)
        self._stems = [index.words for each in closed for index in each.indexes]
        self._known, self._language = known, language

    def __call__(self, words: Sequence[Word]) -> Sequence[Word]:
        return [part for word in words for part in self._parts(word)] if self._stems else words

    def _parts(self, word: Word) -> Iterator[Word]:
        is_corrected = word.end - word.start != len(word.text)  # Its parts would have no offsets.
        if is_corrected or not (cuts := [*self._cuts(word.text)]):
            yield word
            return
        for first, last in pairwise([0, *cuts, len(word.text)]):
            text = word.text[first:last].rstrip("-")
            yield Word(text, word.start + first, word.start + first + len(text))

    def _cuts(self, text: str) -> Iterator[int]:
        """The offsets at which to split an out-of-vocabulary word.

        They are after a hyphen beside a stem, and after a stem that begins an unknown part.
        """
        first, last = core_span(text)
        if len(text) > _LONGEST_WORD or self._is_known(text[first:last]):
            return
        before = ""
        for match in _BETWEEN_HYPHENS.finditer(text, first, last):
            part = match[0]
            if before and (self._is_stem(before) or self._is_stem(part)):
                yield match.start()
            lengths = range(len(part) - _SHORTEST_REST, _SHORTEST_STEM - 1, -1)
            longest = next((each for each in lengths if self._is_stem(part[:each])), 0)
            if longest and not self._is_known(part):
                yield match.start() + longest
            before = part

    def _is_stem(self, text: str) -> bool:
        folded = comparable(text)
        return text.isalpha() and any(folded in each for each in self._stems)

    def _is_known(self, text: str) -> bool:
        if comparable(text) in self._known or self._is_stem(text):
            return True
        if self._language.startswith("en"):
            return is_english_word(text)
        return text.isalpha() and bool(types.quantities(text, self._language))
