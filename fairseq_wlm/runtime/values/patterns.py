"""Slot values that match a regular expression, either as written or as read aloud."""

import re
from collections.abc import Sequence

from ...text.words import strip_punctuation
from . import spelling


def match_pattern(patterns: Sequence[str], words: Sequence[str], language: str) -> str | None:
    """The form of `words` that matches one of `patterns`: `a b one two` may give `AB12`."""
    text = strip_punctuation(" ".join(words))
    read_out = _as_read_out(text.split(), language) if text else []
    forms = [text, *(each for form in read_out for each in (form, re.sub(r"[-,.]", "", form)))]
    cased = (each for form in forms for each in (form, form.upper(), form.lower()))
    return next((form for form in cased if any(re.fullmatch(p, form) for p in patterns)), None)


def _as_read_out(words: Sequence[str], language: str) -> list[str]:
    """What the words give if they are an address or a code that is read aloud.

    `is 12` is neither, though it would match a pattern of two letters and two digits.
    """
    plain = spelling.run_together(words, language)
    if "@" in plain:
        return [plain]
    if not spelling.is_surely_symbol(words[0], language):
        return []
    if all(spelling.is_surely_symbol(word, language) for word in words):
        return [*spelling.spellings(words, language)[::-1], plain]
    # Within a code, `why` and `for` are symbols too.
    is_code = spelling.is_spelled(words, language)
    is_whole = is_code and all(spelling.may_be_symbol(word, language) for word in words[-1:])
    return spelling.spellings(words, language)[:1] if is_whole else []
