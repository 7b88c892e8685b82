"""Fit a model's input to its length: long text in overlapping windows, and pairs truncated."""

import logging
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from ..text.batching import pad
from ..text.utterance import Utterance, second_of
from ..text.vocabulary import BOS, EOS, PAD
from ..text.warp import Ints

logger = logging.getLogger(__name__)


class Window(NamedTuple):
    tokens: list[int]
    word_positions: list[int]  # Of the words that this window, and no other, is to tag.


def windows(words: Sequence[Sequence[int]], max_positions: int) -> Iterator[Window]:
    """Cover the pieces of `words`. Each word is tagged where it has context on both sides."""
    pieces = list(chain.from_iterable(words))
    starts = list(accumulate(map(len, words), initial=0))[:-1]
    room = max_positions - 2
    margin = room // 8
    begin = tagged = 0
    while True:
        is_last = begin + room >= len(pieces)
        upto = len(starts) if is_last else bisect_left(starts, begin + room - margin)
        positions = [start - begin + 1 for start in starts[tagged:upto]]
        yield Window([BOS, *pieces[begin : begin + room], EOS], positions)
        if is_last:
            return
        begin, tagged = begin + room - 2 * margin, upto


def whole_window(
    utterance: Utterance, pieces: list[int], counts: Sequence[int], limit: int
) -> Window:
    """One window with all of an utterance's `pieces`. `counts` has each word's number of them.

    A pair has `</s>` between its sentences. As in BERT, the longer is truncated to fit `limit`.
    So is a single sentence that has no tags.
    """
    counts = counts[: len(utterance.words)]
    if second_of(utterance) is not None:
        first, second, room = pieces[: sum(counts)], pieces[sum(counts) :], max(limit - 3, 0)
        first = first[: max(room - len(second), (room + 1) // 2)]
        pieces = [*first, EOS, *second[: room - len(first)]]
    elif utterance.tags is None:
        pieces = pieces[: max(limit - 2, 0)]
    return Window([BOS, *pieces, EOS], first_pieces(counts))


def pad_windows(batch: Sequence[Window]) -> tuple[Ints, Ints]:
    """A labeler's inputs: the tokens, and the position of each word to tag."""
    return pad([each.tokens for each in batch], PAD), pad(
        [each.word_positions for each in batch], 0
    )


def first_pieces(piece_counts: Sequence[int]) -> list[int]:
    """The position of each word's first piece, counting `<s>`."""
    return list(accumulate(piece_counts, initial=1))[:-1]


def warn_of_long_pairs(count: int, max_positions: int) -> None:
    if count:
        message = "pairs that are longer than the model's %d positions lose their ends (%d)."
        logger.warning(message, max_positions, count)
