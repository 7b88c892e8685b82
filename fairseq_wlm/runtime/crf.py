"""Decoding for a linear-chain conditional random field: the best tags, and their marginals."""

from typing import Any, Protocol

import numpy as np

from fairseq_wlm.runtime.backend import Array


class ConditionalRandomField(Protocol):
    def weights(self) -> list[Array]:
        """The scores of the first tag, of each transition as [from, to], and of the last tag."""

    def loss(self, emissions: Any, tags: Any, is_word: Any) -> Any: ...


def viterbi(emissions: Array, lengths: Array, start: Array, steps: Array, end: Array) -> Array:
    """The likeliest tags, [batch, words], for the first `lengths` words of each row."""
    batch, words, _ = emissions.shape
    best = emissions.copy()  # The score of the best path to each tag of each word.
    best[:, :1] += start
    for word in range(1, words):
        best[:, word] += (best[:, word - 1, :, None] + steps).max(axis=1)
    path = np.zeros((batch, words + 1), np.int64)
    for word in reversed(range(words)):
        onward = np.where(lengths[:, None] == word + 1, end, steps.T[path[:, word + 1]])
        path[:, word] = (best[:, word] + onward).argmax(axis=1)
    return path[:, :-1]


def marginals(emissions: Array, lengths: Array, start: Array, steps: Array, end: Array) -> Array:
    """The probability of each tag at each word, [batch, words, tags], by forward-backward."""
    local = np.exp(emissions - emissions.max(axis=2, keepdims=True), dtype=np.float64)
    first, onward, last = (
        np.exp(each - each.max(), dtype=np.float64) for each in (start, steps, end)
    )
    forward, backward = local.copy(), np.empty_like(local)
    forward[:, :1] *= first
    backward[:] = last
    words = emissions.shape[1]
    for word in range(1, words):
        before = forward[:, word - 1]
        forward[:, word] *= before @ onward / before.sum(axis=1, keepdims=True)
    for word in reversed(range(words - 1)):
        after = (backward[:, word + 1] * local[:, word + 1]) @ onward.T
        after /= after.sum(axis=1, keepdims=True)
        np.copyto(backward[:, word], after, where=lengths[:, None] > word + 1)
    forward *= backward
    return forward / forward.sum(axis=2, keepdims=True)
