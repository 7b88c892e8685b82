"""The outputs of a model that answers questions, as its checkpoint stores them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from fairseq_wlm.extensions.questions.registration import KIND_NAME
from fairseq_wlm.runtime.heads.base import IMPOSSIBLE
from fairseq_wlm.text.utterance import LabelSet

USUAL_LONGEST_ANSWER = 30  # In pieces, as in BERT's own script for SQuAD.


@dataclass(frozen=True)
class AnswerSettings:
    """The way in which a model answers."""

    chooses: bool = False  # Otherwise it finds a span.
    longest: int = USUAL_LONGEST_ANSWER
    # There is no answer where `has_answer` is lower. Each validation chooses it again.
    threshold: float = field(default=0.0, compare=False)


@dataclass(frozen=True)
class AnswerLabels(LabelSet):
    """One logit for each window of a choice, or a start and an end logit for each piece."""

    answers: AnswerSettings = field(kw_only=True)

    kind_name = KIND_NAME
    padding_logit = IMPOSSIBLE  # A span's softmax is over the positions.

    @classmethod
    def of(cls, answers: AnswerSettings) -> "AnswerLabels":
        metric = "accuracy" if answers.chooses else "f1"
        return cls(intents=(), tags=(), metric=metric, reads_pairs=True, answers=answers)

    @property
    def finds_spans(self) -> bool:
        return not self.answers.chooses

    @property
    def sentence_outputs(self) -> int:
        return 0 if self.finds_spans else 1

    @property
    def word_outputs(self) -> int:
        return 2 if self.finds_spans else 0

    def scored_positions(self, word_positions: Any) -> Any:
        """A span's first position is that of `<s>`, which is 0 as padding is."""
        if not self.finds_spans:
            return word_positions
        is_scored = word_positions > 0
        is_scored[:, 0] = True
        return is_scored

    def with_threshold(self, threshold: float) -> "AnswerLabels":
        return replace(self, answers=replace(self.answers, threshold=threshold))

    def state(self) -> dict[str, Any]:
        return super().state() | {KIND_NAME: asdict(self.answers)}
