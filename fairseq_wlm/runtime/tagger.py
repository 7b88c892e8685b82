"""The model's own view of some words: normalize, encode, score and decode them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..text.batching import similar_lengths
from ..text.normalization import Normalization
from ..text.utterance import LabelSet, Utterance, second_of, with_second
from ..text.vocabulary import Vocabulary
from ..text.warp import NO_ORIGIN
from ..text.words import composed
from .backend import Array, Backend
from .deadline import check_time
from .heads import Heads, TagHead, decode, softmax
from .windows import (
    Window,
    pad_windows,
    warn_of_long_pairs,
    whole_window,
    windows,
)


class Tagged(NamedTuple):
    labelled: Utterance  # With the likeliest labels.
    intents: Array  # Their probabilities.
    tags: Array  # Their probabilities, [words, tags].
    tokens: Sequence[Sequence[str]]  # For each word, what the model read in its place.
    is_read: Sequence[bool]  # Normalization drops a word of punctuation.
    embedding: Array | None = None  # The sentence's, if the back end gives one.


@dataclass(eq=False)
class Tagger:
    backend: Backend
    heads: Heads
    vocabulary: Vocabulary

    @property
    def labels(self) -> LabelSet:
        return self.heads[0].labels

    def tag(self, given: Sequence[Utterance], normalization: Normalization) -> list[Tagged]:
        """The model reads the normalized words, and its tags go back onto those given."""
        if normalization is Normalization.NONE and not self.labels.reads_pairs:
            return self._tag_as_given(given)
        aligned = [normalization.apply(each.words) for each in given]
        seconds = list(map(second_of, given))
        normalized = [
            with_second(
                Utterance(tuple(words.tokens)), second and normalization.apply(second).tokens
            )
            for words, second in zip(aligned, seconds, strict=True)
        ]
        distinct = list(dict.fromkeys(normalized))
        by_words = dict(zip(distinct, self._tag_as_given(distinct), strict=True))
        results = []
        for each, words, read in zip(given, aligned, normalized, strict=True):
            own, origins = by_words[read], words.reversed().origins
            labelled = with_second(own.labelled.reworded(each.words, origins), second_of(each))
            tags = (
                own.tags[list(origins)]
                if len(own.tags)
                else np.ones((len(origins), own.tags.shape[1]))
            )
            is_read = [origin != NO_ORIGIN for origin in origins]
            tokens = words.by_origin()
            results.append(Tagged(labelled, own.intents, tags, tokens, is_read, own.embedding))
        return results

    def _tag_as_given(self, given: Sequence[Utterance]) -> list[Tagged]:
        cut = list(map(self._windows, given))
        tag_head = next((head for head in self.heads if isinstance(head, TagHead)), None)
        sentence_heads = [head for head in self.heads if head is not tag_head]
        results: dict[int, Tagged] = {}
        for batch in similar_lengths([sum(len(each.tokens) for each in parts) for parts in cut]):
            check_time()
            logits = self._score([cut[index] for index in batch])
            words = [given[index].words for index in batch]
            intents = softmax(logits[0]) if self.labels.intents else np.zeros((len(batch), 0))
            decoded = decode(sentence_heads, logits, list(map(Utterance, words)))
            if tag_head:
                decoded, tags = tag_head.decode_with_probabilities(logits[1], decoded)
            else:
                tags = np.zeros((len(batch), max(map(len, words)), 0))
            for row, labelled in enumerate(decoded):
                count = len(words[row])
                scores = intents[row], tags[row, :count]
                embedding = logits[2][row] if len(logits) > 2 else None
                tokens = [*zip(words[row])]
                results[batch[row]] = Tagged(labelled, *scores, tokens, [True] * count, embedding)
        return [results[index] for index in range(len(given))]

    def _windows(self, utterance: Utterance) -> list[Window]:
        limit, second = self.backend.max_positions, second_of(utterance)
        words = self.vocabulary.encode_utterance(
            list(map(composed, utterance.words)), list(map(composed, second or ()))
        )
        if second is None:
            return list(windows(words, limit))
        warn_of_long_pairs(sum(map(len, words)) + 3 > limit, limit)
        return [whole_window(utterance, list(chain(*words)), list(map(len, words)), limit)]

    def _score(self, texts: Sequence[Sequence[Window]]) -> Sequence[Any]:
        """A long text's sentence logits are the mean of its windows', and its words' are joined."""
        sentences, words, *embeddings = self.backend(*pad_windows([parts[0] for parts in texts]))
        for row, (first, *later) in enumerate(texts):
            if not later:
                continue
            outputs = [self.backend(*pad_windows([window])) for window in later]
            if sentences is not None:
                sentences[row] = np.mean([sentences[row], *(each[0][0] for each in outputs)], 0)
            for embedding in embeddings:
                embedding[row] = np.mean([embedding[row], *(each[2][0] for each in outputs)], 0)
            if words is not None:
                own = words[row, : len(first.word_positions)]
                joined = np.concatenate([own, *(each[1][0] for each in outputs)])
                words = np.pad(words, [(0, 0), (0, max(len(joined) - words.shape[1], 0)), (0, 0)])
                words[row, : len(joined)] = joined
        return sentences, words, *embeddings
