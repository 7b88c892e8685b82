"""The numbers that a text says, in a form that does not depend on how they are written."""

import re
from functools import lru_cache
from itertools import groupby

from ....text.normalization import Normalization
from ....text.numbers.language import language_code
from ....text.words import DEFAULT_LANGUAGE
from .amounts import SCALES
from .figures import NUMERAL, ORDINAL, in_figures, is_english, number_language

_FRACTIONS = {"half": "1/2", "½": "1/2", "quarter": "1/4", "quarters": "1/4", "¼": "1/4"}
_FIGURE = re.compile(f"({NUMERAL})({ORDINAL})?")


def quantities(text: str, language: str = DEFAULT_LANGUAGE) -> list[str]:
    """Each number in `text`, in digits and without its unit.

    Numbers side by side count as one, since `seven thirty` may be written `730` or `7:30`.
    """
    return list(_quantities(text, language))


@lru_cache(maxsize=1 << 12)
def _quantities(text: str, code: str) -> tuple[str, ...]:
    language = number_language(code)
    if language is None:
        return tuple("".join(run) for is_number, run in groupby(text, str.isnumeric) if is_number)
    words = Normalization(f"numbers:{language_code(code)}").apply(text.split()).tokens
    found: list[str] = []
    before = ""
    for word in in_figures(words, code).split():
        follows_number = bool(_FIGURE.fullmatch(before))
        if figure := _FIGURE.fullmatch(word):
            digits = figure[1].rstrip("0").rstrip(".") if "." in word else figure[1]
            if follows_number and before.isdigit() and not figure[2]:
                found[-1] += digits
            else:
                found.append("-" * (before in language.minus) + digits + (figure[2] or ""))
        elif follows_number and word in SCALES and before.isdigit() and len(found[-1]) < 16:
            found[-1] = str(int(found[-1]) * SCALES[word])
        elif word in language.scales or re.search(r"\d", word):
            found.append(word)
        elif is_english(code) and (word in _FRACTIONS or word == "dozen"):
            found.append(_FRACTIONS.get(word, "12"))
        elif follows_number and word in SCALES:
            found.append(str(SCALES[word]))
        before = word
    return tuple(found)
