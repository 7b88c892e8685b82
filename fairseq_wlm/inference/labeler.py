"""A fine-tuned checkpoint: the runtime's labeler on torch, which can also score a file."""

import logging
import os
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat, read_reference, read_utterances
from fairseq_wlm.metrics.labeling import LabelingScores, score_utterances, slot_value_f1
from fairseq_wlm.models.ambert import AmbertLabeler
from fairseq_wlm.models.backend import TorchBackend
from fairseq_wlm.models.wlm import LabelingModel
from fairseq_wlm.runtime import labeler
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.vocabulary import UNK, Vocabulary, warn_of_unknown
from fairseq_wlm.text.words import DEFAULT_LANGUAGE, WordSplitter, at_spaces

logger = logging.getLogger(__name__)


class Labeler(labeler.Labeler):
    def __init__(
        self,
        model: LabelingModel,
        vocabulary: Vocabulary,
        normalization: Normalization = Normalization.NONE,
        splitter: WordSplitter = at_spaces,
    ) -> None:
        super().__init__(TorchBackend(model), model.heads, vocabulary, normalization, splitter)
        self.model = model

    def use_stream(self, stream: str) -> None:
        """Have an AMBERT predict from `fine` or `coarse` alone, or again from `both`."""
        if not isinstance(self.model, AmbertLabeler):
            raise WlmError("only an AMBERT has streams. Leave out --stream.")
        self.model.use_stream(stream)

    def evaluate(
        self,
        data: str | os.PathLike[str],
        exact_intents: bool = False,
        strict: bool = False,
        split: str = "test",
        reference: str | os.PathLike[str] | None = None,
        form: LabelledFormat | None = None,
        language: str | None = None,
    ) -> LabelingScores:
        """What `wlm evaluate` prints for labelled data, or for its `split` if it has several.

        If `data` is a recogniser's output, `reference` is the split of what was said. Slot
        values are compared as `wlm score` does it, in `language`, or else in the model's own.
        """
        gold = read_utterances(Path(data), split, form)
        if (gold[0].second is not None) != self.labels.reads_pairs:
            wanted = "pairs of sentences" if self.labels.reads_pairs else "single utterances"
            raise WlmError(f"this model reads {wanted}, and {data} has none. Check the path.")
        said = read_reference(Path(reference), split, gold, Path(data)) if reference else None
        texts = [" ".join(self.normalization.apply(each.words).tokens) for each in gold]
        encoded = self.vocabulary.encode_lines(texts)
        warn_of_unknown(sum(ids.count(UNK) for ids in encoded), sum(map(len, encoded)), data)
        predicted = [utterance.composed() for utterance, _ in self._label(gold)]
        scores = score_utterances(gold, predicted, exact_intents, strict, bool(self.labels.metric))
        if said is not None:
            code = language or self.normalization.language or DEFAULT_LANGUAGE
            if not language and code != DEFAULT_LANGUAGE:
                logger.info("Slot values are compared as with --language %s, the model's.", code)
            values = Normalization.of_values(code)
            scores["slot_value_f1"] = slot_value_f1(said, predicted, strict, values)
        return scores
