"""Intents and slots from raw text."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import overload

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_wlm.data.labelled_dataset import Example, pad_rows
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat, read_reference, read_utterances
from fairseq_wlm.metrics.labeling import LabelingScores, score_utterances, slot_value_f1
from fairseq_wlm.models.ambert import AmbertLabeler
from fairseq_wlm.models.wlm import LabelingModel, LabelLogits
from fairseq_wlm.runtime.predictions import Prediction, describe
from fairseq_wlm.runtime.windows import Window, windows
from fairseq_wlm.text.batching import TOKENS_PER_BATCH as TOKENS_PER_BATCH
from fairseq_wlm.text.batching import similar_lengths
from fairseq_wlm.text.long_pairs import warn_of_long_pairs
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.vocabulary import PAD, UNK, Vocabulary, warn_of_unknown
from fairseq_wlm.text.words import composed

Words = tuple[str, ...]
Labelled = tuple[Utterance, float | None]  # With the intent's probability.

CHUNK_SIZE = 2048


class Labeler:
    """A fine-tuned model. Words are what whitespace separates."""

    def __init__(
        self,
        model: LabelingModel,
        vocabulary: Vocabulary,
        normalization: Normalization = Normalization.NONE,
    ) -> None:
        self.normalization = normalization
        self.model = model
        self.vocabulary = vocabulary
        self.labels = model.labels

    def use_stream(self, stream: str) -> None:
        """Have an AMBERT predict from `fine` or `coarse` alone, or again from `both`."""
        if not isinstance(self.model, AmbertLabeler):
            raise WlmError("only an AMBERT has streams. Leave out --stream.")
        self.model.use_stream(stream)

    @overload
    def predict(self, text: str, reject_below: float = 0) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, text: Iterable[str], reject_below: float = 0) -> list[Prediction]: ...
    def predict(
        self, text: str | Iterable[str], reject_below: float = 0
    ) -> Prediction | list[Prediction]:
        """What `wlm predict` prints, for one text or for each of several.

        A pair is its two sentences with a tab between.
        The intent is None where its confidence is under `reject_below`.
        """
        if isinstance(text, str):
            return self.predict([text], reject_below)[0]
        if not 0 <= reject_below <= 1:
            raise WlmError(f"reject_below is {reject_below}. Give a probability, from 0 to 1.")
        if reject_below and not self.labels.intents:
            raise WlmError("this model has no intents to reject. Leave out --reject-below.")
        texts = list(text)
        labelled = self._label(list(map(self._cut, texts)))
        predictions = [
            describe(each, *labels, self.normalization)
            for each, labels in zip(texts, labelled, strict=True)
        ]
        for prediction in predictions:
            if (prediction["confidence"] or 0) < reject_below:
                prediction["intent"] = None
        return predictions

    def stream(
        self, texts: Iterable[str], chunk_size: int = CHUNK_SIZE, reject_below: float = 0
    ) -> Iterator[Prediction]:
        """Predict in order, holding `chunk_size` texts at a time."""
        remaining = iter(texts)
        while chunk := list(islice(remaining, chunk_size)):
            yield from self.predict(chunk, reject_below)

    def evaluate(
        self,
        data: str | os.PathLike[str],
        exact_intents: bool = False,
        strict: bool = False,
        split: str = "test",
        reference: str | os.PathLike[str] | None = None,
        form: LabelledFormat | None = None,
    ) -> LabelingScores:
        """What `wlm evaluate` prints for labelled data, or for its `split` if it has several.

        If `data` is a recogniser's output, `reference` is the split of what was said.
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
            scores["slot_value_f1"] = slot_value_f1(said, predicted, strict, self.normalization)
        return scores

    def _cut(self, text: str) -> Utterance:
        if not self.labels.reads_pairs:
            return Utterance(tuple(text.split()))
        first, *rest = text.split("\t")
        if len(rest) != 1 and text.strip():
            raise WlmError(f"{text[:80]!r} is not a pair. Put one tab between its two sentences.")
        return Utterance(tuple(first.split()), second=tuple("".join(rest).split()))

    def _label(self, given: Sequence[Utterance]) -> list[Labelled]:
        """The model reads the normalized words, and its tags go back onto those given."""
        labelled = self._label_as_given(list(map(self.normalization.of_utterance, given)))
        if self.normalization is Normalization.NONE and not self.labels.reads_pairs:
            return labelled
        results = []
        for each, (utterance, confidence) in zip(given, labelled, strict=True):
            origins = self.normalization.apply(each.words).reversed().origins
            restored = replace(utterance.reworded(each.words, origins), second=each.second)
            results.append((restored, confidence))
        return results

    def _windows(self, utterance: Utterance, limit: int) -> list[Window]:
        second = utterance.second and list(map(composed, utterance.second))
        pieces = self.vocabulary.encode_utterance(list(map(composed, utterance.words)), second)
        if utterance.second is None:
            return list(windows(pieces, limit))
        warn_of_long_pairs(sum(map(len, pieces)) + 3 > limit, limit)
        return [Window(*Example.of_pieces(utterance, pieces, limit)[1:])]

    @torch.inference_mode()
    def _label_as_given(self, given: Sequence[Utterance]) -> list[Labelled]:
        sentences, limit = [each.words for each in given], self.model.max_positions()
        cut = [self._windows(each, limit) for each in given]
        results: dict[int, Labelled] = {}
        for batch in similar_lengths([sum(len(each.tokens) for each in parts) for parts in cut]):
            if len(cut[batch[-1]]) == 1:
                intents, tags = self._forward([cut[index][0] for index in batch])
            else:
                intents, tags = self._forward_long([cut[index] for index in batch])
            utterances = self.model.label([sentences[index] for index in batch], intents, tags)
            confidences = [None] * len(batch)
            if intents is not None and not self.labels.regresses:
                confidences = intents.float().softmax(dim=1).amax(dim=1).tolist()
            results.update(zip(batch, zip(utterances, confidences, strict=True), strict=True))
        return [results[index] for index in range(len(sentences))]

    def _forward(self, batch: Sequence[Window]) -> LabelLogits:
        device = next(self.model.parameters()).device
        tokens = pad_rows([window.tokens for window in batch], PAD)
        positions = pad_rows([window.word_positions for window in batch], 0)
        return self.model(tokens.to(device), positions.to(device))

    def _forward_long(self, texts: Sequence[Sequence[Window]]) -> LabelLogits:
        """Average each text's intent logits over its windows, and join its words' tag logits."""
        intents: list[Tensor] = []
        tags: list[Tensor] = []
        for parts in texts:
            outputs = [self._forward([window]) for window in parts]
            if self.labels.sentence_outputs:
                intents.append(torch.cat([output.intents for output in outputs]).mean(dim=0))  # type: ignore[misc]
            if self.labels.tags:
                tags.append(torch.cat([output.tags for output in outputs], dim=1)[0])  # type: ignore[misc]
        return LabelLogits(
            torch.stack(intents) if intents else None,
            pad_sequence(tags, batch_first=True) if tags else None,
        )
