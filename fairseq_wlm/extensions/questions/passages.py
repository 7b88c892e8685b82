"""Lay a question out for a model: before each overlapping window of its passage.

a span      <s> question </s> window </s>
a choice    <s> question choice </s> window </s>, for each choice
a cloze     <s> choice </s> ... <mask> ... </s>, for each choice
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fairseq_wlm.extensions.questions.question import Question, Reply
from fairseq_wlm.runtime.windows import Window
from fairseq_wlm.text.tokenizers import Offsets
from fairseq_wlm.text.vocabulary import BOS, EOS, Vocabulary

logger = logging.getLogger(__name__)

# BERT's own for SQuAD, whose windows overlap by a third of this.
LONGEST_WINDOW = 384
_BLANK = re.compile(r"(?<!\w)_+(?!\w)")  # In one of RACE's questions.


class Pieces(NamedTuple):
    leads: list[list[int]]  # What goes before the passage: the question, with each choice if any.
    passage: list[int]
    offsets: list[Offsets]  # Of each of its pieces.


@dataclass(frozen=True)
class EncodedQuestion:
    """A question as a model reads it."""

    question: Question
    windows: Sequence[Window] = ()  # All of the first choice's, then the second's, and so on.
    offsets: Sequence[Sequence[Offsets]] = ()  # For each window of the passage, of its pieces.
    reply: Reply | None = None
    is_cut: bool = False  # Whether the question lost its beginning.


def encode_question(question: Question, vocabulary: Vocabulary) -> Pieces:
    leads = [_with_choice(question.text, choice) for choice in question.choices] or [question.text]
    encoded = [vocabulary.encode_with_offsets(lead.strip())[0] for lead in leads]
    if question.blank is None:
        return Pieces(encoded, *vocabulary.encode_with_offsets(question.passage))
    sides = question.passage[: question.blank].rstrip(), question.passage[question.blank :]
    before, after = (vocabulary.encode_with_offsets(side)[0] for side in sides)
    return Pieces(encoded, [*before, vocabulary.mask, *after], [])


class QuestionEncoder:
    def __init__(self, vocabulary: Vocabulary, max_positions: int) -> None:
        self._vocabulary = vocabulary
        self._length = min(max_positions, LONGEST_WINDOW)
        self._between = [EOS] * (
            vocabulary.tokenizer.pair_separators if vocabulary.tokenizer else 1
        )
        self._room = self._length - 2 - len(self._between)
        self.longest_lead = self._room // 2

    def __call__(self, question: Question) -> EncodedQuestion:
        leads, passage, offsets = encode_question(question, self._vocabulary)
        longest = max(map(len, leads))
        parts = self._parts(longest, len(passage))
        if question.blank is not None:
            parts = [part for part in parts if self._vocabulary.mask in passage[part]]
        windows = []
        for lead in leads:
            opening = [BOS, *lead[max(len(lead) - self.longest_lead, 0) :], *self._between]
            for part in parts:
                tokens = [*opening, *passage[part], EOS]
                # `<s>` stands for "no answer".
                scored = [] if question.choices else [0, *range(len(opening), len(tokens) - 1)]
                windows.append(Window(tokens, scored))
        is_cut = longest > self.longest_lead
        return EncodedQuestion(question, windows, [offsets[part] for part in parts], is_cut=is_cut)

    def bounds(self, leads: Sequence[int], passage: int) -> tuple[int, int]:
        """The most windows, and the most positions in one, given the counts of pieces."""
        passage += 1  # For a blank.
        positions = min(max(leads) + passage + 2 + len(self._between), self._length)
        return len(leads) * len(self._parts(max(leads), passage)), positions

    def warn_of_cut(self, count: int) -> None:
        if count:
            message = "questions of over %d pieces, with any choice, lose their beginnings (%d)."
            logger.warning(message, self.longest_lead, count)

    def _parts(self, lead: int, passage: int) -> list[slice]:
        room = max(self._room - min(lead, self.longest_lead), 1)
        overlap = min(self._length // 3, room - 1)
        starts = range(0, max(passage - overlap, 1), room - overlap)
        return [slice(start, start + room) for start in starts]


def _with_choice(question: str, choice: str) -> str:
    filled, count = _BLANK.subn(lambda _: choice, question, count=1)
    return filled if count else f"{question} {choice}"
