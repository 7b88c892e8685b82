"""The grammars of numbers and ordinals, and of the count before a unit.

Every grammar takes figures with spaces between them. It returns None unless it matches them all,
and raises ValueError if it matches but they have no value.
"""

import re
from decimal import Decimal

from ....text.numbers.language import MOST_DIGITS
from .numerals import ORDINAL, as_builtin, is_numeral, value_of, vocabulary

FRACTION = r"(?:(?:an?|1) )?(?:half|quarter)|\d{1,3}/[1-9]\d{0,2}"
_PART = re.compile(rf"(?P<fraction>{FRACTION}|(?:an?|1) (?:[3-68]|10)th|0\.\d+)(?: of)?(?: an?)?")
_PAIR = re.compile("(?:a )?(?:couple|pair)(?: of)?")
_VAGUE = re.compile("(?:a )?few|several")
# As years, flights and codes are said: `nineteen ninety`, `seven forty seven`, `four one five`.
_IN_GROUPS = re.compile(r"[1-9]\d? \d\d|[1-9](?: 0?\d)+")
_SECOND = re.compile(r"(?<![\d.])(?:(\d*0) (?:and (?<=00 and ))?)?second\b")

# What a number may measure. It is then no sum of money, hour or day of the month.
MEASURES = vocabulary(
    "° degrees celsius fahrenheit kelvin ml cl dl liters litres milliliters millilitres",
    "mg kg grams kilos kilograms oz ounces lbs mm cm km meters metres kilometers kilometres",
    "miles feet foot ft inches inch mph kph kb mb gb tb watts volts cups g l c f x",
) | {"%"}
WORDS = vocabulary(_PART.pattern, _PAIR.pattern, _VAGUE.pattern, "and second") - {"th"}


def fraction(figures: str) -> Decimal:
    """The value of what `FRACTION` matches, of `a 3th`, or of a decimal."""
    numerator, _, denominator = figures.rpartition(" ")[2].partition("/")
    if numerator.endswith(ORDINAL):
        return 1 / Decimal(numerator.removesuffix(ORDINAL))
    named = {"half": "0.5", "quarter": "0.25"}
    return Decimal(named.get(numerator, numerator)) / Decimal(denominator or 1)


def count(figures: str) -> Decimal | None:
    """The number before a unit: `2.5`, `a`, `half an` or `a couple of`."""
    if is_numeral(figures):
        return value_of(figures)
    if figures in ("a", "an"):
        return Decimal(1)
    if _VAGUE.fullmatch(figures):
        raise ValueError(figures)
    if found := _PART.fullmatch(figures):
        return fraction(found["fraction"])
    return Decimal(2) if _PAIR.fullmatch(figures) else None


def number(figures: str) -> int | float | None:
    if figures.endswith(("a", "an", "few", "several")):  # These are counts only before a unit.
        return None
    value = count(figures)
    digits = figures.replace(" ", "")
    if value is None and _IN_GROUPS.fullmatch(figures) and len(digits) <= MOST_DIGITS:
        value = Decimal(digits)
    return None if value is None else as_builtin(value)


def ordinal(figures: str) -> int | None:
    pattern = rf"([1-9]\d{{0,{MOST_DIGITS - 1}}})(?:{ORDINAL})?"
    found = re.fullmatch(pattern, with_second_as_ordinal(figures))
    return int(found[1]) if found else None


def with_second_as_ordinal(figures: str) -> str:
    """The figures with `second` as `2th`, and `20 second` as `22th`."""
    if "second" not in figures:
        return figures
    return _SECOND.sub(lambda found: f"{int(found[1] or 0) + 2}{ORDINAL}", figures)
