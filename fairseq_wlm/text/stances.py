"""The speaker's stance on each word: whether it is meant, or taken back, ruled out or negated."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from .utterance import Utterance


class Stance(IntEnum):
    """A label for each word, beside its slot tag. Its value is its column in a model's scores."""

    MEANT = 0
    ASIDE = 1  # A courtesy or remark that changes nothing: `if you don't mind`.
    FILLER = 2  # A hesitation, or words that are said again.
    CORRECTION = 3  # It takes back what came before: `no wait`, `i mean`, `never mind`.
    RULED_OUT = 4  # A value that is not wanted, with its cue: `without milk`.
    NEGATED = 5  # Any word of a command that is not to be carried out.
    QUESTION = 6  # Any word of a question or remark about a command.
    NEXT = 7  # The first word of another request, or the `and` before it.


STANCE_NAMES = tuple(each.name.lower() for each in Stance)


@dataclass(frozen=True)
class SpokenUtterance(Utterance):
    """An utterance with a stance for each word."""

    stances: tuple[Stance, ...] = field(kw_only=True)

    @classmethod
    def as_meant(cls, given: Utterance) -> "SpokenUtterance":
        stances = (Stance.MEANT,) * len(given.words)
        return cls(given.words, given.tags, given.intent, stances=stances)

    def reworded(self, words: Sequence[str], origins: Sequence[int]) -> Utterance:
        """The new words may have lost a cue, so they have stances only if all were meant."""
        plain = Utterance(self.words, self.tags, self.intent).reworded(words, origins)
        return plain if any(self.stances) else self.as_meant(plain)
