"""A question on a passage. Its answer is a span of the passage, or one of its choices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

from fairseq_wlm.extensions.questions.registration import KIND_NAME
from fairseq_wlm.text.utterance import SentenceExample, Utterance
from fairseq_wlm.text.words import split_words

LONGEST_PASSAGE = 100_000  # In characters.
MOST_CHOICES = 26

_passage_words = lru_cache(maxsize=1)(split_words)  # So that its questions share one copy.


class Script(str, Enum):
    """The official script whose rules compare an answer with the right ones."""

    SQUAD_1 = "SQuAD 1.1"
    SQUAD_2 = "SQuAD 2.0"
    CMRC = "CMRC 2018"


class Answer(NamedTuple):
    """A right answer. Its `text` is what is scored, and its offsets are what is learned."""

    text: str
    start: int | None = None  # None if the passage lacks it.
    end: int | None = None


@dataclass(frozen=True)
class Question:
    """A question with its passage, and any right answers or choices."""

    text: str
    passage: str
    id: str = ""
    article: str = ""  # The passage's title, if any. For a cloze, its text with every blank.
    answers: tuple[Answer, ...] | None = None  # Empty if the passage has no answer.
    script: Script = Script.SQUAD_1
    choices: tuple[str, ...] = ()
    label: int | None = None  # The right choice, from 0.
    blank: int | None = None  # In a cloze test, the offset in the passage where the choice goes.

    @property
    def located(self) -> tuple[int, int] | None:
        """The offsets of the first answer that the passage has."""
        spans = ((start, end) for _, start, end in self.answers or () if start is not None and end)
        return next(spans, None)

    @property
    def problem(self) -> str | None:
        """What keeps a model from reading it, with the remedy."""
        if not self.passage.strip():
            return "the passage is empty. Give one."
        if max(map(len, (self.passage, self.text, *self.choices))) > LONGEST_PASSAGE:
            return f"a text is over the limit of {LONGEST_PASSAGE:,} characters. Split it."
        if self.choices and not 2 <= len(self.choices) <= MOST_CHOICES:
            return f"it has {len(self.choices)} choices. Give from 2 to {MOST_CHOICES}."
        return None

    def state(self) -> dict[str, Any]:
        return vars(self) | {"script": self.script.value}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Question":
        answers = state["answers"]
        typed: dict[str, Any] = {
            "answers": None if answers is None else tuple(Answer(*each) for each in answers),
            "script": Script(state["script"]),
            "choices": tuple(state["choices"]),
        }
        return cls(**{**state, **typed})


@dataclass(frozen=True)
class QuestionExample(SentenceExample):
    """A question as a row of labelled data. As text, it is a pair of itself and its passage."""

    question: Question = field(kw_only=True)

    kind_name = KIND_NAME

    @classmethod
    def of(cls, question: Question) -> "QuestionExample":
        passage = _passage_words(question.passage)
        return cls(split_words(question.text), second=passage, question=question)


def questions_of(examples: Iterable[Utterance]) -> list[Question]:
    """The question of each example that has one."""
    return [each.question for each in examples if isinstance(each, QuestionExample)]


class Reply(TypedDict, total=False):
    """A model's answer to a question."""

    answer: str  # A slice of the passage, or a choice. It is empty for "no answer".
    start: int | None
    end: int | None
    has_answer: float  # The probability that the passage has one.
    label: int  # Which choice, from 0.
    confidence: float  # That choice's probability.
