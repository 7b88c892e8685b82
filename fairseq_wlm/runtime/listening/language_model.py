"""A class n-gram model of a domain, which scores text that may end in the middle of a word.

A slot's values are a class, so new ones need no training. A prefix's probability is summed over
all the words and values that it may grow into, so it does not depend on Whisper's tokens.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from ...text.ngram import END, START, SYMBOLS, UNKNOWN, NgramModel
from ..backend import Array
from .lexicon import NUMBER, WordClass, as_one_digit, starting_with

UNKNOWN_WORD = math.exp(-12)  # The probability of any word, anywhere.
_UNLISTED = 1e-3  # That of any word in an open slot.
_LEAST_PATH = 1e-4  # Of the likeliest.
_MOST_PATHS = 8  # With open slots, any word may be any of them.
_CACHED_HISTORIES = 2048

History = tuple[int, ...]
# The ways to parse a text: the weight of each history, with the words of an unfinished value.
Paths = Mapping[tuple[History, str], float]


class Prefix(NamedTuple):
    """Whole words that have been read."""

    paths: Paths
    log_scale: float = 0  # The weights are relative to this, or a long text's would underflow.


class _Next(NamedTuple):
    """The distribution of the word after a history."""

    probabilities: Array  # By id.
    cumulative: Array  # Of the plain words, in alphabetical order.


class Ngrams:
    """An n-gram model, with what is needed to look ahead within a word."""

    def __init__(self, model: NgramModel) -> None:
        self.model = model
        self.ids = {word: id_ for id_, word in enumerate(model.words)}
        self.plain_words = sorted(each for each in model.words if not each.startswith("<"))
        self._plain_ids = np.array([self.ids[each] for each in self.plain_words], np.int64)
        self.after = lru_cache(_CACHED_HISTORIES)(self._after)

    def _after(self, history: History) -> _Next:
        probabilities = 10 ** self.model.next_log_probabilities(history)
        return _Next(probabilities, np.append(0, probabilities[self._plain_ids].cumsum()))

    def extended(self, history: History, word: int) -> History:
        return (*history, word)[1 - len(self.model.orders) :]


class DomainModel:
    """The n-grams, with the phrases that each of their classes stands for, for one recording."""

    start = Prefix({((START,), ""): 1.0})

    def __init__(self, ngrams: Ngrams, classes: Mapping[str, WordClass]) -> None:
        self._ngrams = ngrams
        self._classes = {name: own for name, own in classes.items() if name in ngrams.ids}
        self._class_ids = np.array([ngrams.ids[name] for name in self._classes], np.int64)
        self._unlisted = _UNLISTED * np.array([own.is_open for own in self._classes.values()])
        # The hypotheses of a search have most of their words in common.
        self._classes_after = cache(self._class_probabilities)
        self._shares, self._whole_shares = cache(self._shares_of), cache(self._whole_shares_of)

    def log_probability(self, prefix: Prefix, begun: str) -> float:
        """That of a text whose last word has `begun`, and may go on."""
        ngrams, total = self._ngrams, 0.0
        words = starting_with(ngrams.plain_words, begun)
        for (history, value), weight in prefix.paths.items():
            if not (value or begun):
                total += weight
                continue
            total += weight * (self._classes_after(history) @ self._shares(value, begun))
            if not value:
                cumulative = ngrams.after(history).cumulative
                total += weight * (cumulative[words.stop] - cumulative[words.start] + UNKNOWN_WORD)
        return prefix.log_scale + math.log(total)

    def with_word(self, prefix: Prefix, word: str) -> Prefix:
        ngrams = self._ngrams
        paths: dict[tuple[History, str], float] = defaultdict(float)
        for (history, value), weight in prefix.paths.items():
            shares, may_go_on = self._whole_shares(value, word)
            ended = weight * self._classes_after(history) * shares
            for place in np.flatnonzero(ended > ended.max(initial=0) * _LEAST_PATH).tolist():
                paths[ngrams.extended(history, int(self._class_ids[place])), ""] += ended[place]
            if may_go_on:
                paths[history, f"{value}{word} "] = weight  # Its probability is counted at its end.
            if not value:
                paths[(UNKNOWN,), ""] += weight * UNKNOWN_WORD
                if (id_ := ngrams.ids.get(word, UNKNOWN)) >= len(SYMBOLS):
                    probability = ngrams.after(history).probabilities[id_]
                    paths[ngrams.extended(history, id_), ""] += weight * probability
        # One path with no unfinished value always stays, so that any text can follow.
        whole = nlargest(_MOST_PATHS, (own for (_, value), own in paths.items() if not value))
        most, least = whole[0], max(whole[-1], whole[0] * _LEAST_PATH)
        kept = {key: own / most for key, own in paths.items() if own >= least}
        return Prefix(kept, prefix.log_scale + math.log(most))

    def log_probability_of_end(self, prefix: Prefix) -> float:
        total = sum(
            weight * (self._ngrams.after(history).probabilities[END] + UNKNOWN_WORD)
            for (history, value), weight in prefix.paths.items()
            if not value
        )
        return prefix.log_scale + math.log(total)

    def _class_probabilities(self, history: History) -> Array:
        return self._ngrams.after(history).probabilities[self._class_ids]

    def _shares_of(self, value: str, begun: str) -> Array:
        """For each class, the weight of its phrases that go on from `value` with `begun`."""
        shares = np.array([own.share(phrase) for own, phrase in self._phrases(value, begun)])
        return shares if value else shares + self._unlisted

    def _whole_shares_of(self, value: str, word: str) -> tuple[Array, bool]:
        """For each class, the weight of the phrase that ends with `word`; and if any is longer."""
        phrases = [(own, f"{phrase} ") for own, phrase in self._phrases(value, word)]
        shares = np.array([own.share_of_whole(phrase) for own, phrase in phrases])
        may_go_on = any(own.has_longer(phrase) for own, phrase in phrases)
        return (shares if value else shares + self._unlisted), may_go_on

    def _phrases(self, value: str, word: str) -> Iterator[tuple[WordClass, str]]:
        for name, own in self._classes.items():
            yield own, value + (as_one_digit(word) if name == NUMBER else word)
