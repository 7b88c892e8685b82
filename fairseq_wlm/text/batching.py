"""Group sequences of ids into batches, and pad them."""

from collections.abc import Iterator, Sequence

import numpy as np

from .vocabulary import BOS, EOS, PAD
from .warp import Ints

TOKENS_PER_BATCH = 4096


def similar_lengths(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of indices, shortest first, that pad to at most TOKENS_PER_BATCH."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad(rows: Sequence[Sequence[int]], padding: int) -> Ints:
    if len(rows) == 1:
        return np.array(rows, np.int64)
    padded = np.full((len(rows), max(map(len, rows))), padding, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def sentences(rows: Sequence[Sequence[int]]) -> Ints:
    """The rows as a padded batch, each between `<s>` and `</s>`."""
    return pad([[BOS, *row, EOS] for row in rows], PAD)
