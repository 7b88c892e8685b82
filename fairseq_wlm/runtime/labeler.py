"""Intents and slots from raw text: split, normalize, encode, score, decode."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, overload

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.arguments import require_iterable, require_probability, require_texts
from fairseq_wlm.runtime.backend import Backend
from fairseq_wlm.runtime.heads import Head, decode
from fairseq_wlm.runtime.predictions import Prediction, describe
from fairseq_wlm.runtime.windows import (
    Window,
    pad_windows,
    warn_of_long_pairs,
    whole_window,
    windows,
)
from fairseq_wlm.text.batching import similar_lengths
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import LabelSet, Utterance
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import WordSplitter, at_spaces, composed

Labelled = tuple[Utterance, float | None]  # With the intent's probability.

CHUNK_SIZE = 2048


@dataclass(eq=False)
class Labeler:
    backend: Backend
    heads: Sequence[Head]
    vocabulary: Vocabulary
    normalization: Normalization = Normalization.NONE
    splitter: WordSplitter = at_spaces

    @property
    def labels(self) -> LabelSet:
        return self.heads[0].labels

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
        require_probability("reject_below", reject_below)
        if reject_below and not self.labels.intents:
            raise WlmError("this model has no intents to reject. Leave out --reject-below.")
        texts = require_texts(text)
        labelled = self._label(list(map(self._split, texts)))
        predictions = [
            describe(each, *labels, self.normalization, self.splitter)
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
        remaining = iter(require_iterable(texts))
        while chunk := list(islice(remaining, chunk_size)):
            yield from self.predict(chunk, reject_below)

    def _split(self, text: str) -> Utterance:
        if not self.labels.reads_pairs:
            return Utterance(self.splitter(text))
        first, *rest = text.split("\t")
        if len(rest) != 1 and text.strip():
            raise WlmError(f"{text[:80]!r} is not a pair. Put one tab between its two sentences.")
        return Utterance(self.splitter(first), second=self.splitter("".join(rest)))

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

    def _label_as_given(self, given: Sequence[Utterance]) -> list[Labelled]:
        cut = list(map(self._windows, given))
        results: dict[int, Labelled] = {}
        for batch in similar_lengths([sum(len(each.tokens) for each in parts) for parts in cut]):
            logits = self._score([cut[index] for index in batch])
            utterances = decode(self.heads, logits, [given[index].words for index in batch])
            confidences = [None] * len(batch)
            if self.labels.intents:
                shifted = logits[0] - logits[0].max(axis=1, keepdims=True)
                confidences = (1 / np.exp(shifted).sum(axis=1)).tolist()
            results.update(zip(batch, zip(utterances, confidences, strict=True), strict=True))
        return [results[index] for index in range(len(given))]

    def _windows(self, utterance: Utterance) -> list[Window]:
        limit, second = self.backend.max_positions, list(map(composed, utterance.second or ()))
        words = self.vocabulary.encode_utterance(list(map(composed, utterance.words)), second)
        if utterance.second is None:
            return list(windows(words, limit))
        warn_of_long_pairs(sum(map(len, words)) + 3 > limit, limit)
        return [whole_window(utterance, list(chain(*words)), list(map(len, words)), limit)]

    def _score(self, texts: Sequence[Sequence[Window]]) -> Sequence[Any]:
        """A long text's sentence logits are the mean of its windows', and its words' are joined."""
        sentences, words = self.backend(*pad_windows([parts[0] for parts in texts]))
        for row, (first, *later) in enumerate(texts):
            outputs = [self.backend(*pad_windows([window])) for window in later]
            if later and sentences is not None:
                sentences[row] = np.mean([sentences[row], *(each[0][0] for each in outputs)], 0)
            if later and words is not None:
                own = words[row, : len(first.word_positions)]
                joined = np.concatenate([own, *(each[1][0] for each in outputs)])
                words = np.pad(words, [(0, 0), (0, max(len(joined) - words.shape[1], 0)), (0, 0)])
                words[row, : len(joined)] = joined
        return sentences, words
