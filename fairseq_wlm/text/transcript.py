"""The one record of what was said, and of what a recogniser heard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import Words, split_words

MOST_HYPOTHESES = 1000  # In one n-best list.


@dataclass(frozen=True)
class Transcript:
    """One utterance. A file with a single text for each gives it as the only hypothesis."""

    hypotheses: tuple[str, ...]  # The best first.
    reference: str | None = None
    id: Any = field(default=None, compare=False)  # As the file has it.
    scores: Any = field(default=None, compare=False)  # The recogniser's, as the file has them.
    labels: Utterance | None = None  # The reference's words, with their intent and slots.
    line: int = field(default=0, compare=False)
    start: float | None = field(default=None, compare=False)  # Seconds into the recording `id`.
    # Optional words, as sclite has them, that the other side lacks. They count as correct.
    forgiven: int = field(default=0, compare=False)
    is_synthetic: bool = field(default=False, compare=False)  # A machine spoke it.

    def __iter__(self) -> Iterator[Any]:
        """So that a pair unpacks as `name, said, heard`."""
        return iter((self.name, self.said, self.heard))

    @property
    def noisy(self) -> str:
        return self.hypotheses[0] if self.hypotheses else self.reference or ""

    @property
    def correct(self) -> str:
        return self.noisy if self.reference is None else self.reference

    @property
    def heard(self) -> Words:
        return split_words(self.noisy)

    @property
    def said(self) -> Utterance:
        return self.labels or Utterance(split_words(self.correct))

    @property
    def name(self) -> str:
        return str(self.line if self.id is None else self.id)


def sides_of(pairs: Sequence[Transcript]) -> tuple[list[str], list[str]]:
    """The references, and the best hypotheses."""
    return [pair.correct for pair in pairs], [pair.noisy for pair in pairs]
