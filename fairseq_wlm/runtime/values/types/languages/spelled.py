"""The reader of number words in the languages that text2num lacks, by inverting unicode-rbnf.

It spells the numbers up to a hundred and the scales, and reads a longer number as a run of those.
Spaces do not count, since languages and recognisers differ in where they put them.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import NoRuleForNumberError

from .....text.words import comparable
from ..numerals import UNKNOWN
from .notation import ONE, Numeral

_SCALES = (100, 10**3, 10**4, 10**5, 10**6, 10**7, 10**8, 10**9)
# The numbers whose inflected forms are learned. The others are made of these.
_INFLECTED = (*range(1, 20), *range(20, 100, 10), *range(100, 1000, 100))
# After digits these multiply, and alone they are a number that is not known.
_PLURAL_SCALES = {10**3: "thousands", 10**6: "millions", 10**9: "billions"}
_MOST_TOKENS = 80  # In a number. Thai has one for each character.
_JOINER = -1


class SpelledNumbers:
    """One language's number words."""

    def __init__(self, code: str) -> None:
        language = code.partition("_")[0]
        self._code = code
        self._engine = RbnfEngine.for_language("no" if language == "nb" else language)
        self._values: dict[str, int] = {}
        self._scales: set[int] = set()
        self._counted: set[str] = set()  # Forms such as `тысяч`, which are no number alone.
        self._learn_small_numbers()
        self._learn_scales()
        self._pattern = re.compile("|".join(sorted(map(re.escape, self._values), key=len)[::-1]))
        self._initials = {word[0] for word in self._values}

    def read(self, texts: Sequence[str], start: int) -> Numeral | None:
        """The longest number that begins at a place and ends with a token."""
        if texts[start][0] not in self._initials:
            return None
        tokens = texts[start : start + _MOST_TOKENS]
        ends = {end: n for n, end in enumerate(accumulate(map(len, tokens)), start + 1)}
        letters, place, found = "".join(tokens), 0, None
        terms: list[int] = []
        while word := self._word_at(letters, place, ends):
            value = self._values[word]
            if not terms and (value == _JOINER or word in self._counted):
                is_scale = value != _JOINER and len(word) in ends
                figure = _PLURAL_SCALES.get(value, f"{UNKNOWN} ({word})")
                return Numeral(figure, ends[len(word)]) if is_scale else None
            if value != _JOINER and not self._add(terms, value):
                break
            place += len(word)
            if value != _JOINER and place in ends:
                found = Numeral(ONE if terms == [1] else str(sum(terms)), ends[place])
        return found

    def _word_at(self, letters: str, place: int, ends: dict[int, int]) -> str:
        """The longest number word that does not run on into the middle of another token."""
        limit = len(letters)
        while found := self._pattern.match(letters, place, limit):
            crossed = [end for end in ends if place < end < found.end()]
            if not crossed or found.end() in ends:
                return found[0]
            limit = found.end() - 1
        return ""

    def _add(self, terms: list[int], value: int) -> bool:
        """Whether a word can go on from the terms so far, to which it is then added."""
        if value in self._scales and terms and 0 < terms[-1] < value:
            larger = [each for each in terms if each >= value]
            term = sum(terms[len(larger) :]) * value
        else:
            larger, term = terms[:], value
        if larger and not 0 < term < _room_after(larger[-1]):
            return False
        terms[:] = [*larger, term]
        return True

    def _learn_small_numbers(self) -> None:
        for number in (*range(100), *range(100, 1000, 100)):
            self._learn(self._spell(number), number)
        for rules in self._engine.rulesets:
            if rules.startswith("spellout-cardinal") and "financial" not in rules:
                for number in _INFLECTED:
                    self._learn(self._spell(number, rules), number)
        if (word := self._spell(21)).startswith(twenty := self._spell(20)):
            self._learn(word.removeprefix(twenty), 1)  # Thai has another word for a final one.

    def _learn_scales(self) -> None:
        small = dict(self._values)
        for scale in _SCALES:
            forms = {
                spelled.removeprefix(word)
                for count in (2, 3, 5)
                for spelled in [self._spell(count * scale)]
                for word, value in small.items()
                if value == count and spelled.startswith(word)
            }
            # A scale has a word of its own. 10,000 is `ten thousand` in most languages.
            known = [word for word, value in self._values.items() if value in self._scales]
            if scale > 1000 and any(form.endswith(tuple(known)) for form in forms):
                continue
            if scale == 100 and any(small.get(form, 100) != 100 for form in forms):
                continue
            single = self._spell(scale)
            ones = [word for word, value in small.items() if value == 1]
            alone = {min((single.removeprefix(word) for word in ones), key=len, default=single)}
            self._scales.add(scale)
            self._counted |= forms - alone
            for form in forms | alone:
                self._learn(form, scale)
        hundred, five = self._spell(200), self._spell(5)
        self._learn(self._spell(205).removeprefix(hundred).removesuffix(five), _JOINER)

    def _learn(self, word: str, value: int) -> None:
        # A single letter or syllable is too often another word.
        if len(word) > 1 or value == _JOINER or value in self._scales:
            self._values.setdefault(word, value)
        self._values.pop("", None)

    def _spell(self, number: int, rules: str | None = None) -> str:
        with suppress(NoRuleForNumberError):
            text = self._engine.format_number(number, ruleset_names=[rules] if rules else None).text
            return re.sub(r"[\s\u00ad\u200b'\u2019\u02bc\d-]", "", comparable(text, self._code))
        return ""


def _room_after(term: int) -> int:
    """What the next term must be under: 10 after 20, and 100 after 300."""
    return 10 ** (len(str(term)) - len(str(term).rstrip("0"))) if term else 0
