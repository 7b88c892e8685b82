"""The grammars of numbers and ordinals. They read text with numbers in digits."""

import re
from decimal import Decimal

from ....text.numbers.language import MOST_DIGITS
from .figures import NUMERAL, ORDINAL, as_builtin, number_language, vocabulary

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "grand": 10**3}
SCALES |= {"million": 10**6, "billion": 10**9, "trillion": 10**12}
FRACTIONS = {
    form: Decimal(value)
    for value, forms in {
        "0.5": ("half", "a half", "1 half", "1/2", "½"),
        "0.25": ("quarter", "a quarter", "1 quarter", "1/4", "¼"),
        "0.75": ("3 quarters", "3/4", "¾"),
    }.items()
    for form in forms
}
FRACTION = "|".join(FRACTIONS)
_MIXED = re.compile(rf"({NUMERAL})|(?:(\d+)(?: and | (?=[\d½¼¾])))?({FRACTION})(?: of)?(?: an?)?")
_PART_OF_SCALE = re.compile(rf"({FRACTION})(?: of)? (10{{3,}})")
_SIGN = re.compile("(?:minus |negative |- ?)")
# As years, flights and codes are said: `nineteen ninety`, `seven forty seven`, `four one five`.
_IN_PARTS = re.compile(r"[1-9]\d? \d\d|[1-9](?: 0?\d)+")

WORDS = vocabulary(SCALES, _MIXED.pattern, _SIGN.pattern)


def amount(figures: str, code: str = "en") -> Decimal | None:
    """The value of an unsigned number: `2.5`, `2 and a half`, `half a dozen` or `5 k`."""
    count, _, last = figures.rpartition(" ")
    language = number_language(code)
    size = SCALES.get(last) or (language.scales.get(last) if language else None)
    if size and count == "a":
        return Decimal(size)
    if found := _PART_OF_SCALE.fullmatch(figures):
        number = FRACTIONS[found[1]] * int(found[2])
    elif found := _MIXED.fullmatch(count if size else figures):
        number = Decimal(found[1] or found[2] or 0) + FRACTIONS.get(found[3], 0)
    else:
        return None
    number *= size or 1
    return number if number < 10**MOST_DIGITS else None


def from_digit_groups(figures: str) -> Decimal | None:
    """The value of a number that is said in groups of digits, such as `19 90`."""
    digits = figures.replace(" ", "")
    return Decimal(digits) if _IN_PARTS.fullmatch(figures) and len(digits) <= MOST_DIGITS else None


def split_sign(figures: str, code: str) -> tuple[int, str]:
    """The sign, and what follows it."""
    language = number_language(code)
    if language and language.minus:
        figures = re.sub(f"^{' '.join(language.minus)} ", "-", figures)
    found = _SIGN.match(figures)
    return (-1, figures[found.end() :]) if found else (1, figures)


def number(figures: str, code: str, is_spoken: bool) -> int | float | None:
    sign, figures = split_sign(figures, code)
    value = amount(figures, code)
    if value is None and is_spoken:
        value = from_digit_groups(figures)
    return None if value is None else as_builtin(sign * value)


def ordinal(figures: str) -> int | None:
    found = re.fullmatch(rf"([1-9]\d{{0,{MOST_DIGITS - 1}}})(?:{ORDINAL}(?: 1)?)?", figures)
    return int(found[1]) if found else None
