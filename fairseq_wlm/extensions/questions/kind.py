"""Answers as a kind of label: each step that the `sentence_labeling` task leaves to a plugin."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fairseq_wlm.extensions.questions import preparing
from fairseq_wlm.extensions.questions.answerer import QuestionAnswerer
from fairseq_wlm.extensions.questions.heads import ChoiceHead, SpanHead
from fairseq_wlm.extensions.questions.labels import AnswerLabels, AnswerSettings
from fairseq_wlm.extensions.questions.passages import QuestionEncoder
from fairseq_wlm.extensions.questions.question import Question, QuestionExample, questions_of
from fairseq_wlm.extensions.questions.registration import KIND_NAME
from fairseq_wlm.formats.stored.prepared import LabelledRow
from fairseq_wlm.runtime.heads import Heads
from fairseq_wlm.text.label_kinds import LabelKind
from fairseq_wlm.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_Examples = Sequence[QuestionExample]


class QuestionKind(LabelKind[QuestionExample, AnswerLabels]):
    example_name = "question"
    label_name = "answer"
    model_description = QuestionAnswerer.description

    def read_labels(self, state: Mapping[str, Any]) -> AnswerLabels:
        return AnswerLabels.of(AnswerSettings(**state[KIND_NAME]))

    def example_state(self, example: QuestionExample) -> dict[str, Any]:
        return example.question.state()

    def read_example(self, state: Mapping[str, Any]) -> QuestionExample:
        return QuestionExample.of(Question.from_state(state))

    def labels_in(self, examples: _Examples) -> set[str]:
        questions = questions_of(examples)
        present = {
            "answer spans": any(each.answers is not None for each in questions),
            "choices": any(each.label is not None for each in questions),
        }
        return {name for name, found in present.items() if found}

    def statistics(self, examples: _Examples) -> dict[str, int]:
        questions = questions_of(examples)
        return {
            "passages": len({each.passage for each in questions}),
            "choices": sum(len(each.choices) for each in questions),
            "unanswerable": sum(each.answers == () for each in questions),
        }

    def hold_out(
        self, examples: _Examples, seed: int
    ) -> tuple[list[QuestionExample], list[QuestionExample]]:
        return preparing.hold_out_articles(examples, seed)

    def learn_labels(self, train: _Examples, vocabulary: Vocabulary) -> AnswerLabels:
        return AnswerLabels.of(preparing.learn_settings(questions_of(train), vocabulary))

    def encode(self, example: QuestionExample, vocabulary: Vocabulary) -> list[list[int]]:
        return preparing.pieces_of(example.question, vocabulary)

    def heads(self, labels: AnswerLabels) -> Heads:
        return [SpanHead(labels) if labels.finds_spans else ChoiceHead(labels)]

    def dataset(
        self,
        rows: Sequence[LabelledRow],
        labels: AnswerLabels,
        vocabulary: Vocabulary,
        *,
        max_positions: int,
        seed: int,
    ) -> Any:
        from fairseq_wlm.extensions.questions.dataset import QuestionDataset  # It imports torch.

        return QuestionDataset(rows, labels, QuestionEncoder(vocabulary, max_positions), seed)

    def tune(
        self, model: Any, vocabulary: Vocabulary, read_valid: Callable[[], _Examples]
    ) -> AnswerLabels:
        """The labels with the best threshold for "no answer", if any question has none."""
        valid = questions_of(read_valid()) if model.labels.finds_spans else []
        if all(each.answers for each in valid):
            return model.labels
        threshold = QuestionAnswerer(model, vocabulary).choose_threshold(valid)
        logger.info("no answer where its probability is under %.4f", threshold)
        return model.labels.with_threshold(threshold)
