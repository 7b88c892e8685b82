"""The grammars' input, called figures: case-folded tokens, with every number in digits."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache, lru_cache

from ....text.numbers.language import MOST_DIGITS, Language, language_code, language_of
from ....text.numbers.reading import digit_of, is_number_word, read_number, word_at
from ....text.numbers.wording import WORDINGS
from ....text.words import EDGE_PUNCTUATION, Words, comparable

NUMERAL = r"\d+(?:\.\d+)?"
ORDINAL = "th"  # The suffix of every ordinal, as in `21th`.

_TOKEN_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("[\u2019\u02bc]", "'"),
        ("\u2212", "-"),
        (r"^-(?=[$€£¥₹]\d)", "minus "),
        (EDGE_PUNCTUATION, ""),
        (r"(?<![a-z])([ap])\.m$", r"\1m"),
        (r"(?<=[^\W\d])[-\u2010\u2011]|(?<=\d)[-\u2010\u2011](?=[^\W\d])", " "),
        (r"(?:(?<![a-z])(?:us|r))?[$€£¥₹¢½¼¾]", r" \g<0> "),
        (r"(?<=\d)(?!(?:st|nd|rd|th)$)(?=[a-z])|(?<=\d[hm])(?=\d)", " "),
        (r"(?<= [hm])(?=\d)", " "),
    ]
]
_SPACED = re.compile(r"\b([ap]) m\b|\bo ?clock\b")
_WRITTEN = re.compile(r"(-?)([\d.,]*\d)")


@cache
def number_language(code: str) -> Language | None:
    """The language's number words, or None if there are no rules to read them."""
    return language_of(code) if language_code(code).partition("_")[0] in WORDINGS else None


def is_english(code: str) -> bool:
    return code[:3].lower().rstrip("-_") == "en"


@lru_cache(maxsize=1 << 14)
def tokenize(word: str) -> Words:
    """The tokens of a word, case-folded and without punctuation: `7P.M.,` is `7` and `pm`."""
    word = re.sub(r"\d", lambda digit: str(int(digit[0])), comparable(word))
    for pattern, replacement in _TOKEN_RULES:
        word = pattern.sub(replacement, word)
    return tuple(word.split())


def vocabulary(*sources: str | Iterable[str]) -> frozenset[str]:
    """The words in some patterns and tables, with and without a final s."""
    text = " ".join(each if isinstance(each, str) else " ".join(each) for each in sources)
    words = re.findall(r"[a-z']+|[$€£¥₹¢½¼¾]", re.sub(r"\\[a-z]|\?P<\w+>", " ", text))
    return frozenset(form for word in words for form in (word, word.removesuffix("s")))


@lru_cache(maxsize=1 << 14)
def is_numeric(word: str, code: str) -> bool:
    """Whether the word has a digit, or may be part of a spoken number."""
    if any(map(str.isdigit, word)):
        return True
    language = number_language(code)
    return language is not None and (
        is_number_word(word, language)
        or digit_of(word, language) == 0
        or word in (*language.point, *language.minus, *language.wording.points)
        or word in (*language.wording.joiners, *language.wording.articles)
    )


def in_figures(words: Sequence[str], code: str) -> str:
    """The tokens from `tokenize` as one string, with digits in place of number words."""
    text, language = " ".join(words), number_language(code)
    if is_english(code):
        words = _SPACED.sub(lambda m: f"{m[1]}m" if m[1] else "o'clock", text).split()
    said: list[str] = []
    place = 0
    while place < len(words):
        found = language and _spoken(words, place, language)
        figure, place = found or (_written(words[place], code), place + 1)
        said.append(figure)
    return " ".join(said)


def _spoken(words: Sequence[str], start: int, language: Language) -> tuple[str, int] | None:
    """The digits of the spoken number that begins at `start`, and the index after its last word."""
    word, before = words[start], word_at(words, start - 1)
    if word in ("hundred", "thousand") and (before[-1:].isdigit() or before in ("half", "½")):
        return None  # It multiplies what came before.
    if digit_of(word, language) == 0:
        digit = digit_of(word_at(words, start + 1), language)
        if digit is not None:
            return f"0{digit}", start + 2
    point = start + (digit_of(word, language) == 0)
    if word_at(words, point) in language.point:
        zero = read_number([*language.spell(0), *words[point:]], 0, language)
        number = zero._replace(end=point - 1 + zero.end) if zero and zero.end > 1 else None
    else:
        number = read_number(words, start, language)
    if number is None:
        return ("0", start + 1) if word == "oh" and is_number_word(before, language) else None
    decimals = f".{number.decimals}" if number.decimals else ""
    return f"{number.whole}{decimals}{ORDINAL * number.is_ordinal}", number.end


def _written(word: str, code: str) -> str:
    """A written number with a decimal point and no separators. A non-number (`1,2`) stays."""
    language = number_language(code)
    ordinal = re.fullmatch(r"(\d+)(\D+)", word)
    if ordinal and language and ordinal[2] in language.wording.ordinals:
        return f"{int(ordinal[1])}{ORDINAL}"
    found = _WRITTEN.fullmatch(word)
    if not found or re.fullmatch(r"\d+(\.\d\d?)?", found[2]) or len(word) > 2 * MOST_DIGITS:
        return word
    from babel.numbers import NumberFormatError, parse_decimal

    try:
        number = parse_decimal(found[2], language_code(code), strict=True)
    except NumberFormatError:
        return word
    return f"{found[1]}{number:f}"


def as_builtin(number: Decimal) -> int | float:
    """The number as an int if it is whole, or else as a float."""
    return int(number) if number == int(number) else float(number)
