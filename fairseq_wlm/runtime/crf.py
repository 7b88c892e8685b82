"""Decoding for a linear-chain conditional random field: the best tags, and their marginals."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from .backend import Array

_SAFE_NATS = 300  # The product of two factors this small is still a float64.


@dataclass(frozen=True, eq=False)
class Chain:
    """A CRF's transition scores.

    Its methods take `emissions` [batch, words, tags], and the `lengths` of the rows.
    """

    start: Array  # The scores of the first tag.
    transitions: Array  # [from, to]
    end: Array

    def viterbi(self, emissions: Array, lengths: Array) -> Array:
        """The likeliest tags, [batch, words]."""
        batch, words, _ = emissions.shape
        best = emissions.copy()  # The score of the best path to each tag of each word.
        best[:, :1] += self.start
        for word in range(1, words):
            best[:, word] += (best[:, word - 1, :, None] + self.transitions).max(axis=1)
        path = np.zeros((batch, words + 1), np.int64)
        for word in reversed(range(words)):
            steps = self.transitions.T[path[:, word + 1]]
            onward = np.where(lengths[:, None] == word + 1, self.end, steps)
            path[:, word] = (best[:, word] + onward).argmax(axis=1)
        return path[:, :-1]

    def marginals(self, emissions: Array, lengths: Array) -> Array:
        """The probability of each tag at each word, [batch, words, tags], by forward-backward."""
        batch, words, _ = emissions.shape
        local = np.exp(emissions - emissions.max(axis=2, keepdims=True), dtype=np.float64)
        # The backward pass is a forward pass over each row reversed, so the two run as one.
        flipped = (
            np.arange(batch)[:, None],
            (lengths[:, None] - 1 - np.arange(words)) % (words or 1),
        )
        both = np.array([local, local[flipped]]).transpose(2, 0, 1, 3)
        edges, steps, safe_steps = self._odds
        reached = np.empty(both.shape)
        reached[:1] = edges
        for word, ((before, after), own) in enumerate(
            zip(pairwise(reached), both, strict=False), 1
        ):
            np.matmul(before * own, steps, out=after)
            if word % safe_steps == 0:
                after /= after.sum(axis=2, keepdims=True)
        forward, backward = reached.transpose(1, 2, 0, 3)
        local *= forward * backward[flipped]
        return local / local.sum(axis=2, keepdims=True)

    def decode(self, emissions: Array, lengths: Array) -> tuple[Array, Array]:
        """The results of `viterbi` and `marginals`. Viterbi is slow, so runs only if needed."""
        marginals = self.marginals(emissions, lengths)
        best = marginals.argmax(axis=2)
        rows = zip(marginals.max(axis=2).tolist(), lengths, strict=True)
        # If the words' probabilities of error sum to under a half, the path of their best tags is
        # likelier than all other paths together, and so is the Viterbi path.
        if unsure := [row for row, (top, n) in enumerate(rows) if n - sum(top[:n]) >= 0.5]:
            best[unsure] = self.viterbi(emissions[unsure], lengths[unsure])
        return best, marginals

    @cached_property
    def _odds(self) -> tuple[Array, Array, int]:
        """The exponentiated start and transition scores, for the forward and the backward pass.

        The third result is the number of steps that can be taken without rescaling.
        """
        first, onward, last = (
            np.exp(each - each.max(), dtype=np.float64)
            for each in (self.start, self.transitions, self.end)
        )
        nats_a_step = np.ptp(self.transitions) + np.log(len(onward) + 1)
        safe_steps = max(int(_SAFE_NATS / nats_a_step), 1)
        return np.array([first, last])[:, None], np.array([onward, onward.T]), safe_steps


class ConditionalRandomField(Protocol):
    """The interface of a trainable CRF layer, as the tag head uses it."""

    @property
    def chain(self) -> Chain: ...

    def loss(self, emissions: Any, tags: Any, is_word: Any) -> Any: ...
