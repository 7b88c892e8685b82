"""The training batches of questions on passages."""

import logging
from collections.abc import Sequence

import numpy as np

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset
from fairseq_wlm.data.labelled_dataset import labelled_batch
from fairseq_wlm.extensions.questions.answer_overlap import require_scorer
from fairseq_wlm.extensions.questions.heads import SpanHead
from fairseq_wlm.extensions.questions.labels import AnswerLabels
from fairseq_wlm.extensions.questions.passages import EncodedQuestion, QuestionEncoder
from fairseq_wlm.extensions.questions.question import questions_of
from fairseq_wlm.formats.stored.prepared import LabelledRow
from fairseq_wlm.text.utterance import UNSEEN
from fairseq_wlm.text.warp import Ints

logger = logging.getLogger(__name__)


class QuestionDataset(BatchDataset):
    """An item is a question with all its windows, so that a batch can count whole answers.

    It is encoded as for prediction, since binarized pieces have no offsets.
    """

    def __init__(
        self, rows: Sequence[LabelledRow], labels: AnswerLabels, encoder: QuestionEncoder, seed: int
    ) -> None:
        counts = [row.piece_counts for row in rows]
        bounds = np.array([encoder.bounds(each[:-1], each[-1]) for each in counts], np.int64)
        self._windows, sizes = bounds.reshape(-1, 2).T
        super().__init__(sizes, seed)
        encoder.warn_of_cut(sum(max(each[:-1]) > encoder.longest_lead for each in counts))
        self._questions = questions_of([row.utterance for row in rows])
        require_scorer(self._questions)  # Or the first validation would fail, after an epoch.
        self._labels, self._encoder = labels, encoder
        if labels.finds_spans:
            self._warn_of_split_answers()

    def num_tokens_vec(self, indices: Ints) -> Ints:
        return self.sizes[indices] * self._windows[indices]

    def _warn_of_split_answers(self) -> None:
        long = (self._questions[index] for index in np.flatnonzero(self._windows > 1))
        targets = (SpanHead(self._labels).targets([self._encoder(q)]) for q in long if q.located)
        if count := sum(each[0, 0] == UNSEEN for each in targets):
            logger.warning("answers too long for any one window are not learned (%d).", count)

    @property
    def batch_format(self) -> object:
        return self._labels

    def examples(self, indices: Ints) -> list[EncodedQuestion]:
        return [self._encoder(self._questions[index]) for index in indices]

    def collate(self, indices: Ints, examples: Sequence[EncodedQuestion]) -> Batch:
        windows = [window for each in examples for window in each.windows]
        return labelled_batch(indices, examples, windows, self._labels)
