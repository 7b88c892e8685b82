"""A labelled sentence, and the labels that a model can give one."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from .iob import OUTSIDE, carry_tags
from .question import AnswerKind, Question
from .words import WordSplitter, composed, split_words, tidy

# The target of a label that training never saw: torch's cross-entropy ignores it.
UNSEEN = -100

_passage_words = lru_cache(maxsize=1)(split_words)  # So that its questions share one copy.


@dataclass(frozen=True)
class Utterance:
    words: tuple[str, ...]
    tags: tuple[str, ...] | None = None  # One for each word.
    intent: str | None = None  # Or the class, in a sentence task.
    second: tuple[str, ...] | None = None  # The other sentence of a pair.
    score: float | None = None  # The target of a regression.
    # As it was written, if that has other spaces: a slot's edge cuts a word, and gives no space.
    written: str | None = field(default=None, compare=False, repr=False)
    question: Question | None = None  # With one, the pair is of the question and its passage.

    @classmethod
    def of_question(cls, question: Question) -> "Utterance":
        passage = _passage_words(question.passage)
        return cls(split_words(question.text), second=passage, question=question)

    @property
    def text(self) -> str:
        """What a model is given to label, which shows nothing of the labels."""
        return self.written or " ".join(self.words)

    @property
    def all_words(self) -> tuple[str, ...]:
        return self.words + (self.second or ())

    @property
    def folded(self) -> str:
        """The same for two copies of a sentence."""
        return " ".join(self.all_words).casefold()

    def reworded(self, words: Sequence[str], origins: Sequence[int]) -> "Utterance":
        """Carry the labels over to `words`. `origins` gives each one's place among the old."""
        tags = None if self.tags is None else carry_tags(self.tags, origins)
        return replace(self, words=tuple(words), tags=tags, written=None)

    def split(self, splitter: WordSplitter) -> "Utterance":
        """With each word cut further. The parts of a word stay in its slot."""
        parts = [(part, place) for place, word in enumerate(self.words) for part in splitter(word)]
        if len(parts) == len(self.words):
            return self
        return self.reworded([part for part, _ in parts], [place for _, place in parts])

    def as_read_by(self, splitter: WordSplitter) -> "Utterance":
        """Cut wherever `splitter` cuts its text, and wherever a slot's edge is."""
        return self.cut_like(Utterance(splitter(self.text)))

    def cut_like(self, other: "Utterance") -> "Utterance":
        """Also cut wherever `other` is, if the two differ only in that."""
        letters = "".join(self.words)
        if self.words == other.words or letters != "".join(other.words):
            return self
        own, others = ([*accumulate(map(len, each.words))] for each in (self, other))
        edges = list(pairwise(sorted({0, *own, *others})))
        origins = [bisect_right(own, start) for start, _ in edges]
        return self.reworded([letters[start:end] for start, end in edges], origins)

    def composed(self) -> "Utterance":
        """With its words and labels in Unicode's NFC."""
        words, tags = (
            tuple(map(composed, self.words)),
            self.tags and tuple(map(composed, self.tags)),
        )
        return replace(self, words=words, tags=tags, intent=self.intent and tidy(self.intent))


def questions_of(utterances: Sequence[Utterance]) -> list[Question]:
    return [each.question for each in utterances if each.question]


def kinds_of_label(utterances: Sequence[Utterance]) -> set[str]:
    questions = questions_of(utterances)
    present = {
        "answer spans": any(each.answers is not None for each in questions),
        "choices": any(each.label is not None for each in questions),
        "intents": any(each.intent is not None for each in utterances),
        "scores": any(each.score is not None for each in utterances),
        "slots": any(each.tags is not None for each in utterances),
    }
    return {kind for kind, found in present.items() if found}


def intent_key(intent: str) -> frozenset[str]:
    """`a#b` and `b#a` are one intent."""
    return frozenset(intent.split("#"))


@dataclass(frozen=True)
class LabelSet:
    """A model's outputs, in order. Data with intents only has no tags, and the reverse."""

    intents: tuple[str, ...]
    tags: tuple[str, ...]
    metric: str | None = None  # That of a sentence task: accuracy, f1, matthews or pearson.
    reads_pairs: bool = False
    answers: AnswerKind | None = None  # If it answers questions. It then has no intents or tags.

    @property
    def regresses(self) -> bool:
        return self.metric == "pearson"

    @cached_property
    def slots(self) -> tuple[str, ...]:
        return tuple(sorted({tag[2:] for tag in self.tags if tag != OUTSIDE}))

    @property
    def sentence_outputs(self) -> int:
        return 1 if self.regresses or (self.answers and self.answers.chooses) else len(self.intents)

    @property
    def finds_spans(self) -> bool:
        return self.answers is not None and not self.answers.chooses

    @property
    def word_outputs(self) -> int:
        return 2 if self.finds_spans else len(self.tags)

    def with_threshold(self, threshold: float) -> "LabelSet":
        return replace(self, answers=self.answers and replace(self.answers, threshold=threshold))

    @classmethod
    def of_utterances(
        cls, utterances: Sequence[Utterance], metric: str | None = None
    ) -> "LabelSet":
        spellings = Counter(each.intent for each in utterances if each.intent is not None)
        commonest: dict[frozenset[str], str] = {}
        for intent, _ in spellings.most_common():
            commonest.setdefault(intent_key(intent), intent)
        tags = {tag for each in utterances for tag in each.tags or ()}
        reads_pairs = any(each.second is not None for each in utterances)
        return cls(tuple(sorted(commonest.values())), tuple(sorted(tags)), metric, reads_pairs)

    def intent_id(self, intent: str | None) -> int:
        return UNSEEN if intent is None else self._intent_ids.get(intent_key(intent), UNSEEN)

    def tag_id(self, tag: str) -> int:
        return self._tag_ids.get(tag, UNSEEN)

    def state(self) -> dict[str, Any]:
        task = {"metric": self.metric, "reads_pairs": self.reads_pairs} if self.metric else {}
        answers = {"answers": {**vars(self.answers)}} if self.answers else {}
        return {"intents": list(self.intents), "tags": list(self.tags), **task, **answers}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "LabelSet":
        task = state.get("metric"), state.get("reads_pairs", False)
        answers = AnswerKind(**state["answers"]) if "answers" in state else None
        return cls(tuple(state["intents"]), tuple(state["tags"]), *task, answers)

    @cached_property
    def _intent_ids(self) -> dict[frozenset[str], int]:
        return {intent_key(intent): id_ for id_, intent in enumerate(self.intents)}

    @cached_property
    def _tag_ids(self) -> dict[str, int]:
        return {tag: id_ for id_, tag in enumerate(self.tags)}
