"""Sentences that are not the user's examples: the intents' names, and our background sentences."""

import re
from dataclasses import dataclass, field
from importlib import resources

import yaml

from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.utterance import Utterance

_HELD_OUT_EVERY = 4
_BETWEEN_WORDS = re.compile(r"[_\-./#:]+|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class BackgroundSentence(Utterance):
    """A sentence that most assistants have nothing to do with. It has no labels to learn."""

    number: int = field(kw_only=True)  # Its place in the file.

    @property
    def is_held_out(self) -> bool:
        """Whether it is kept from training, to set the threshold for out of scope."""
        return self.number % _HELD_OUT_EVERY == 0


def read_background(state: TaskState) -> list[BackgroundSentence]:
    """The background sentences, in the words that a model with this state reads."""
    text = (resources.files(__package__) / "background.yaml").read_text(encoding="utf-8")
    lines = (line for group in yaml.safe_load(text).values() for line in group.splitlines())
    return [BackgroundSentence(state.as_read(line), number=n) for n, line in enumerate(lines)]


def intent_names(state: TaskState) -> list[Utterance]:
    """Each intent's name as an example of it, such as `card lost` for `cardLost`, with no tags."""
    assert state.labels is not None
    within = (each for each in state.labels.intents if not means_out_of_scope(each))
    names = {each: state.as_read(_BETWEEN_WORDS.sub(" ", each)) for each in within}
    return [
        Utterance(words, intent=intent)
        for intent, words in names.items()
        if any(map(str.isalpha, "".join(words)))  # A class that is only a number says nothing.
    ]
