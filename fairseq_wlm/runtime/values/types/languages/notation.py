"""The notation of a table's phrases. `rewriting` has that of its rules.

Each line has English figures, a colon, and the phrases that mean them. An indented line goes on
from the last.

    next: nächste(|n|r|s), kommende(|n)      Brackets hold alternatives.
    _oclock: uhr                             A marker, which the rules turn into English.
    (foreign): guten morgen                  A phrase that only looks like a value.
    (nothing): den                           A word that is left out.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .....text.words import Words, comparable

FOREIGN = "X"  # It comes before a word that is not translated. No case-folded word has it.
ONE = "_one"  # The marker for a word that means both `a` and `one`.
SHORT = "_short"  # The marker before the short name of a month or weekday.
UNSPACED = "\u0e01-\u0e3a\u0e40-\u0e4e\u3005\u3007\u3041-\u30fa\u30fc\u3400-\u9fff"

Phrases = dict[Words, Words]  # From a language's tokens to English figures.

_KEY_TOKEN = re.compile(rf"[{UNSPACED}]|[^\s'\u2019\u02bc\u200b{UNSPACED}-]+")


class Numeral(NamedTuple):
    """A number that was in words."""

    figure: str  # After an unknown numeral come its own words, which tell it from another.
    end: int  # One past its last token.


def key_of(phrase: str) -> Words:
    """The tokens by which a phrase is looked up."""
    return tuple(filter(None, (e.rstrip(".") for e in _KEY_TOKEN.findall(comparable(phrase)))))


def parse_phrases(table: str) -> Phrases:
    phrases: Phrases = {}
    for line in re.sub(r"\n +", " ", table).strip().splitlines():
        english, _, listed = line.partition(": ")
        for pattern in listed.split(", "):
            for key in map(key_of, _expansions(pattern)):
                special = {"(foreign)": (FOREIGN + "".join(key),), "(nothing)": ()}
                phrases[key] = special.get(english, tuple(english.split()))
    return phrases


def _expansions(pattern: str) -> Iterator[str]:
    parts = [part.split("|") for part in re.split("[()]", pattern)]
    return map("".join, product(*parts))
