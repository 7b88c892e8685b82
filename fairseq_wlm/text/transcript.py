"""The one record of what was said, and of what a recogniser heard."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .utterance import Utterance
from .words import split_words

MOST_HYPOTHESES = 1000  # In one n-best list.


class SearchRecord(NamedTuple):
    """How our own recogniser came by its hypotheses, which a language model guided it to."""

    unguided: str  # What it heard without that.
    strains: Sequence[float]  # By how many nats it found each hypothesis less likely than its best.
    is_cut_off: bool = False  # Whether it looped, or ran out of positions.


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
    expect: Any = field(default=(), compare=False)  # The slots that the speaker was just asked for.
    search: SearchRecord | None = field(default=None, compare=False, kw_only=True)

    @property
    def best_hypothesis(self) -> str:
        """The first hypothesis, or the reference in a record that has none."""
        return self.hypotheses[0] if self.hypotheses else self.reference or ""

    @property
    def reference_text(self) -> str:
        """The reference, or the only text of a record from a file of references."""
        return self.best_hypothesis if self.reference is None else self.reference

    @property
    def reference_utterance(self) -> Utterance:
        """The reference's words, with any labels."""
        return self.labels or Utterance(split_words(self.reference_text))

    @property
    def name(self) -> str:
        return str(self.line if self.id is None else self.id)


def sides_of(pairs: Sequence[Transcript]) -> tuple[list[str], list[str]]:
    """The references, and the best hypotheses."""
    return [pair.reference_text for pair in pairs], [pair.best_hypothesis for pair in pairs]
