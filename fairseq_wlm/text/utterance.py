"""A labelled sentence or pair, and the labels that a model can give one."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, ClassVar

from ..errors import WlmError
from .iob import OUTSIDE, carry_tags
from .label_kinds import label_kind, stored_label_kind
from .words import WordSplitter, composed, tidy

# The target of a label that training never saw: torch's cross-entropy ignores it.
UNSEEN = -100


@dataclass(frozen=True)
class Utterance:
    """A sentence's words, with any slot tags and intent."""

    words: tuple[str, ...]
    tags: tuple[str, ...] | None = None  # One for each word.
    intent: str | None = None  # Or the class, in a sentence task.
    # As it was written, if that has other spaces: a slot's edge cuts a word, and gives no space.
    written: str | None = field(default=None, compare=False, repr=False, kw_only=True)

    kind_name: ClassVar[str | None] = None  # Set by the subclass for a registered `LabelKind`.

    @property
    def text(self) -> str:
        """The text that a model is given. Unlike `words`, it is not cut at the slots' edges."""
        return self.written or " ".join(self.words)

    @property
    def all_words(self) -> tuple[str, ...]:
        """The words of every sentence in the example."""
        return self.words

    @property
    def folded(self) -> str:
        """The sentence in folded case, as a key for finding duplicates."""
        return " ".join(self.all_words).casefold()

    def reworded(self, words: Sequence[str], origins: Sequence[int]) -> "Utterance":
        """Carry the labels over to `words`. `origins` gives each one's place among the old."""
        tags = None if self.tags is None else carry_tags(self.tags, origins)
        return replace(self, words=tuple(words), tags=tags, written=None)

    def split(self, splitter: WordSplitter) -> "Utterance":
        """A copy in which `splitter` has cut each word. The parts of a word stay in its slot."""
        parts = [(part, place) for place, word in enumerate(self.words) for part in splitter(word)]
        if len(parts) == len(self.words):
            return self
        return self.reworded([part for part, _ in parts], [place for _, place in parts])

    def as_read_by(self, splitter: WordSplitter) -> "Utterance":
        """Cut wherever `splitter` cuts its text, and wherever a slot's edge is."""
        return self.cut_like(Utterance(splitter(self.text)))

    def cut_like(self, other: "Utterance") -> "Utterance":
        """A copy that also has the word boundaries of `other`, if the two have the same letters."""
        letters = "".join(self.words)
        if self.words == other.words or letters != "".join(other.words):
            return self
        own, others = ([*accumulate(map(len, each.words))] for each in (self, other))
        edges = list(pairwise(sorted({0, *own, *others})))
        origins = [bisect_right(own, start) for start, _ in edges]
        return self.reworded([letters[start:end] for start, end in edges], origins)

    def composed(self) -> "Utterance":
        """A copy with its words and labels in Unicode's NFC."""
        words, tags = (
            tuple(map(composed, self.words)),
            self.tags and tuple(map(composed, self.tags)),
        )
        return replace(self, words=words, tags=tags, intent=self.intent and tidy(self.intent))


@dataclass(frozen=True)
class SentenceExample(Utterance):
    """An example of a sentence task that is a pair, or has a score, or both, as in GLUE.

    `words` are the first sentence's. A single sentence with a class is a plain `Utterance`.
    """

    second: tuple[str, ...] | None = None  # The other sentence of a pair.
    score: float | None = None  # The target of a regression.

    @property
    def all_words(self) -> tuple[str, ...]:
        return self.words + (self.second or ())


def second_of(example: Utterance) -> tuple[str, ...] | None:
    """The second sentence of a pair, or None for any other example."""
    return example.second if isinstance(example, SentenceExample) else None


def score_of(example: Utterance) -> float | None:
    """The score of an example, or None if it has none."""
    return example.score if isinstance(example, SentenceExample) else None


def with_second(example: Utterance, second: Sequence[str] | None) -> Utterance:
    """The example as the first of a pair, or unchanged if `second` is None."""
    return example if second is None else _sentence_example(example, second=tuple(second))


