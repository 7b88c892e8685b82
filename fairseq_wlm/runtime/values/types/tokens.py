"""The first step in reading a value: words become tokens, with signs and units cut off digits."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ....text.hesitations import is_hesitation
from ....text.words import Words, comparable, core_span


class Gap(IntEnum):
    """The punctuation between two tokens."""

    NONE = 0
    PAUSE = 1  # A comma, which a phrase may span.
    STOP = 2  # The end of a sentence, which it may not.


class Token(NamedTuple):
    """A case-folded piece of the text, with the words that it comes from."""

    text: str  # It has no spaces.
    start: int
    end: int  # One past its last word.
    gap: Gap = Gap.NONE  # Before it.
    is_spoken: bool = False  # Whether it is a number that was in words, at least in part.


SIGN = r"(?:(?<![a-z])(?:us|ca|c|au|a|nz|hk|s|mx|r))?\$|[€£¥₹₩₽₺₪₫₱₴฿]"
# A sign after its digits becomes a word, so that it cannot pass for the next number's.
SIGN_NAMES = {"$": "dollars", "€": "euros", "£": "quid", "¥": "yen", "₹": "rupees"}

_MONTH_OR_CURRENCY = (
    "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|usd|eur|gbp|inr|jpy|cny|cad|aud|chf|rs|rm"
)
_SHORT_DAY = "mon|tue|wed|thu|fri|sat|sun"
_ORDINAL_ENDING = r"(?:st|nd|rd|th|e|er|re|ère|ème|eme|de|ste|te|ten|ter|sten|ster|º|ª)(?![^\W\d])"
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("[\u2019\u02bc]", "'"),
        ("[\u2010-\u2014\u2212]", "-"),
        ("\u2044", "/"),
        (rf"^-(?={SIGN})", "minus "),
        (r"(?<![a-z])([ap])\.m\.?(?![a-z])", r"\1m"),
        (r"(?<=:\d\d)([ap])$", r"\1m"),
        (r"^((?:twen|thir|for|fif|six|seven|eigh|nine)ty)(?=[otfsen][a-z]{2})", r"\1 "),
        (r"^rs\.(?=\d)", "rs "),
        # A dash between two times or numbers is a token. Those of `2026-03-05` are not.
        (rf"^([^-]*\d(?:[ap]m|st|nd|rd|th|k|%)?)-(?=(?:{SIGN})?\d[^-]*$)", r"\1 - "),
        (rf"^((?:{_SHORT_DAY})[a-z]*)-(?=(?:{_SHORT_DAY})(?:[a-z]*day|s|rs?)?$)", r"\1 - "),
        (r"(?<=\d)/(?=[a-z]{2})", " per "),
        (r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=[^\W\d])|(?<=[^\W\d]{3})-(?=\d)", " "),
        (rf"(?:{SIGN}|[¢%°@½¼¾⅓⅔])", r" \g<0> "),
        (rf"(?<!\S)({_MONTH_OR_CURRENCY})(?=\d)", r"\1 "),
        (r"(?<=\d)([hm])(?=\d)", r" \1 "),
        # Letters before digits make a code, such as `ab12c`, which stays whole.
        (rf"(?<!\S)(-?[\d.,:/]*\d)(?!{_ORDINAL_ENDING})(?=[^\W\d]+(?!\S))", r"\1 "),
    ]
]
_SIGN_AFTER_DIGITS = re.compile(r"(?<=[\dkm])[$€£¥₹]$")
_LONGEST_WORD = 60  # In characters. No longer word is a value, and the rules would be slow on it.
_LONGEST_ABBREVIATION = 5


def tokenize(words: Sequence[str], language: str) -> list[Token]:
    """The tokens of an utterance, without its hesitations."""
    tokens: list[Token] = []
    gap = Gap.NONE
    for place, word in enumerate(words):
        texts, gap_after = _split(word)
        if len(texts) == 1 and is_hesitation(texts[0], language):
            gap = Gap.NONE if gap is Gap.PAUSE else gap  # `twenty, uh, five` has no real pause.
            continue
        for text in texts:
            tokens.append(Token(text, place, place + 1, gap))
            gap = Gap.NONE
        gap = gap_after if gap_after > gap else gap
    return tokens


@lru_cache(maxsize=1 << 14)
def _split(word: str) -> tuple[Words, Gap]:
    """The tokens of a word, and the gap after it: `7P.M.,` is `7`, `pm` and a pause."""
    if len(word) > _LONGEST_WORD:
        return ("...",), Gap.NONE
    if word in ("-", "\u2013", "\u2014"):
        return ("-",), Gap.NONE
    if word.isascii() and word.isalpha() and "ty" not in word.lower():  # As most words are.
        return (word.lower(),), Gap.NONE
    word = re.sub(r"\d", lambda digit: str(int(digit[0])), comparable(word))
    start, end = core_span(word)
    if re.match(rf"-(?:{SIGN})", word):
        start = 0
    core, marks = word[start:end], word[end:] if start < end else word
    core = _SIGN_AFTER_DIGITS.sub(lambda sign: f" {SIGN_NAMES[sign[0]]}", core)
    for pattern, replacement in _RULES:
        core = pattern.sub(replacement, core)
    return tuple(core.split()), _gap(core, marks)


def _gap(core: str, marks: str) -> Gap:
    is_abbreviation = not core[-1:].isdigit() and len(core) <= _LONGEST_ABBREVIATION
    ends_sentence = marks.endswith(".") and not marks.endswith("..") and not is_abbreviation
    if ends_sentence or re.search("[?!;\u3002\uff01\uff1f]", marks):
        return Gap.STOP
    return Gap.PAUSE if re.search("[,:\u3001\uff0c]", marks) else Gap.NONE


def merged(tokens: Sequence[Token], text: str, is_spoken: bool = False) -> Token:
    """One token in place of several."""
    first = tokens[0]
    return Token(text, first.start, tokens[-1].end, first.gap, is_spoken)
