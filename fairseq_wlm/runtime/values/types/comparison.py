"""The numbers that a text says, in a form that does not depend on how they are written."""

import re
from functools import lru_cache

from ....text.words import DEFAULT_LANGUAGE
from . import grammars
from .analysis import Analysis, analyse, may_mention
from .days import MONTH_NAMES, WEEKDAY_NAMES
from .numerals import NEED_A_COUNT, SCALES, UNKNOWN, is_numeric
from .phrases import Phrase

_FRACTIONS = {"half": "0.5", "1/2": "0.5", "quarter": "0.25", "1/4": "0.25", "3/4": "0.75"}
_NUMBERED_NAMES = {*MONTH_NAMES, *WEEKDAY_NAMES}  # In Chinese, March is `三月`, or month three.


def quantities(text: str, language: str = DEFAULT_LANGUAGE) -> list[str]:
    """Each number in `text`, in digits and without its unit.

    Numbers side by side count as one, since `seven thirty` may be written `730` or `7:30`.
    """
    return list(_quantities(text, language))


@lru_cache(maxsize=1 << 14)
def _quantities(text: str, language: str) -> tuple[str, ...]:
    words = tuple(text.split())
    if not any(may_mention(kind, words, language) for kind in ("number", "money", "ordinal")):
        return ()
    analysis = analyse(words, language)
    has_han_digits = any(each.isnumeric() and each.isalpha() for each in text)
    found: list[str] = []
    place, follows_digits = 0, False
    while place < len(analysis.sentence):
        figure, phrase = analysis.sentence.texts[place], analysis.phrase_at.get(place)
        if phrase and (amount := _sum_of(phrase, analysis)):
            found.append(amount)
            place, follows_digits = phrase.end, False
            continue
        digits = _FRACTIONS.get(figure) or _plain(figure)
        if follows_digits and digits.replace(".", "").isdigit():
            found[-1] += digits
        elif _says_number(digits) or (has_han_digits and figure in _NUMBERED_NAMES):
            found.append(digits)
        place, follows_digits = place + 1, digits.isdigit()
    return tuple(found)


def _says_number(figure: str) -> bool:
    is_scale = figure in SCALES and figure not in NEED_A_COUNT
    return is_scale or any(each.isnumeric() or each == UNKNOWN for each in figure)


def _sum_of(phrase: Phrase, analysis: Analysis) -> str | None:
    """The amount of a sum, so that `$2.50` is `two dollars fifty`."""
    if analysis.main_kind(phrase) != "money":
        return None
    try:
        value = grammars.amount("money", phrase.said, analysis.sentence.language)
    except grammars.NO_VALUE:
        return None
    return str(value["amount"]) if isinstance(value, dict) else None


def _plain(figure: str) -> str:
    if not is_numeric(figure):
        return figure
    figure = figure.removesuffix(":00").replace(":", "")
    return figure.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", figure) else figure
