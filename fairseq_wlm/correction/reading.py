"""Cut a user's string into what a corrector may edit, without losing where each part was."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fairseq_wlm.text.alignment import comparable
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import composed

# Chinese characters and kana, which are written without spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
# These part two words as a space does.
_PARTING = re.compile(r"[\u2013\u2014\u2026]|\.{3}|(?<=[^\W\d])/(?=[^\W\d])")


def scored_words(text: str) -> list[str]:
    """What an error rate counts: words, and each Chinese character as one."""
    return _WORD.findall(text)


def is_unspaced(texts: Iterable[str]) -> bool:
    kinds = Counter(bool(CHARACTER.match(word)) for text in texts for word in scored_words(text))
    return kinds[True] > kinds[False]


class Unit(NamedTuple):
    text: str
    start: int
    end: int
    is_editable: bool


@dataclass(frozen=True)
class Reading:
    """A corrector edits the script that it was trained on, and never punctuation.

    A recogniser's punctuation is arbitrary, so around words the model does not even see it.
    """

    by_character: bool = False
    marked_words: frozenset[str] = frozenset()  # Those whose last mark is part of them, like `st.`

    @classmethod
    def learn(cls, correct: Sequence[str], noisy: Sequence[str] = ()) -> "Reading":
        return cls(is_unspaced(correct), _marked_words(correct) | _marked_words(noisy))

    def units(self, text: str) -> list[Unit]:
        found = []
        spaced = text if self.by_character else _PARTING.sub(lambda mark: " " * len(mark[0]), text)
        for match in _WORD.finditer(spaced):
            word, (start, end) = match[0], match.span()
            if self.by_character or CHARACTER.match(word):
                is_editable = self.by_character and bool(CHARACTER.match(word))
                found.append(Unit(word, start, end, is_editable))
                continue
            first, last = Normalization.TEXT.trim(word)
            last += last < len(word) and comparable(word[first : last + 1]) in self.marked_words
            if bare := word[first:last]:
                is_editable = any(map(str.isalnum, bare))
                found.append(Unit(bare, start + first, start + last, is_editable))
        return found

    def encode(self, units: Sequence[Unit], vocabulary: Vocabulary) -> list[list[int]]:
        if self.by_character:
            return [vocabulary.encode_word(composed(unit.text), "joined") for unit in units]
        return vocabulary.encode_words([composed(unit.text) for unit in units])

    def pieces(self, text: str, vocabulary: Vocabulary) -> list[int]:
        return [piece for unit in self.encode(self.units(text), vocabulary) for piece in unit]

    def state(self) -> dict[str, Any]:
        return {"by_character": self.by_character, "marked_words": sorted(self.marked_words)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Reading":
        return cls(state["by_character"], frozenset(state["marked_words"]))


def _marked_words(texts: Sequence[str]) -> frozenset[str]:
    """Words that, within a text, more often have a mark after them than not."""
    everywhere = Counter(word for text in texts for word in comparable(text).split())
    inside = Counter(word for text in texts for word in comparable(text).split()[:-1])
    marked = (word for word in inside if word.endswith((".", ",")) and word[0].isalpha())
    return frozenset(word for word in marked if inside[word] > max(everywhere[word[:-1]], 2))
