"""The types, and which of their grammars match a run of figures."""

from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from typing import Any, NamedTuple

from . import amounts, dates, durations, money, periods, times
from .days import Anchor
from .numerals import is_numeral, is_numeric

Value = int | float | str | dict[str, Any]

TYPES = ("number", "ordinal", "money", "date", "time", "duration", "period")
CALENDAR_TYPES = ("date", "time", "period")  # Their values depend on when they are said.
AMOUNT_TYPES = ("number", "ordinal", "money", "duration")

# A grammar raises one of these for a phrase that has no value, such as `february 30th`.
NO_VALUE = (ValueError, ArithmeticError)

_BARE_TYPES = frozenset(("number", "ordinal", "money", "time"))  # What numerals alone may be.
_FUNCTION_WORDS = {"a", "an", "the", "and", "of", "to", "till", "on", "at", "from", "in", "this"}
_FUNCTION_WORDS |= {"after", "before", "about", "around", "next", "last", "just", "more", "time"}
_ANY_DAY = date(2020, 1, 1)


def amount(kind: str, figures: str, language: str) -> Value | None:
    """The value of figures as one of `AMOUNT_TYPES`."""
    if kind == "money":
        return money.money(figures, language)
    readers: dict[str, Callable[[str], Value | None]] = {
        "number": amounts.number,
        "ordinal": amounts.ordinal,
        "duration": durations.duration,
    }
    return readers[kind](figures)


def matches(kind: str, figures: str, language: str) -> bool:
    """Whether the figures have the form of a type, whether or not they have a value."""
    anchor = Anchor(today=_ANY_DAY, origin=_ANY_DAY, looks_back=False, language=language)
    try:
        if kind == "date":
            return dates.day(figures, anchor) is not None
        if kind == "time":
            return times.clock(figures) is not None
        if kind == "period":
            return periods.is_in_hours(figures) or dates.run_of_days(figures, anchor) is not None
        return amount(kind, figures, language) is not None
    except NO_VALUE:
        return True


@lru_cache(maxsize=1 << 14)
def matching(kinds: frozenset[str], figures: str, language: str) -> frozenset[str]:
    """Those of some types whose form the figures have."""
    return frozenset(kind for kind in kinds if matches(kind, figures, language))


class Role(NamedTuple):
    """What a figure can be to each type. It is a quick filter, which most runs of figures fail."""

    may_be_in: frozenset[str]
    suggests: frozenset[str]  # A value has at least one figure that suggests its type.


@lru_cache(maxsize=1 << 15)
def role_of(figure: str, language: str) -> Role:
    if is_numeral(figure):
        has_year = figure.startswith(("19", "20")) or len(figure) == len("25011986")
        return Role(frozenset(TYPES), _BARE_TYPES | {"date", "period"} if has_year else _BARE_TYPES)
    if is_numeric(figure):
        return Role(frozenset(TYPES), frozenset(TYPES))
    kinds = frozenset(kind for kind, words in _vocabularies(language).items() if figure in words)
    return Role(kinds, frozenset() if figure in _FUNCTION_WORDS else kinds)


@cache
def _vocabularies(language: str) -> dict[str, frozenset[str]]:
    return {
        "number": amounts.WORDS,
        "ordinal": amounts.WORDS,
        "money": money.words(language),
        "date": dates.WORDS,
        "time": times.WORDS,
        "duration": durations.WORDS,
        "period": dates.WORDS,
    }
