"""Text normalization: "To Boston, at 7." becomes "to boston at seven"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import lru_cache

from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.number_words import NUMBER_RULES, Rule
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import EDGE_PUNCTUATION, without_punctuation

_TEXT_RULES = [("[\u2019\u02bc]", "'"), ("[\u2013\u2014\u2026]", " "), (EDGE_PUNCTUATION, "")]
_NUMBER_RULES = [*NUMBER_RULES, (EDGE_PUNCTUATION, "")]


class Normalization(str, Enum):
    NONE = "none"
    TEXT = "text"  # Lower case, and no punctuation at the edges of a word.
    NUMBERS = "numbers"  # That, and numbers in words.

    @classmethod
    def of_flags(cls, normalize: bool, numbers: bool) -> "Normalization":
        return cls.NUMBERS if numbers else cls.TEXT if normalize else cls.NONE

    @property
    def rules(self) -> list[Rule]:
        """What an export applies, in order, after it has lowered the case."""
        if self is Normalization.NONE:
            return []
        return [*_TEXT_RULES, *(_NUMBER_RULES if self is Normalization.NUMBERS else ())]

    def apply(self, words: Sequence[str]) -> Alignment[str]:
        """The normalized words, aligned with `words`. One may vanish, or become several."""
        if self is Normalization.NONE:
            return Alignment(words, words, range(len(words)))
        parts = [_normalize_word(word, self is Normalization.NUMBERS) for word in words]
        origins = [origin for origin, part in enumerate(parts) for _ in part]
        return Alignment(words, [word for part in parts for word in part], origins)

    def of_utterance(self, utterance: Utterance) -> Utterance:
        if self is Normalization.NONE:
            return utterance
        normalized = self.apply(utterance.words)
        second = utterance.second and tuple(self.apply(utterance.second).tokens)
        return replace(utterance.reworded(normalized.tokens, normalized.origins), second=second)

    def trim(self, value: str) -> tuple[int, int]:
        """Where `value` starts and ends without the punctuation that the model never saw."""
        return (0, len(value)) if self is Normalization.NONE else without_punctuation(value)


@lru_cache(maxsize=1 << 16)
def _normalize_word(word: str, numbers: bool) -> list[str]:
    word = word.lower()
    has_number = numbers and re.search("[0-9]", word)
    for pattern, replacement in (Normalization.NUMBERS if has_number else Normalization.TEXT).rules:
        word = re.sub(pattern, replacement, word)
    return word.split()
