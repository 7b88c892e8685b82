"""The model's own view of some words: normalize, encode, score and decode them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ..text.batching import similar_lengths
from ..text.normalization import Normalization
from ..text.stances import Stance
from ..text.utterance import LabelSet, Utterance, second_of, with_second
from ..text.vocabulary import Vocabulary
from ..text.warp import NO_ORIGIN
from ..text.words import composed
from .backend import Array, Backend, Scores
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
    stances: Array | None = None  # Their probabilities, [words, stances], if the model has them.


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
            stances = None if own.stances is None else _carried(own.stances, origins)
            results.append(
                Tagged(labelled, own.intents, tags, tokens, is_read, own.embedding, stances)
            )
        return results

    def _tag_as_given(self, given: Sequence[Utterance]) -> list[Tagged]:
        cut = list(map(self._windows, given))
        tag_head = next((head for head in self.heads if isinstance(head, TagHead)), None)
        sentence_heads = [head for head in self.heads if head is not tag_head]
        results: dict[int, Tagged] = {}
        for batch in similar_lengths([sum(len(each.tokens) for each in parts) for parts in cut]):
            check_time()
            logits = self._score([cut[index] for index in batch])
            stances = None if logits.stances is None else softmax(logits.stances)
            words = [given[index].words for index in batch]
            intents = (
                softmax(logits.sentences) if self.labels.intents else np.zeros((len(batch), 0))
            )
            decoded = decode(sentence_heads, logits, list(map(Utterance, words)))
            if tag_head:
                decoded, tags = tag_head.decode_with_probabilities(logits.words, decoded)
            else:
                tags = np.zeros((len(batch), max(map(len, words)), 0))
            for row, labelled in enumerate(decoded):
                count = len(words[row])
                results[batch[row]] = Tagged(
                    labelled=labelled,
                    intents=intents[row],
                    tags=tags[row, :count],
                    tokens=[*zip(words[row])],
                    is_read=[True] * count,
                    embedding=None if logits.embeddings is None else logits.embeddings[row],
                    stances=None if stances is None else stances[row, :count],
                )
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

    def _score(self, texts: Sequence[Sequence[Window]]) -> Scores:
        """A long text's sentence logits are the mean of its windows', and its words' are joined."""
        scores = Scores(*self.backend(*pad_windows([parts[0] for parts in texts])))
        for row, (first, *later) in enumerate(texts):
            if not later:
                continue
            more = [Scores(*self.backend(*pad_windows([window]))) for window in later]
            for name in ("sentences", "embeddings"):
                if (own := getattr(scores, name)) is not None:
                    own[row] = np.mean([own[row], *(getattr(each, name)[0] for each in more)], 0)
            for name in ("words", "stances"):
                if (own := getattr(scores, name)) is not None:
                    start = own[row, : len(first.word_positions)]
                    joined = np.concatenate([start, *(getattr(each, name)[0] for each in more)])
                    own = np.pad(own, [(0, 0), (0, max(len(joined) - own.shape[1], 0)), (0, 0)])
                    own[row, : len(joined)] = joined
                    scores = scores._replace(**{name: own})
        return scores


def _carried(stances: Array, origins: Sequence[int]) -> Array:
    """The stances of the given words. One that normalization dropped goes with the word before."""
    if not len(stances):
        return np.tile(np.eye(stances.shape[1])[Stance.MEANT], (len(origins), 1))
    read = (max(each, 0) for each in origins)
    return stances[list(accumulate(read, max))]
