"""The parser of a whole span as one type, which dispatches to that type's grammar."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from ....errors import WlmError
from ....text.words import DEFAULT_LANGUAGE, Words
from . import amounts, dates, durations, money, times, translation
from .figures import in_figures, is_english, is_numeric, tokenize, vocabulary

Value = int | float | str | dict[str, Any]

TYPES = ("number", "ordinal", "money", "date", "time", "duration")
TEMPORAL_TYPES = ("date", "time", "duration")
MOST_WORDS = 20
MOST_CHARACTERS = 160

# Words around a value that leave it as it is. `before` and `under` would change it.
_ROUGHLY = "about|around|approximately|roughly|exactly|just|only|like|for|of"
_FUNCTION_WORDS = {
    kind: re.compile(rf"(?:(?:{_ROUGHLY}|{before}) )*(.+?)(?: (?:or so|exactly|please|{after}))*")
    for kind, (before, after) in {
        "number": ("at|to|by|number", "times"),
        "ordinal": ("the|on|at|my|number", "place"),
        "money": ("at|to|by", "worth"),
        "date": ("on|the|by|until|till|from|starting", "only"),
        "time": ("at|by|until|till|from|starting", "ish"),
        "duration": ("in|after|within|by|the|next|last|past|another", "long"),
    }.items()
}


def parse(kind: str, text: str, now: datetime, language: str = DEFAULT_LANGUAGE) -> Value | None:
    """The value of `text` as one of `TYPES`, or None unless all of it is of that type."""
    check_kind(kind)
    if len(text) > MOST_CHARACTERS:
        return None
    words = [word for raw in text.split() for word in tokenize(raw)]
    if not all(may_belong(kind, word, language) for word in words):
        return None
    return value_of(kind, figures_of(kind, tuple(words), language), now, language, is_spoken(text))


def check_kind(kind: str) -> None:
    if kind not in TYPES:
        raise WlmError(f"{kind!r} is not a type. Use one of {', '.join(TYPES)}.")


def is_spoken(text: str) -> bool:
    """Whether adjacent numbers in `text` may be parts of one, unlike `10 20` and `one, two`."""
    return not re.search(r"\d|, ", text)


@lru_cache(maxsize=1 << 15)
def may_belong(kind: str, word: str, code: str) -> bool:
    """Whether the word can occur in a value of this type: a quick filter that most spans fail."""
    if kind in TEMPORAL_TYPES and not is_english(code):
        return is_numeric(word, code) or translation.is_known(word, code)
    return word in _vocabulary(kind, code) or is_numeric(word, code)


@cache
def _vocabulary(kind: str, code: str) -> frozenset[str]:
    words = {"date": dates.WORDS, "time": times.WORDS, "duration": durations.WORDS}
    own = money.words(code) if kind == "money" else words.get(kind, amounts.WORDS)
    return own | vocabulary(_FUNCTION_WORDS[kind].pattern)


@lru_cache(maxsize=1 << 12)
def figures_of(kind: str, words: Words, code: str) -> str:
    """The input to the grammar of `kind`: numbers in digits, and temporal words in English."""
    said: Sequence[str] = words
    if kind in ("time", "duration"):  # `a thirty second timer` has no ordinal.
        said = ["seconds" if word == "second" else word for word in words]
    figures = in_figures(said, code)
    if kind in TEMPORAL_TYPES and not is_english(code):
        return translation.in_english(kind, figures, code)
    return figures


def without_function_words(kind: str, figures: str) -> str:
    found = _FUNCTION_WORDS[kind].fullmatch(figures)
    return found[1] if found else ""


def value_of(kind: str, figures: str, now: datetime, code: str, spoken: bool) -> Value | None:
    """The value of a string from `figures_of`, or None if the grammar does not match all of it."""
    # The cache would never hit with a clock's microseconds in its keys.
    if kind == "time":
        moment = now.replace(microsecond=0, tzinfo=None)
    else:
        moment = datetime(now.year, now.month, now.day)
    value = _value(kind, figures, moment, code, spoken)
    return dict(value) if isinstance(value, dict) else value  # A caller may change its own.


@lru_cache(maxsize=1 << 12)
def _value(kind: str, figures: str, now: datetime, code: str, spoken: bool) -> Value | None:
    figures = without_function_words(kind, figures)
    if kind == "number":
        return amounts.number(figures, code, spoken)
    if kind == "ordinal":
        return amounts.ordinal(figures)
    if kind == "money":
        return money.money(figures, code, spoken)
    if kind == "duration":
        seconds = durations.duration(figures)
        is_article = seconds is None and figures.startswith("a ")  # `a ten minute`
        return durations.duration(figures[2:]) if is_article else seconds
    try:
        if kind == "date":
            found = dates.day(figures, now.date(), code)
            return found.isoformat() if found else None
        clock = times.time_of_day(figures, now, has_24_hours=not is_english(code))
    except (ValueError, OverflowError):  # Outside the calendar.
        return None
    return clock.isoformat("seconds") if clock else None
