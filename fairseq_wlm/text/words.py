"""The word splitter, and the forms in which words are compared."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import regex

Words = tuple[str, ...]

DEFAULT_LANGUAGE = "en"
UNKNOWN_LANGUAGE = "und"  # As in BCP 47.

HAN_AND_KANA = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# The scripts that are written without spaces. Unicode's line-breaking class SA has Thai, Lao,
# Khmer, Burmese and their kin.
_UNSPACED = HAN_AND_KANA + "\uff66-\uff9f" r"\p{Han}\p{Bopomofo}\p{Yi}\p{Tibetan}\p{Line_Break=SA}"
# Full-width punctuation, which has no spaces around it even between Latin words.
WIDE_MARKS = "\u3001\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1f"
# A grapheme cluster of an unspaced script: one character, with its vowel and tone marks.
CHARACTER = regex.compile(rf"(?=[{_UNSPACED}])\X")
STANDS_ALONE = regex.compile(rf"{CHARACTER.pattern}|[{WIDE_MARKS}]")
_IN_SPACED_WORD = rf"[^\s\x1c-\x1f{_UNSPACED}{WIDE_MARKS}]|(?<=\d)[{WIDE_MARKS}](?=\d)"
_WORD = {  # By whether each character of an unspaced script is a word.
    False: re.compile(r"\S+"),
    True: regex.compile(rf"{STANDS_ALONE.pattern}|(?:{_IN_SPACED_WORD})+"),
}
_NEEDLESS_SPACE = regex.compile(rf"(?<=[{_UNSPACED}{WIDE_MARKS}]) | (?=[{_UNSPACED}{WIDE_MARKS}])")
# These separate two words as a space does.
_SEPARATOR = re.compile(r"[\u2013\u2014\u2026]|\.{3}|(?<=[^\W\d])/(?=[^\W\d])")
# Signs that are read aloud, such as $ % & # and @, are not among these.
_MARKS = (
    r"""!"'()*,./:;?\[\]_{}\-"""
    "\u00a1\u00ab\u00bb\u00bf\u060c\u061f\u0964\u2010-\u2015\u2018-\u201f\u2026\u2039\u203a"
    f"{WIDE_MARKS}"
)
# The sign of -5 and the point of .5 belong to the number.
EDGE_PUNCTUATION = rf"(?<!\S)(?:(?![-.][0-9])[{_MARKS}])+|(?<![{_MARKS}])[{_MARKS}]+(?!\S)"
# Folding makes every sigma medial, but vocabularies were learned from words with a final one.
FINAL_SIGMA = "(?<=[^\\W\\d_])\u03c3(?![^\\W\\d_])", "\u03c2"


