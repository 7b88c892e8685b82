"""The parser of spelled numbers. text2num reads those under a million, and this the rest."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .language import MOST_DIGITS, Language

_ENGLISH_ZEROS = ("zero", "oh", "o", "nought")
# text2num takes these for numbers.
_PLURALS = {"hundreds", "thousands", "cientos", "miles", "honderden", "duizenden"}
_DIGITS = re.compile(r"(0|[1-9][0-9]{0,5})([^\s0-9]*)")


class Number(NamedTuple):
    whole: int
    end: int  # One past its last word.
    decimals: str = ""  # The digits after the point.
    is_ordinal: bool = False


def read_number(words: Sequence[str], start: int, language: Language) -> Number | None:
    """The longest number that begins at `words[start]`, with no sign or unit.

    The language must be one that `has_parser`. The words are case-folded, and without hyphens. `a`
    means one only before `hundred` and the like.
    """
    number = _with_scales(words, start, language)
    if number is None or number.is_ordinal:
        return number
    if word_at(words, number.end) not in (*language.point, *language.wording.points):
        return number
    decimals, end = _decimals(words, number.end + 1, language)
    if not decimals:
        return number
    whole, size = number.whole, language.scales.get(word_at(words, end), 1)
    if size >= 10 ** len(decimals) and (whole + 1) * size <= 10**MOST_DIGITS:
        return Number(whole * size + int(decimals) * size // 10 ** len(decimals), end + 1)
    return Number(whole, end, decimals)


def word_at(words: Sequence[str], place: int) -> str:
    return words[place] if 0 <= place < len(words) else ""


def is_number_word(word: str, language: Language) -> bool:
    return language.has_parser and (word in language.scales or bool(_value((word,), language)))


def digit_of(word: str, language: Language) -> int | None:
    if language.code == "en" and word in _ENGLISH_ZEROS:
        return 0
    number = _value((word,), language)
    return number.whole if number and number.whole < 10 and not number.is_ordinal else None


def _with_scales(words: Sequence[str], start: int, language: Language) -> Number | None:
    """A sum of groups, each with a smaller scale than the last."""
    found: Number | None = None
    place, limit = start, 10**MOST_DIGITS
    while group := _group(words, place, language):
        size = 1 if group.is_ordinal else language.scales.get(word_at(words, group.end), 1)
        if group.whole * size >= limit or (found and not group.whole):
            break
        whole = (found.whole if found else 0) + group.whole * size
        found = Number(whole, group.end + (size > 1), is_ordinal=group.is_ordinal)
        if size == 1:
            break
        limit = size
        place = found.end + (word_at(words, found.end) == language.wording.joiners[0])
    return found


def _group(words: Sequence[str], start: int, language: Language) -> Number | None:
    """The longest number under a million."""
    wording, first = language.wording, word_at(words, start)
    if first in wording.articles:
        if word_at(words, start + 1) in language.scales:
            return Number(1, start + 1)
        if first == "a" and word_at(words, start + 1) in ("hundred", "thousand"):
            first = "one"
    found: list[Number] = []
    run: tuple[str, ...] = ()
    for place in range(start, len(words)):
        word = words[place] if run else first
        run += (word,)
        if found and word == wording.joiners[0] and found[-1].end == place:
            if wording.joins_tens or not found[-1].whole % 100:
                continue
            break
        number = _value(run, language)
        if number is None or word in _PLURALS or word in language.scales:
            break
        found.append(number._replace(end=place + 1))
        if number.is_ordinal or not number.whole:
            break
    return _before_next_number(words, found, language) if found else None


def _before_next_number(words: Sequence[str], found: list[Number], language: Language) -> Number:
    """The longest of `found` that takes no words from the next number.

    In `one hundred and two hundred`, the first number is not 102.
    """
    longest = found[-1]
    following = word_at(words, longest.end)
    for shorter in reversed(found[:-1]):
        if shorter.whole % 100 or longest.is_ordinal or not following:
            continue
        is_joined = words[shorter.end] == language.wording.joiners[0]
        if _value((*words[shorter.end + is_joined : longest.end], following), language):
            return shorter
        if is_joined and language.code == "en" and 10 <= longest.whole - shorter.whole <= 20:
            year = _value((following,), language)
            if following == "oh" or (year and year.whole >= 10 and not year.is_ordinal):
                return shorter
    return longest


def _decimals(words: Sequence[str], start: int, language: Language) -> tuple[str, int]:
    """The digits after a point, and their end: said singly, or as a number after any zeros."""
    digits, place = "", start
    while place < len(words):
        group = None if digits.strip("0") else _group(words, place, language)
        if group and not group.is_ordinal and 10 <= group.whole < 1000:
            return f"{digits}{group.whole}", group.end
        digit = digit_of(words[place], language)
        if digit is None:
            break
        digits, place = f"{digits}{digit}", place + 1
    return digits, place


def with_digits(text: str, language: Language) -> str:
    """The text with its spelled numbers in digits. The language must be one that `has_parser`."""
    from text_to_num import alpha2digit  # type: ignore[import-untyped]

    return alpha2digit(text, language.code, 0)


@lru_cache(maxsize=1 << 16)
def _value(words: tuple[str, ...], language: Language) -> Number | None:
    if not all(map(str.isalpha, words)) or words[-1] in _PLURALS:
        return None
    *first, last = (language.wording.variants.get(word, word) for word in words)
    text = " ".join([*first, language.cardinal_of.get(last, last)])
    found = _DIGITS.fullmatch(with_digits(text, language))
    if found is None:
        return None
    is_ordinal = bool(found[2]) or last in language.cardinal_of
    return Number(int(found[1]), len(words), is_ordinal=is_ordinal)
