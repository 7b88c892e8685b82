"""A request, which is what an assistant acts on: an intent, and a value for each slot."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .iob import spans
from .utterance import Utterance
from .words import join_words, strip_punctuation

_OUT_OF_SCOPE = ("oos", "out_of_scope", "nlu_fallback")  # As CLINC150 and Rasa name it.


def means_out_of_scope(intent: str | None) -> bool:
    """Whether an intent is the label for "none of these"."""
    return (intent or "").lower().replace("-", "_").replace(" ", "_") in _OUT_OF_SCOPE


class Filler(NamedTuple):
    """A slot's name and value."""

    name: str
    value: Any  # Words, or a typed value.
    other: Any = None  # Another form of it that counts as well: a synonym's words, or its value.

    @classmethod
    def of_slot(cls, slot: Mapping[str, Any]) -> "Filler":
        """The filler of a predicted slot.

        The words as heard count as its other form, if they are a synonym or a typed value. Any
        other value is scored as an assistant gets it.
        """
        is_reworded = slot.get("match") in ("synonym", "type", "pattern")
        words = slot.get("value")
        return cls(slot["name"], slot.get("resolved", words), words if is_reworded else None)


class Request(NamedTuple):
    """An utterance's meaning as it is scored, without the positions of its words."""

    intent: str | None
    slots: Sequence[Filler] | None  # None where only the intent is known.
    is_rejected: bool = False  # As out of scope, whatever its likeliest intent.
    decision: str | None = None  # A prediction's, if it has one.

    @property
    def is_out_of_scope(self) -> bool:
        return self.is_rejected or means_out_of_scope(self.intent)

    @classmethod
    def of_utterance(cls, utterance: Utterance, strict: bool = False) -> "Request":
        if utterance.tags is None:
            return cls(utterance.intent, None)
        found = spans(utterance.tags, strict)
        fillers = []
        for name, start, end in found:
            words = join_words(utterance.words[start:end])
            # As in a prediction, the punctuation around a value is no part of it.
            fillers.append(Filler(name, strip_punctuation(words) or words))
        return cls(utterance.intent, fillers)
