"""Batches for inference."""

from collections.abc import Iterator, Sequence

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
