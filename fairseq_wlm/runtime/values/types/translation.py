"""Translation of dates and times into English, by dateparser's dictionaries.

dateparser's own parser is not used, as it makes a date of nearly anything: `5`, `may` or `so`.
"""

import re
import unicodedata
from functools import cache
from typing import Any

from ....text.numbers.language import language_code
from .figures import ORDINAL, number_language

# From what dateparser writes to what the grammars read.
_REWORDINGS = [
    (r"^am (?=\w)", ""),  # German's `on the`.
    (r"^(?:in 0 day|0 day ago)$", "today"),
    (r"^(?:(\d{4}) year )?([a-z]{3,}) (\d\d?) day$", r"\3 \2 \1"),  # Chinese and Japanese.
]


@cache
def _locale(code: str) -> Any:
    """dateparser's locale for the language, or None if it has none."""
    from dateparser.languages.loader import default_loader

    try:
        return default_loader.get_locale(language_code(code).partition("_")[0])
    except ValueError:
        return None


@cache
def _vocabulary(code: str) -> frozenset[str]:
    """Every word of the language's phrases and patterns."""
    locale = _locale(code)
    return frozenset(re.findall(r"[^\W\d]+", _bare(str(locale.info)))) if locale else frozenset()


def _bare(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))


def is_known(word: str, code: str) -> bool:
    return _vocabulary(code).issuperset(re.findall(r"[^\W\d]+", _bare(word)))


def in_english(kind: str, figures: str, code: str) -> str:
    """The English translation of `figures`, or "" unless dateparser knows every word."""
    from dateparser.conf import settings

    locale, language = _locale(code), number_language(code)
    if re.fullmatch(r"[\d:./-]+", figures):
        return figures
    figures = re.sub(rf"(?<=\d){ORDINAL}\b", "", figures)
    if language:
        figures = " ".join("1" if w in language.wording.articles else w for w in figures.split())
    if locale is None or not locale.is_applicable(figures, settings=settings):
        return ""
    english = " ".join(locale.translate(figures, settings=settings).split())
    for pattern, replacement in _REWORDINGS:
        english = re.sub(pattern, replacement, english).strip()
    hours = "|".join(language.wording.hour or ()) if language else ""
    if kind == "time" and hours and re.search(rf"\d (?:h|{hours})\b", figures):
        english = re.sub(r"^(\d\d?)(?: hour)?(?: (\d\d?))?$", _on_the_clock, english)
    # `next week` comes as `in 1 week`, but names no day. Nor is `this hour` a time.
    is_period = re.search(r"\d (?!day)[a-z]", english) and not re.search(r"\d", figures)
    return "" if is_period else english


def _on_the_clock(found: re.Match[str]) -> str:
    return f"{found[1]}:{found[2] or '':0>2}"
