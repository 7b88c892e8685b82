"""Read a text that is longer than the model in overlapping windows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from fairseq_wlm.text.vocabulary import BOS, EOS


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
