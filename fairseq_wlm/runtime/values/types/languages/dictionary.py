"""The date words of a language with no full table, from dateparser's dictionaries and from CLDR.

dateparser's own parser is not used, as it makes a date of nearly anything: `5`, `may` or `so`. Nor
are all its words: only the names of days, months and units, and whole phrases such as `next week`.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal

from babel import Locale
from babel.dates import format_timedelta
from babel.units import format_unit
from dateparser.languages.loader import default_loader

from .....text.words import Words
from ..days import MONTH_NAMES, WEEKDAY_NAMES
from ..durations import UNITS
from ..numerals import UNKNOWN
from . import cldr
from .notation import SHORT, Phrases, key_of

_Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

_UNITS: tuple[_Unit, ...] = ("second", "minute", "hour", "day", "week", "month", "year")
_UNIT_MARKERS: dict[Literal["short", "long"], str] = {"short": "_abbreviated", "long": "_unit"}
_COUNTS = (1, 2, 5, 21)  # Between them, they have each plural form of most languages.
_DAYS = {"0 day ago": "today", "in 1 day": "tomorrow", "1 day ago": "yesterday"}
_DAYS |= {"in 2 day": "day after tomorrow", "2 day ago": "day before yesterday"}
_STEPS = {"0 {} ago": "this", "in 1 {}": "next", "1 {} ago": "last"}
_LONGEST_ABBREVIATION = 2  # Of a unit, in letters.
_SHORTEST_NAME = 5  # In letters. A shorter form that CLDR lacks may well be another word.


def phrases(code: str) -> Phrases:
    entries = _entries(code)
    relative = entries.get("relative-type", {})
    units = _units(code, entries)
    found = _steps(relative, units) | cldr.short_currency_names(code) | cldr.day_parts(code)
    for name in (*WEEKDAY_NAMES, *MONTH_NAMES):
        for form in entries.get(name, ()):
            found[key_of(form)] = (name,) if len(form) >= _SHORTEST_NAME else (SHORT, name)
    calendar = cldr.calendar_names(code)
    found |= units | _offsets(code, units) | calendar
    for key in units.keys() & calendar.keys():
        if SHORT not in calendar[key]:
            found[key] = ("_either", units[key][1], *calendar[key])
    named = dict(_DAYS)
    for unit in ("week", "month", "year"):
        named |= {form.format(unit): f"{step} {unit}" for form, step in _STEPS.items()}
    for meaning, english in named.items():
        found |= {key_of(form): tuple(english.split()) for form in relative.get(meaning, ())}
    for form in relative.get("0 second ago", ()):
        found.setdefault(key_of(form), ("now",))  # Romanian's also means `ago`.
    # Hindi has one word for yesterday and tomorrow, which we cannot tell apart.
    for days in (1, 2):
        both = {*relative.get(f"in {days} day", ())} & {*relative.get(f"{days} day ago", ())}
        found |= dict.fromkeys(map(key_of, both), ("in", UNKNOWN, "days"))
    return {key: english for key, english in found.items() if key and not key[0].isdigit()}


def _entries(code: str) -> dict[str, Any]:
    language = Locale.parse(code).language
    try:
        return default_loader.get_locale("nb" if language == "no" else language).info
    except ValueError:
        return {}


def _units(code: str, entries: dict[str, Any]) -> Phrases:
    """The units of time. A short form may be another word, so it is marked."""
    found: Phrases = {}
    for unit in _UNITS:
        for form in entries.get(unit, ()):
            if len(form) > _LONGEST_ABBREVIATION:
                found[key_of(form)] = ("_unit", unit)
    for length, marker in _UNIT_MARKERS.items():
        # The short form of `year` also follows the year of a date.
        for unit, count in product(_UNITS if length == "long" else _UNITS[:-2], _COUNTS):
            said = format_unit(count, f"duration-{unit}", length, locale=code)
            key = key_of(re.sub(r"\d+", "", said))
            # Arabic has words such as `two hours`, which CLDR writes with no digit.
            if re.search(r"\d", said) and found.get(key) != ("_unit", unit):
                found[key] = (marker, unit)
    return found


def _steps(relative: dict[str, list[str]], units: Phrases) -> Phrases:
    """The words for `next` and `last`, as what is left of `next week` without its unit."""
    found: Phrases = {}
    for form, step in _STEPS.items():
        for unit in ("week", "month", "year"):
            for key in map(key_of, relative.get(form.format(unit), ())):
                for rest in _around_unit(key, units):
                    found[rest] = (f"_{step}",)
    return found


def _around_unit(key: Words, units: Phrases) -> Iterator[Words]:
    for cut in range(1, len(key)):
        if key[cut:] in units:
            yield key[:cut]
        if key[:cut] in units:
            yield key[cut:]


def _offsets(code: str, units: Phrases) -> Phrases:
    """The words around the number in `in 5 hours` and `5 hours ago`."""
    found: Phrases = {}
    for unit, count, (marker, sign) in product(_UNITS, _COUNTS, (("_in", 1), ("_ago", -1))):
        seconds = sign * count * UNITS[unit]
        said = format_timedelta(seconds, unit, threshold=10**6, add_direction=True, locale=code)
        if not (number := re.search(r"\d+", said)):
            continue
        before, after = key_of(said[: number.start()]), key_of(said[number.end() :])
        ending = next(
            (after[cut:] for cut in range(len(after), 0, -1) if after[:cut] in units), None
        )
        if ending:
            found[ending] = (f"{marker}_after",)
        elif ending is None:  # The unit has a form of its own here.
            has_ending = len(after) > 1 or not before
            found[after] = ("_unit", unit, *[f"{marker}_after"] * has_ending)
            ending = after if has_ending else None
        # Norwegian's `for` means `ago` only with `siden`.
        if before:
            found.setdefault(before, ("_opening" if ending else marker,))
    return found