class Word(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class WordSplitter:
    """A word tokenizer, by white space unless its options say more.

    It sees no labels, so training and prediction split alike.
    """

    by_character: bool = False  # Each character of a script without spaces is a word too.
    drops_punctuation: bool = False
    marked_words: frozenset[str] = frozenset()  # Words that keep a final `.` or `,`, as `st.`
    prefixes: frozenset[str] = frozenset()  # These are cut off a word, and so are the suffixes.
    suffixes: frozenset[str] = frozenset()
    as_written: bool = False  # The encoder reads such a script in its own pieces all the same.

    def __call__(self, text: str) -> Words:
        if self.drops_punctuation or self.prefixes or self.suffixes:
            return tuple(word.text for word in self.with_offsets(text))
        cuts_further = self.by_character and not text.isascii()
        return tuple(_WORD[True].findall(text) if cuts_further else text.split())

    def state(self) -> dict[str, Any]:
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in vars(self).items()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "WordSplitter":
        sets = {k: frozenset(v) for k, v in state.items() if isinstance(v, list)}
        return cls(**{**state, **sets})

    def with_offsets(self, text: str) -> list[Word]:
        if not self.drops_punctuation:
            pattern = _WORD[self.by_character and not text.isascii()]
            whole = [Word(each[0], *each.span()) for each in pattern.finditer(text)]
            return [*self._cut_affixes(whole)] if self.prefixes or self.suffixes else whole
        words = []
        spaced = _SEPARATOR.sub(lambda mark: " " * len(mark[0]), text)
        for word, start, _ in WordSplitter(self.by_character).with_offsets(spaced):
            first, last = core_span(word)
            if last < len(word) and lowered(word[first : last + 1]) in self.marked_words:
                last += 1
            if first < last:
                words.append(Word(word[first:last], start + first, start + last))
        return words

    def _cut_affixes(self, words: Iterable[Word]) -> Iterator[Word]:
        pattern = _stem_pattern(self.prefixes, self.suffixes)
        for text, start, _ in words:
            stem = match.span(1) if (match := pattern.fullmatch(text)) else ()
            for first, last in pairwise(sorted({0, *stem, len(text)})):
                yield Word(text[first:last], start + first, start + last)


@cache
def _stem_pattern(prefixes: frozenset[str], suffixes: frozenset[str]) -> Any:
    """A pattern whose one group is a word without its longest prefix and suffix."""
    marks = f"[{_MARKS}]*+"
    before, after = (
        "|".join(map(regex.escape, sorted(each, key=len, reverse=True))) or "(?!)"
        for each in (prefixes, suffixes)
    )
    return regex.compile(rf"(?i)(?:{marks}(?:{before}))?({marks}\X+?)(?:(?:{after}){marks})?")


at_spaces = WordSplitter()
scored_words = WordSplitter(by_character=True)  # What a word error rate counts.


def core_span(text: str) -> tuple[int, int]:
    """Where `text` starts and ends without the punctuation at its edges."""
    start, end = 0, len(text)
    if text[:1].isalnum() and text[-1:].isalnum():
        return start, end
    for edge in re.finditer(EDGE_PUNCTUATION, text):
        start = edge.end() if edge.start() == 0 else start
        end = edge.start() if edge.end() == len(text) else end
    return start, end


def strip_punctuation(text: str) -> str:
    """`text` without the punctuation at its edges."""
    return text[slice(*core_span(text))]


def is_unspaced(texts: Iterable[str]) -> bool:
    """Whether most of the words are characters of a script without spaces."""
    kinds = Counter(bool(CHARACTER.match(word)) for text in texts for word in scored_words(text))
    return kinds[True] > kinds[False]


def join_words(words: Iterable[str]) -> str:
    """The words as a text, with spaces except beside a character of an unspaced script."""
    text = " ".join(words)
    return text if text.isascii() else _NEEDLESS_SPACE.sub("", text)


def composed(text: str) -> str:
    """The text in Unicode's NFC, where a letter and its accent are one character."""
    return unicodedata.normalize("NFC", text)


def lowered(text: str) -> str:
    """The text in lower case and NFC, as words are stored. Unlike folding, this keeps `ß`."""
    return composed(text.lower())


def comparable(text: str, language: str = DEFAULT_LANGUAGE) -> str:
    """The text case-folded and in NFC, for comparison: `Straße` and `STRASSE` are `strasse`."""
    if text.isascii() and ("I" not in text or not capital_rules(language)):
        return text.lower()
    for pattern, replacement in capital_rules(language):
        text = re.sub(pattern, replacement, composed(text))
    # Folding alone leaves Cherokee in capitals, and a second dot on the i of İ.
    folded = composed(composed(text).casefold().lower().replace("i\u0307", "i"))
    return re.sub(*FINAL_SIGMA, folded)


def capital_rules(language: str) -> list[tuple[str, str]]:
    """The replacements that must come before lower-casing, in a language with a dotless i."""
    is_dotless = language[:3].lower().rstrip("-_") in ("tr", "az")
    return [("I\u0307|\u0130", "i"), ("I", "\u0131")] if is_dotless else []


def split_words(text: str) -> Words:
    return at_spaces(composed(text))


def tidy(text: str) -> str:
    """The text in NFC, with single spaces."""
    return " ".join(split_words(text))
