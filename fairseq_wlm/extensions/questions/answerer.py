"""From a question and its passage to an answer."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.questions.answer_overlap import compare_answer, require_scorer
from fairseq_wlm.extensions.questions.labels import AnswerLabels
from fairseq_wlm.extensions.questions.passages import EncodedQuestion, QuestionEncoder
from fairseq_wlm.extensions.questions.question import Question, Reply, questions_of
from fairseq_wlm.extensions.questions.scoring import best_threshold, score_answers
from fairseq_wlm.formats.labelled import LabelledFormat, read_utterances
from fairseq_wlm.formats.source import Source
from fairseq_wlm.inference.answerer import Answerer
from fairseq_wlm.runtime.arguments import require_iterable, require_probability, require_texts
from fairseq_wlm.runtime.heads import decode, heads_for
from fairseq_wlm.runtime.windows import pad_windows
from fairseq_wlm.text.batching import similar_lengths
from fairseq_wlm.text.vocabulary import Vocabulary

_CHUNK_SIZE = 128


class QuestionAnswerer(Answerer):
    """A checkpoint's model, with the encoding of its questions and the decoding of its answers."""

    description = "a model that answers questions"
    usage = "Use `wlm predict` or `wlm evaluate`."

    def __init__(self, model: Any, vocabulary: Vocabulary) -> None:
        self.model, self.backend, self.vocabulary = model, model.backend, vocabulary
        self.labels: AnswerLabels = model.labels
        self.chooses = self.labels.answers.chooses
        self._encoder = QuestionEncoder(vocabulary, self.backend.max_positions)

    def predict(self, asked: Any, reject_below: float | None = None) -> Any:
        if isinstance(asked, Mapping):
            return self.predict([asked], reject_below)[0]
        questions = [_question(each, n) for n, each in enumerate(require_iterable(asked), 1)]
        return list(self.replies(questions, reject_below))

    def evaluate(
        self,
        data: Source | str | os.PathLike[str],
        split: str = "test",
        form: LabelledFormat | None = None,
    ) -> dict[str, Any]:
        gold = questions_of(read_utterances(Source.of(data), split, form))
        if not gold:
            raise WlmError(f"this model answers questions, and {data} has none. Check the path.")
        require_scorer(gold)
        return score_answers(gold, list(self.replies(gold)))

    def choose_threshold(self, valid: Sequence[Question]) -> float:
        """The threshold for "no answer" that gives the most F1 on `valid`."""
        replies = list(self.replies(valid, reject_below=0))
        gains = [
            compare_answer(each, reply["answer"])[1] - compare_answer(each, "")[1]
            for each, reply in zip(valid, replies, strict=True)
        ]
        return best_threshold([reply["has_answer"] for reply in replies], gains)

    def replies(
        self, questions: Sequence[Question], reject_below: float | None = None
    ) -> Iterator[Reply]:
        if any(bool(each.choices) != self.chooses for each in questions):
            does = "picks one of the choices" if self.chooses else "finds a span of the passage"
            remedy = "with choices" if self.chooses else "without choices"
            raise WlmError(f"this model {does}. Give it questions {remedy}.")
        labels = self.labels
        if reject_below is not None:
            require_probability("reject_below", reject_below)
            if self.chooses:
                raise WlmError("this model always picks a choice. Leave out --reject-below.")
            labels = labels.with_threshold(reject_below)
        cut = 0
        for start in range(0, len(questions), _CHUNK_SIZE):
            encoded = list(map(self._encoder, questions[start : start + _CHUNK_SIZE]))
            cut += sum(each.is_cut for each in encoded)
            yield from (each.reply or {} for each in self._answer(encoded, labels))
        self._encoder.warn_of_cut(cut)

    def _answer(
        self, encoded: Sequence[EncodedQuestion], labels: AnswerLabels
    ) -> list[EncodedQuestion]:
        windows = [window for each in encoded for window in each.windows]
        longest = max(len(window.word_positions) for window in windows)
        whole, by_piece = np.zeros((len(windows), 1)), np.zeros((len(windows), longest, 2))
        for batch in similar_lengths([len(window.tokens) for window in windows]):
            of_windows, of_pieces, *_ = self.backend(*pad_windows([windows[n] for n in batch]))
            if self.chooses:
                whole[batch] = of_windows
            else:
                by_piece[batch, : of_pieces.shape[1]] = of_pieces
        return decode(heads_for(labels), (whole, by_piece), encoded)


def _question(asked: Any, number: int) -> Question:
    fields = asked if isinstance(asked, Mapping) else {}
    text, passage = fields.get("question"), fields.get("context")
    if not (isinstance(text, str) and isinstance(passage, str)):
        raise WlmError(f'item {number} is no question. Give its "question" and "context" as text.')
    question = Question(text, passage, choices=tuple(require_texts(fields.get("choices", ()))))
    if question.problem:
        raise WlmError(f"item {number}: {question.problem}")
    return question
