"""How a corrector splits a text, and which of the words it may edit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import CHARACTER, WordSplitter, composed, is_unspaced, lowered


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
    marked_words: frozenset[str] = frozenset()  # Those that keep their last mark, such as `st.`

    @classmethod
    def learn(cls, correct: Sequence[str], noisy: Sequence[str] = ()) -> "Reading":
        return cls(is_unspaced(correct), _marked_words(correct) | _marked_words(noisy))

    def units(self, text: str) -> list[Unit]:
        splitter = WordSplitter(True, not self.by_character, self.marked_words)
        return [Unit(*word, self._is_editable(word.text)) for word in splitter.with_offsets(text)]

    def _is_editable(self, word: str) -> bool:
        is_character = bool(CHARACTER.match(word))
        return is_character == self.by_character and (is_character or any(map(str.isalnum, word)))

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
    everywhere = Counter(word for text in texts for word in lowered(text).split())
    inside = Counter(word for text in texts for word in lowered(text).split()[:-1])
    marked = (word for word in inside if word.endswith((".", ",")) and word[0].isalpha())
    return frozenset(word for word in marked if inside[word] > max(everywhere[word[:-1]], 2))
