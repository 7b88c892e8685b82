"""Slot values that match a regular expression, either as written or as read aloud."""

import re
from collections.abc import Sequence
from datetime import datetime

from ...text.words import strip_punctuation
from . import types

_SIGNS = {"oh": "0", "dash": "-", "hyphen": "-", "dot": ".", "slash": "/", "at": "@"}
_REPEATS = {"double": 2, "triple": 3}


def match_pattern(patterns: Sequence[str], words: Sequence[str], language: str) -> str | None:
    """The form of `words` that matches one of `patterns`: `a b one two` may give `AB12`."""
    text = " ".join(words)
    text = strip_punctuation(text)
    forms = [text]
    if _may_be_spelled_out(words, language):
        compact = _compact(text.split(), language)
        forms += [compact, re.sub(r"[-,.]", "", compact)]
    cased = (each for form in forms for each in (form, form.upper(), form.lower()))
    return next((form for form in cased if any(re.fullmatch(p, form) for p in patterns)), None)


def _may_be_spelled_out(words: Sequence[str], language: str) -> bool:
    """Whether the words look like a code or an address that is read aloud.

    `is 12` does not, though it would match a pattern of two letters and two digits.
    """
    bare = [strip_punctuation(word) for word in words]
    return "@" in _compact(bare, language) or all(
        len(word) == 1
        or word.isupper()
        or word.lower() in (*_SIGNS, *_REPEATS)
        or not _compact([word], language).isalpha()
        for word in bare
    )


def _compact(words: Sequence[str], language: str) -> str:
    """The words joined without spaces, with digits for number words and signs for their names."""
    parts: list[str] = []
    repeat, is_after_tens = 1, False
    for word in words:
        if word.lower() in _REPEATS:
            repeat = _REPEATS[word.lower()]
            continue
        is_spelled = not any(map(str.isdigit, word))
        number = types.parse("number", word, datetime.min, language) if is_spelled else None
        part = str(number) if isinstance(number, int) else _SIGNS.get(word.lower(), word)
        if is_after_tens and number in range(1, 10):
            parts[-1] = parts[-1][0]  # Twenty one is 21.
        parts.append(part * repeat)
        repeat, is_after_tens = 1, number in range(20, 100, 10)
    return "".join(parts)