def with_score(example: Utterance, score: float | None) -> Utterance:
    """The example with a score, or unchanged if `score` is None."""
    return example if score is None else _sentence_example(example, score=score)


def _sentence_example(example: Utterance, **changes: Any) -> SentenceExample:
    if isinstance(example, SentenceExample):
        return replace(example, **changes)
    return SentenceExample(
        example.words, example.tags, example.intent, written=example.written, **changes
    )


def kinds_of_label(utterances: Sequence[Utterance]) -> set[str]:
    """Plural names for the labels that the examples have, such as "intents" and "slots"."""
    if utterances and (registered := label_kind(utterances[0])):
        return registered.labels_in(utterances)
    present = {
        "intents": any(each.intent is not None for each in utterances),
        "scores": any(score_of(each) is not None for each in utterances),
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
    # Those of `text.stances`, in a model that was trained with the simulated speaker.
    stances: tuple[str, ...] = field(default=(), kw_only=True)

    kind_name: ClassVar[str | None] = None  # Set by the subclass for a registered `LabelKind`.
    padding_logit: ClassVar[float] = 0  # The word outputs' value beyond the end of a text.

    @property
    def is_sentence_task(self) -> bool:
        """Whether it is a task with a metric of its own, as GLUE's are, and not one of requests."""
        return self.metric is not None

    @property
    def regresses(self) -> bool:
        return self.metric == "pearson"

    @cached_property
    def slots(self) -> tuple[str, ...]:
        return tuple(sorted({tag[2:] for tag in self.tags if tag != OUTSIDE}))

    @property
    def sentence_outputs(self) -> int:
        """The number of logits for a whole text."""
        return 1 if self.regresses else len(self.intents)

    @property
    def word_outputs(self) -> int:
        """The number of logits at each scored position."""
        return len(self.tags)

    def scored_positions(self, word_positions: Any) -> Any:
        """An array or tensor that is non-zero where `word_positions` is no padding."""
        return word_positions

    @classmethod
    def of_utterances(
        cls, utterances: Sequence[Utterance], metric: str | None = None
    ) -> "LabelSet":
        spellings = Counter(each.intent for each in utterances if each.intent is not None)
        commonest: dict[frozenset[str], str] = {}
        for intent, _ in spellings.most_common():
            commonest.setdefault(intent_key(intent), intent)
        tags = {tag for each in utterances for tag in each.tags or ()}
        reads_pairs = any(second_of(each) is not None for each in utterances)
        return cls(tuple(sorted(commonest.values())), tuple(sorted(tags)), metric, reads_pairs)

    def intent_id(self, intent: str | None) -> int:
        return UNSEEN if intent is None else self._intent_ids.get(intent_key(intent), UNSEEN)

    def tag_id(self, tag: str) -> int:
        return self._tag_ids.get(tag, UNSEEN)

    def state(self) -> dict[str, Any]:
        state = {"intents": list(self.intents), "tags": list(self.tags)}
        state |= {"stances": list(self.stances)} if self.stances else {}
        task = {"metric": self.metric, "reads_pairs": self.reads_pairs}
        return {**state, **task} if self.is_sentence_task else state

    @staticmethod
    def from_state(state: Mapping[str, Any]) -> "LabelSet":
        if kind := stored_label_kind(state):
            return kind.read_labels(state)
        labels = LabelSet(
            intents=tuple(state["intents"]),
            tags=tuple(state["tags"]),
            metric=state.get("metric"),
            reads_pairs=state.get("reads_pairs", False),
            stances=tuple(state.get("stances", ())),
        )
        unknown = sorted(state.keys() - labels.state().keys())
        if unknown and not (labels.sentence_outputs or labels.word_outputs):
            raise WlmError(
                f"the labels are of an unknown kind ({', '.join(unknown)}). Import the plugin that "
                "registers it."
            )
        return labels

    @cached_property
    def _intent_ids(self) -> dict[frozenset[str], int]:
        return {intent_key(intent): id_ for id_, intent in enumerate(self.intents)}

    @cached_property
    def _tag_ids(self) -> dict[str, int]:
        return {tag: id_ for id_, tag in enumerate(self.tags)}
