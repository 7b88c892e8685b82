"""From a question and its passage to an answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np

from ..errors import WlmError
from ..text.batching import similar_lengths
from ..text.question import Question, Reply
from ..text.utterance import LabelSet
from ..text.vocabulary import Vocabulary
from .arguments import require_iterable, require_probability, require_texts
from .backend import Backend
from .heads import decode, heads_for
from .passages import Posed, QuestionEncoder
from .windows import pad_windows

Asked = Mapping[str, Any]  # A "question", its "context", and any "choices".

_CHUNK_SIZE = 128


class Answerer:
    def __init__(self, backend: Backend, labels: LabelSet, vocabulary: Vocabulary) -> None:
        assert labels.answers is not None
        self.backend, self.labels, self.vocabulary = backend, labels, vocabulary
        self.chooses = labels.answers.chooses
        self._pose = QuestionEncoder(vocabulary, backend.max_positions)

    @overload
    def predict(self, asked: Asked, reject_below: float | None = None) -> Reply: ...
    @overload
    def predict(self, asked: Iterable[Asked], reject_below: float | None = None) -> list[Reply]: ...
    def predict(self, asked: Any, reject_below: float | None = None) -> Reply | list[Reply]:
        """Answer `{"question": ..., "context": ..., "choices": [...]}`, or each of several.

        `reject_below` replaces the model's own threshold for "no answer".
        """
        if isinstance(asked, Mapping):
            return self.predict([asked], reject_below)[0]
        questions = [_question(each, n) for n, each in enumerate(require_iterable(asked), 1)]
        return list(self.replies(questions, reject_below))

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
            posed = list(map(self._pose, questions[start : start + _CHUNK_SIZE]))
            cut += sum(each.is_cut for each in posed)
            yield from (each.reply or {} for each in self._answer(posed, labels))
        self._pose.warn_of_cut(cut)

    def _answer(self, posed: Sequence[Posed], labels: LabelSet) -> list[Posed]:
        windows = [window for each in posed for window in each.windows]
        longest = max(len(window.word_positions) for window in windows)
        whole, by_piece = np.zeros((len(windows), 1)), np.zeros((len(windows), longest, 2))
        for batch in similar_lengths([len(window.tokens) for window in windows]):
            of_windows, of_pieces, *_ = self.backend(*pad_windows([windows[n] for n in batch]))
            if self.chooses:
                whole[batch] = of_windows
            else:
                by_piece[batch, : of_pieces.shape[1]] = of_pieces
        return decode(heads_for(labels), (whole, by_piece), posed)


def _question(asked: Any, number: int) -> Question:
    fields = asked if isinstance(asked, Mapping) else {}
    text, passage = fields.get("question"), fields.get("context")
    if not (isinstance(text, str) and isinstance(passage, str)):
        raise WlmError(f'item {number} is no question. Give its "question" and "context" as text.')
    question = Question(text, passage, choices=tuple(require_texts(fields.get("choices", ()))))
    if question.problem:
        raise WlmError(f"item {number}: {question.problem}")
    return question
