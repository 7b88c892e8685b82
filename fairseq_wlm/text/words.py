"""The word splitter, and the forms in which words are compared."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Words = tuple[str, ...]

DEFAULT_LANGUAGE = "en"

# Chinese characters and kana, which are written without spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = {False: re.compile(r"\S+"), True: re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")}
# These separate two words as a space does.
_SEPARATOR = re.compile(r"[\u2013\u2014\u2026]|\.{3}|(?<=[^\W\d])/(?=[^\W\d])")
# Signs that are read aloud, such as $ % & # and @, are not among these.
_MARKS = (
    r"""!"'()*,./:;?\[\]_{}\-"""
    "\u00a1\u00ab\u00bb\u00bf\u060c\u061f\u0964\u2010-\u2015\u2018-\u201f\u2026\u2039\u203a"
    "\u3001\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1f"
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
    """Splits text at white space. It sees no labels, so training and prediction split alike."""

    by_character: bool = False  # Each Chinese character or kana is a word too.
    drops_punctuation: bool = False
    marked_words: frozenset[str] = frozenset()  # Those that keep their last mark, such as `st.`

    def __call__(self, text: str) -> Words:
        if self.drops_punctuation:
            return tuple(word.text for word in self.with_offsets(text))
        return tuple(_WORD[True].findall(text) if self.by_character else text.split())

    def state(self) -> dict[str, Any]:
        return vars(self) | {"marked_words": sorted(self.marked_words)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "WordSplitter":
        return cls(**{**state, "marked_words": frozenset(state.get("marked_words", ()))})

    def with_offsets(self, text: str) -> list[Word]:
        if not self.drops_punctuation:
            return [Word(each[0], *each.span()) for each in _WORD[self.by_character].finditer(text)]
        words = []
        spaced = _SEPARATOR.sub(lambda mark: " " * len(mark[0]), text)
        for word, start, _ in WordSplitter(self.by_character).with_offsets(spaced):
            first, last = without_punctuation(word)
            last += last < len(word) and lowered(word[first : last + 1]) in self.marked_words
            if first < last:
                words.append(Word(word[first:last], start + first, start + last))
        return words


at_spaces = WordSplitter()
scored_words = WordSplitter(by_character=True)  # What a word error rate counts.


def without_punctuation(text: str) -> tuple[int, int]:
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
    return text[slice(*without_punctuation(text))]


def is_unspaced(texts: Iterable[str]) -> bool:
    """Whether most of the words are Chinese characters or kana."""
    kinds = Counter(bool(CHARACTER.match(word)) for text in texts for word in scored_words(text))
    return kinds[True] > kinds[False]


def composed(text: str) -> str:
    """In Unicode's NFC, where a letter and its accent are one character."""
    return unicodedata.normalize("NFC", text)


def lowered(text: str) -> str:
    """In lower case and NFC, and still rightly spelled. Stored words are in this form."""
    return composed(text.lower())


def comparable(text: str, language: str = DEFAULT_LANGUAGE) -> str:
    """In NFC, and the same whatever its case: `Straße` and `STRASSE` are `strasse`."""
    for pattern, replacement in capital_rules(language):
        text = re.sub(pattern, replacement, composed(text))
    if text.isascii():
        return text.lower()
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
    """In NFC, with single spaces."""
    return " ".join(split_words(text))
