"""What a span of words may mean in a slot, with the named features that speak for it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...text.words import join_words
from ..schema.answer import DoubtReason, MatchKind
from .sounds import Key

Features = Mapping[str, float]  # `decoding/weights.py` says what each one is.


class Phrase(NamedTuple):
    """The words of a span, with their phonetic key."""

    words: tuple[str, ...]
    key: Key

    @property
    def text(self) -> str:
        return join_words(self.words)


class Meaning(NamedTuple):
    """One value that a span may have, and how it was matched."""

    value: Any  # None for the words themselves, or where there is a doubt.
    match: MatchKind
    features: Features
    doubt: DoubtReason | None = None  # Why there is no value, though the words are this slot's.
    options: Sequence[Any] = ()  # Listed values that the speaker may have meant.
    is_given: bool = False  # Whether its value was listed after training.
