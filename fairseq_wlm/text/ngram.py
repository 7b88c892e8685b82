"""A back-off n-gram model, held in sorted arrays.

An n-gram's key is `its prefix's index * words + its last word`, so one binary search finds it, and
each step below works on every position of a text at once.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .warp import Ints

Floats = NDArray[np.float64]

# These are the first three words of every model. `<unk>` stands for each word that it lacks.
SYMBOLS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(len(SYMBOLS))
UPPER_UNKNOWN = "<UNK>"  # KenLM reads it as `<unk>`.
NOWHERE = -1
_DIGITS = 3  # Of a stored logarithm.


def ordinary(word: str) -> str:
    """Escape a literal `<s>` or `</s>`, so that it counts as an ordinary word."""
    return f"\\{word}" if word in SYMBOLS[START:] else word


def as_stream(sentences: Iterable[Iterable[int]]) -> Ints:
    """Concatenate the sentences' ids, each wrapped in `<s>` and `</s>`."""
    stream = array("q")
    for sentence in sentences:
        stream.extend((START, *sentence, END))
    return np.frombuffer(stream, np.int64)


@dataclass(frozen=True)
class Order:
    keys: Ints
    log_probabilities: Floats  # To base 10, as in ARPA files.
    backoffs: Floats

    def find(self, prefixes: Ints, last: Ints, words: int) -> Ints:
        keys = prefixes * words + last
        places = np.searchsorted(self.keys, keys)
        is_there = (prefixes != NOWHERE) & (np.append(self.keys, NOWHERE)[places] == keys)
        return np.where(is_there, places, NOWHERE)


@dataclass(frozen=True)
class NgramModel:
    words: Sequence[str]
    orders: Sequence[Order]  # Unigrams first. A unigram's index is its word id.

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: id_ for id_, word in enumerate(self.words)}

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(ordinary(word), UNKNOWN) for word in words]

    def log_probabilities(self, stream: Ints) -> Floats:
        """The log10 probability of each word of `stream` given its history; 0 for `<s>`."""
        ending_here, scores = stream, self.orders[0].log_probabilities[stream]
        for shorter, order in zip(self.orders, self.orders[1:], strict=False):
            contexts = np.where(stream == START, NOWHERE, np.roll(ending_here, 1))
            ending_here = order.find(contexts, stream, len(self.words))
            backed_off = scores + np.append(shorter.backoffs, 0)[contexts]
            own = np.append(order.log_probabilities, 0)[ending_here]
            scores = np.where(ending_here == NOWHERE, backed_off, own)
        return np.where(stream == START, 0, scores)

    def next_log_probabilities(self, history: Sequence[int]) -> Floats:
        """The log10 probability of every word, after a history that is shorter than the order."""
        words, scores = len(self.words), self.orders[0].log_probabilities
        for length in range(1, len(history) + 1):
            context = history[-length]
            for order, word in zip(self.orders[1:], history[-length:][1:], strict=False):
                place = int(order.keys.searchsorted(key := context * words + word))
                if key not in order.keys[place : place + 1]:
                    return scores
                context = place
            order, scores = self.orders[length], scores + self.orders[length - 1].backoffs[context]
            own = slice(*order.keys.searchsorted([context * words, (context + 1) * words]))
            scores[order.keys[own] % words] = order.log_probabilities[own]
        return scores

    def state(self) -> dict[str, Any]:
        orders = [
            {
                "keys": each.keys.tolist(),
                "log_probabilities": each.log_probabilities.round(_DIGITS).tolist(),
                "backoffs": each.backoffs.round(_DIGITS).tolist(),
            }
            for each in self.orders
        ]
        return {"words": list(self.words), "orders": orders}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "NgramModel":
        orders = [
            Order(
                keys=np.array(each["keys"], np.int64),
                log_probabilities=np.array(each["log_probabilities"]),
                backoffs=np.array(each["backoffs"]),
            )
            for each in state["orders"]
        ]
        return cls(state["words"], orders)
