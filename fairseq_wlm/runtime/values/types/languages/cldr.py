"""Names of months, weekdays, currencies and parts of the day, from Unicode's CLDR through babel."""

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies

from ..days import MONTH_NAMES, WEEKDAY_NAMES
from .notation import SHORT, Phrases, key_of

_CONTEXTS = ("format", "stand-alone")
_COUNTS = (1, 2, 5)  # Between them, they have each plural form of most languages.
_DAY_PARTS = {
    "morning": "in the morning",
    "afternoon": "in the afternoon",
    "evening": "in the evening",
    "night": "at night",
    "am": "_am",
    "pm": "_pm",
    "noon": "_midday",
    "midnight": "midnight",
}


def calendar_names(code: str) -> Phrases:
    """The months and weekdays. A short name is often another word too, so it is marked."""
    locale = Locale.parse(code)
    if locale.language in ("zh", "ja"):  # They count their months, which the rules read.
        return {}
    names: Phrases = {}
    for width, mark in (("abbreviated", (SHORT,)), ("wide", ())):
        for context in _CONTEXTS:
            for number, name in locale.days[context][width].items():
                names[key_of(name)] = (*mark, WEEKDAY_NAMES[number])
            for number, name in locale.months[context][width].items():
                names[key_of(name)] = (*mark, MONTH_NAMES[number - 1])
    # One character is too little to go by.
    return {key: english for key, english in names.items() if len("".join(key)) > 1}


def day_parts(code: str) -> Phrases:
    """The parts of the day, such as `på kvelden`, with the words for a.m. and p.m."""
    periods = Locale.parse(code).day_periods
    return {
        key_of(name): tuple(_DAY_PARTS[part.rstrip("12")].split())
        for context in _CONTEXTS
        for width in ("abbreviated", "wide")
        for part, name in sorted(periods[context][width].items())
        if part.rstrip("12") in _DAY_PARTS
    }


def currency_names(code: str) -> Phrases:
    """The full name of each currency in use, such as `dólares canadienses`."""
    locale, english = Locale.parse(code), Locale("en")
    in_use = {
        currency
        for entries in get_global("territory_currencies").values()
        for currency, _, end, is_tender in entries
        if is_tender and not end
    }
    names: Phrases = {}
    for currency in sorted(in_use):
        in_english = key_of(get_currency_name(currency, 2, english))
        for count in _COUNTS:
            if (name := get_currency_name(currency, count, locale)) != currency:
                names[key_of(name)] = in_english
    return names


def own_currency(code: str) -> str:
    """The English name of the currency of the language's country, or "" if there is none."""
    currency = _own_currency_code(code)
    return currency and " ".join(key_of(get_currency_name(currency, 2, "en")))


def short_currency_names(code: str) -> Phrases:
    """The last word of the name of the country's own currency, such as `kroner`."""
    currency = _own_currency_code(code)
    names = (get_currency_name(currency, count, code) for count in _COUNTS if currency)
    return {key_of(name.split()[-1]): key_of(own_currency(code)) for name in names}


def _own_currency_code(code: str) -> str:
    locale = Locale.parse(code)
    likely = get_global("likely_subtags")
    territory = locale.territory or likely.get(code, "").rpartition("_")[2]
    return next(iter(get_territory_currencies(territory)), "")
