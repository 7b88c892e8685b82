"""The mending of a digit that a recogniser wrote as another word: `twenty for dollars`."""

import re
from collections.abc import Sequence

from ....text.numbers.language import language_of
from ....text.numbers.reading import digit_of, is_number_word, word_at
from .numerals import UNKNOWN
from .tokens import Token

_DIGITS = {"won": "one", "to": "two", "too": "two", "tree": "three", "free": "three"}
_DIGITS |= {"for": "four", "fore": "four", "sex": "six", "ate": "eight"}
_SCALES = ("hundred", "thousand", "million", "billion", "trillion")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_UNITS = re.compile(
    r"(?:dollar|buck|euro|pound|cent|rupee|degree|second|minute|hour|day|week|month|year)s|%|[ap]m"
    r"|o'clock"
)
_ONE_UNIT = re.compile("dollar|buck|euro|pound|cent|degree|second|minute|hour|day|week|month|year")
# No other preposition comes after these, so `at for pm` and `for to hours` have a number.
_PREPOSITIONS = ("at", "for", "by", "until", "till", "about", "around", "past")
_EXCHANGING = frozenset(("convert", "exchange", "swap", "change"))  # `convert twenty to euros`


def mend_homophones(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with each homophone that lies within a number as its digit's name.

    Where the word may as well be itself, the number becomes unknown: `for hundred dollars`.
    """
    texts = [token.text for token in tokens]
    result = list(tokens)
    for place, text in enumerate(texts):
        if text in _DIGITS and (mended := _mended(texts, place)):
            result[place] = tokens[place]._replace(text=mended, is_spoken=mended == UNKNOWN)
    return result


def _mended(texts: Sequence[str], place: int) -> str | None:
    english, text = language_of("en"), texts[place]
    before, after = word_at(texts, place - 1), word_at(texts, place + 1)
    if before == "and" and word_at(texts, place - 2) in _SCALES:
        before = texts[place - 2]
    is_decimal = after == "point" and digit_of(word_at(texts, place + 2), english) is not None
    if before == "point" and is_number_word(word_at(texts, place - 2), english):
        return _DIGITS[text]
    if after in _SCALES or is_decimal:
        # `five thousand to hundred` is one number, but `twenty to hundred` may be a range.
        falls = before in _SCALES and (is_decimal or _SCALES.index(before) > _SCALES.index(after))
        is_no_range = before in (*_SCALES, *_TENS) and (text != "to" or is_decimal)
        return _DIGITS[text] if falls or is_no_range or text in ("won", "ate") else UNKNOWN
    if before in (*_SCALES, *_TENS) and _UNITS.fullmatch(after):
        return _DIGITS[text] if _EXCHANGING.isdisjoint(texts) else UNKNOWN
    if before in _TENS and (text == "won" or not after):
        return UNKNOWN if text in ("too", "free") else _DIGITS[text]
    if text == "won" and (_UNITS.fullmatch(after) or _ONE_UNIT.fullmatch(after)):
        return _DIGITS[text]
    return _DIGITS[text] if text != "free" and _stands_for_number(texts, place) else None


def _stands_for_number(texts: Sequence[str], place: int) -> bool:
    """Whether only a number fits between the words on either side of a place."""
    second, before, after = (word_at(texts, place + step) for step in (-2, -1, 1))
    if _UNITS.fullmatch(after):  # `an hour and for minutes`
        is_second_part = before == "and" and bool(_ONE_UNIT.fullmatch(second.removesuffix("s")))
        return is_second_part or before in _PREPOSITIONS or _follows_minutes(second, before)
    if before == "at":  # `at for thirty`
        return after in (*_TENS[:4], "fifteen") or bool(re.fullmatch("15|30|45", after))
    return not after and _follows_minutes(second, before)


def _follows_minutes(second: str, before: str) -> bool:
    """Whether two words are such as `half past` or `twenty to`."""
    minutes = ("half", "quarter", "five", "ten", "twenty", "5", "10", "20", "25")
    return before in ("past", "to") and second in minutes
