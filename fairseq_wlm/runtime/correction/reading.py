"""A corrector's segmentation of text into words or characters, and which of them it may edit."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from ...text.vocabulary import Vocabulary
from ...text.words import (
    CHARACTER,
    HAN_AND_KANA,
    WordSplitter,
    composed,
    is_unspaced,
    lowered,
)

_HAN_OR_KANA = re.compile(f"[{HAN_AND_KANA}]")


class TextUnit(NamedTuple):
    """A word, or one character of a script without spaces, with its offsets in the text."""

    text: str
    start: int
    end: int
    is_editable: bool


@dataclass(frozen=True)
class Reading:
    """A corrector's rules of segmentation, learned from its training text.

    A corrector edits only the script that it was trained on, and never punctuation. A recogniser's
    punctuation is arbitrary, so around words the model does not even see it.
    """

    by_character: bool = False
    marked_words: frozenset[str] = frozenset()  # Words that keep a final `.` or `,`, as `st.`
    # False in format 1, where Thai and its kin were read as words between spaces.
    cuts_every_script: bool = True

    @classmethod
    def learn(cls, correct: Sequence[str], noisy: Sequence[str] = ()) -> "Reading":
        return cls(
            by_character=is_unspaced(correct),
            marked_words=_marked_words(correct) | _marked_words(noisy),
        )

    def units(self, text: str) -> list[TextUnit]:
        splitter = WordSplitter(
            by_character=True,
            drops_punctuation=not self.by_character,
            marked_words=self.marked_words,
        )
        return [
            TextUnit(text[start:end], start, end, self._is_editable(word))
            for word, start, end in splitter.with_offsets(self._masked(text))
        ]

    def is_character(self, text: str) -> bool:
        """Whether `text` is one character of a script that is read without spaces."""
        return bool(CHARACTER.fullmatch(self._masked(text)))

    def space_between(self, before: str, after: str) -> str:
        return "" if self.is_character(before[-1:]) or self.is_character(after[:1]) else " "

    def join(self, words: Sequence[str]) -> str:
        later = (self.space_between(*pair) + pair[1] for pair in pairwise(words))
        return "".join([*words[:1], *later])

    def _masked(self, text: str) -> str:
        """The text with an `x` for each character of an unspaced script that is not to be split."""
        if self.cuts_every_script or text.isascii():
            return text
        return CHARACTER.sub(lambda c: c[0] if _HAN_OR_KANA.match(c[0]) else "x" * len(c[0]), text)

    def _is_editable(self, word: str) -> bool:
        is_character = self.is_character(word)
        return is_character == self.by_character and (is_character or any(map(str.isalnum, word)))

    def encode(self, units: Sequence[TextUnit], vocabulary: Vocabulary) -> list[list[int]]:
        if self.by_character:
            return [vocabulary.encode_word(composed(unit.text), "joined") for unit in units]
        return vocabulary.encode_words([composed(unit.text) for unit in units])

    def pieces(self, text: str, vocabulary: Vocabulary) -> list[int]:
        return [piece for unit in self.encode(self.units(text), vocabulary) for piece in unit]

    def state(self) -> dict[str, Any]:
        return vars(self) | {"marked_words": sorted(self.marked_words)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Reading":
        return cls(
            by_character=state["by_character"],
            marked_words=frozenset(state["marked_words"]),
            cuts_every_script=state["cuts_every_script"],
        )


def _marked_words(texts: Sequence[str]) -> frozenset[str]:
    """Abbreviations: words that, before a text's end, usually have a full stop or a comma."""
    everywhere = Counter(word for text in texts for word in lowered(text).split())
    inside = Counter(word for text in texts for word in lowered(text).split()[:-1])
    marked = (word for word in inside if word.endswith((".", ",")) and word[0].isalpha())
    return frozenset(word for word in marked if inside[word] > max(everywhere[word[:-1]], 2))
