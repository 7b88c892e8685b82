"""The runtime's answerer, on a checkpoint, which can also score files."""

import os
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat, read_utterances
from fairseq_wlm.inference.labeler import HasStreams
from fairseq_wlm.metrics.answers import score_answers
from fairseq_wlm.runtime import answerer
from fairseq_wlm.text.utterance import questions_of
from fairseq_wlm.text.vocabulary import Vocabulary


class Answerer(answerer.Answerer, HasStreams):
    description = "a model that answers questions"

    def __init__(self, model: Any, vocabulary: Vocabulary) -> None:
        super().__init__(model.backend, model.labels, vocabulary)
        self.model = model

    def evaluate(
        self, data: str | os.PathLike[str], split: str = "test", form: LabelledFormat | None = None
    ) -> dict[str, Any]:
        """What `wlm evaluate` prints for a file of questions, or for a prepared folder's split."""
        gold = questions_of(read_utterances(Path(data), split, form))
        if not gold:
            raise WlmError(f"this model answers questions, and {data} has none. Check the path.")
        return score_answers(gold, list(self.replies(gold)))
