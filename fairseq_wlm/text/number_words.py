"""Spell numbers as English words, by a list of regular-expression replacements.

These rules are fixed: models that store the normalization `numbers` were trained with them, and
exported tokenizers run them. `text/numbers` is what new data gets.

Each rule spells the leftmost digit of a number, and knows its place from how many digits follow.
"""

import re
from collections.abc import Iterator

# A regular expression, and the plain text that replaces it.
Rule = tuple[str, str]

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {6: "million", 3: "thousand", 0: ""}
_ORDINAL_ENDINGS = {
    **{"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"},
    **{"nine": "ninth", "twelve": "twelfth", "y": "ieth", "": "th"},
}
_ORDINAL = "\ue000"  # A private-use character, which marks an ordinal until it is spelled.
_DIGIT = "[0-9]"


def _rules() -> Iterator[Rule]:
    after, before = f"(?<={_DIGIT})", f"(?={_DIGIT})"
    yield f"{after},(?={_DIGIT}{{3}}(?!{_DIGIT}))", ""
    # Python looks behind only by a fixed width.
    in_price = "|".join(rf"(?<=\$[0-9.]{{{width}}})" for width in range(12))
    for digit in range(10):
        yield rf"(?:{in_price}){digit}(?!\.?{_DIGIT})", f"{digit} dollars"
    yield rf"\${before}", ""
    yield f"{after}:00(?!{_DIGIT})", ""
    yield f"{after}[:-]{before}", " "
    yield rf"(?<!\S)-{before}", "minus "
    yield rf"(?<![^\s0-9])\.{before}", " point "
    yield f"{after}%", " percent"
    yield f"(?<!{_DIGIT}{{10}}){after}(?:st|nd|rd|th)(?![a-z])", _ORDINAL
    yield from [(f"(?<!{_DIGIT})0", " zero ")] * 9
    for scale, name in _SCALES.items():
        yield _leftmost("000", scale), " "
        for digit in range(10):
            yield _leftmost(digit, scale + 2), f" {_SMALL[digit]} hundred " if digit else " "
        for number in range(10, 20):
            yield _leftmost(number, scale), f" {_SMALL[number]} {name} "
        for digit, word in {0: "", **dict(enumerate(_TENS, 2))}.items():
            yield _leftmost(digit, scale + 1), f" {word} "
        for digit in range(10):
            yield _leftmost(digit, scale), f" {_SMALL[digit] if digit else ''} {name} "
    for ending, ordinal in _ORDINAL_ENDINGS.items():
        yield f"{ending} +{_ORDINAL}", ordinal


def _leftmost(digits: object, following: int) -> str:
    return f"(?<!{_DIGIT}){digits}(?={_DIGIT}{{{following}}}(?!{_DIGIT}))"


NUMBER_RULES = tuple(_rules())


def spell_numbers(word: str) -> list[str]:
    """`7:30pm` is `seven thirty pm`. A run of more than nine digits stays as it is."""
    if re.search(_DIGIT, word):
        for pattern, replacement in NUMBER_RULES:
            word = re.sub(pattern, replacement, word)
    return word.split()
