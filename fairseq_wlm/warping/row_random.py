"""Random numbers that are a function of (seed, epoch, index), a batch of indices at a time.

A numpy Generator per sentence would cost more than the warp, and one per batch would make a
sentence's warp depend on its neighbours. So each number is a hash of its coordinates, with the
mixing function of SplitMix64 (Steele, Lea and Flood, 2014).
"""

import random

import numpy as np
from numpy.typing import NDArray

from fairseq_wlm.text.warp import Ints

Bits = NDArray[np.uint64]

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def _hash(key: Bits, counter: Bits) -> Bits:
    bits = key + (counter + np.uint64(1)) * _GOLDEN_GAMMA
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


class RowRandom:
    """One independent stream for each of `indices`. Every draw has a row per index."""

    def __init__(self, seed: int, epoch: int, indices: Ints) -> None:
        key = np.zeros(1, np.uint64)
        for coordinate in (seed, epoch):
            key = _hash(key, np.array([coordinate % 2**64], np.uint64))
        self._keys = _hash(key, indices.astype(np.uint64))

    def integers(self, width: int) -> Ints:
        """[rows, width] integers below 2**62. A column's value does not depend on `width`."""
        return self.integers_at(np.arange(len(self._keys))[:, None], np.arange(width))

    def integers_at(self, rows: Ints, columns: Ints) -> Ints:
        """The same as `integers(width)[rows, columns]`, without drawing the rest."""
        self._keys = _hash(self._keys, np.array([2**63], np.uint64))
        bits = _hash(self._keys[rows], columns.astype(np.uint64))
        return (bits >> np.uint64(2)).view(np.int64)

    def generators(self) -> list[random.Random]:
        """One `random.Random` per row, for code that handles a sentence at a time."""
        return [random.Random(seed) for seed in self.integers(1)[:, 0].tolist()]

    def uniform(self) -> NDArray[np.float64]:
        """[rows, 1] numbers in [0, 1)."""
        return (self.integers(1) >> 30) / 2.0**32
