"""A corrector's labels: the edit operations that turn each hypothesis into its reference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...text.alignment import Alignment, align, warp_of_alignments
from ...text.batching import sentences
from ...text.vocabulary import PAD
from ...text.warp import Ints, Operation, shift_labels

Pieces = Sequence[int]

# In the place of an operation, where a text has fewer hypotheses than the rest of its batch.
ABSENT = Operation.MASK


class Labels(NamedTuple):
    """A corrector's input and its two targets. Each is [batch, length], from `<s>` to `</s>`."""

    tokens: Ints
    operations: Ints
    targets: Ints


def label_errors(alignments: list[Alignment[int]]) -> Labels:
    """The labels of aligned hypotheses, with each error taken as a warp of the reference."""
    warp = warp_of_alignments(sentences([each.original for each in alignments]), alignments)
    labelled, operations, origins = warp.labelled()
    targets = warp.tokens.copy()
    targets[labelled] = shift_labels(warp.original, operations, origins, PAD)
    return Labels(warp.tokens, warp.operations, targets)


def suggestions(rows: Sequence[Pieces], others: Sequence[Sequence[Pieces]]) -> tuple[Ints, Ints]:
    """The edits that turn a row into each of its other hypotheses: [batch, length, others]."""
    shape = len(rows), max(map(len, rows)) + 2, max(map(len, others))
    operations, targets = np.full(shape, ABSENT.value, np.int64), np.full(shape, PAD, np.int64)
    places = [(row, rank) for row, each in enumerate(others) for rank in range(len(each))]
    if places:
        labels = label_errors([align(others[row][rank], rows[row]) for row, rank in places])
        row, rank = np.array(places).T
        width = labels.tokens.shape[1]
        operations[row, :width, rank], targets[row, :width, rank] = (
            labels.operations,
            labels.targets,
        )
    return operations, targets


def only_substitutions(correct: Pieces, noisy: Pieces) -> Alignment[int]:
    """An alignment without insertions or deletions, for a model that cannot make them."""
    if len(correct) != len(noisy):
        origins = align(correct, noisy).origins
        correct = [own if o < 0 else correct[o] for own, o in zip(noisy, origins, strict=True)]
    return Alignment(correct, noisy, range(len(noisy)))
