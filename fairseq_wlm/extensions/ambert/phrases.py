"""AMBERT's coarse tokens: mine multi-word phrases, and group a text's pieces into them.

    fine       <s>  to  salt  lake  city  </s>
    coarse     <s>  to  salt lake city    </s>
    covering   0    1   2     2     2     3

Each Chinese character counts as a word, so there the phrases are words.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fairseq_wlm.text.vocabulary import EOS, PAD, Vocabulary
from fairseq_wlm.text.warp import Ints
from fairseq_wlm.text.words import CHARACTER

MOST_WORDS = 4
LEAST_COUNT = 3
# Minimum probability of a phrase's last word, given the words before it.
LEAST_DEPENDENCY = 0.1


class Grains(NamedTuple):
    """A padded batch of coarse tokens, with their alignment to the fine tokens (pieces)."""

    tokens: Ints  # [batch, coarse length]
    starts: Ints  # [batch, coarse length]: columns of the fine batch
    covering: Ints  # [batch, fine length]: columns of `tokens`


class Segmenter:
    """Groups pieces into phrases by greedy longest match. Other pieces stay as they are."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._ids = {phrase: id_ for id_, phrase in enumerate(vocabulary.phrases, len(vocabulary))}
        self._prefixes = {phrase[:end] for phrase in self._ids for end in range(1, len(phrase))}
        self._begins, _ = _word_marks(vocabulary)

    def __call__(self, fine: Ints) -> Grains:
        rows = [self._cut(tuple(row[row != PAD].tolist())) for row in fine]
        shape = len(rows), max(map(len, rows))
        tokens, starts = np.full(shape, PAD, np.int64), np.zeros(shape, np.int64)
        is_start = np.zeros(fine.shape, np.int64)
        for index, row in enumerate(rows):
            tokens[index, : len(row)], starts[index, : len(row)] = zip(*row, strict=True)
            is_start[index, starts[index]] = 1
        return Grains(tokens, starts, is_start.cumsum(axis=1) - 1)

    def _cut(self, ids: tuple[int, ...]) -> list[tuple[int, int]]:
        found, start = [], 0
        while start < len(ids):
            token, end, reach = ids[start], start + 1, start + 1
            while ids[start:reach] in self._prefixes and reach + 1 < len(ids):
                reach += 1
                if ids[start:reach] in self._ids and self._begins[ids[reach]]:
                    token, end = self._ids[ids[start:reach]], reach
            found.append((token, start))
            start = end
        return found


def mine_phrases(
    lines: Iterable[Sequence[int]], vocabulary: Vocabulary, most: int
) -> list[tuple[int, ...]]:
    """The commonest word n-grams that pass both thresholds and cross no punctuation."""
    begins, is_letters = _word_marks(vocabulary)
    numbers: dict[tuple[int, ...], int] = {(): 0}  # 0 is a barrier.

    def word_numbers(line: Sequence[int]) -> Iterable[int]:
        start = 0
        for end, id_ in enumerate((*line[1:], EOS), 1) if line else ():
            if begins[id_]:
                word, start = tuple(line[start:end]), end
                yield numbers.setdefault(word, len(numbers)) if is_letters[word[0]] else 0
        yield 0

    words = np.fromiter((number for line in lines for number in word_numbers(line)), np.int64)
    spelled = list(numbers)
    places = np.flatnonzero(words)
    prefixes, counts = words[places], np.bincount(words)
    found = []
    for length in range(2, MOST_WORDS + 1):
        alive = (counts[prefixes] >= LEAST_COUNT) & (words[places + length - 1] > 0)
        places, prefixes, before = places[alive], prefixes[alive], counts
        keys, firsts, prefixes, counts = np.unique(
            prefixes * len(spelled) + words[places + length - 1], True, True, True
        )
        least = np.maximum(LEAST_DEPENDENCY * before[keys // len(spelled)], LEAST_COUNT)
        for index in np.flatnonzero(counts >= least):
            run = words[places[firsts[index]] :][:length]
            found.append((-counts[index], tuple(id_ for word in run for id_ in spelled[word])))
    return [phrase for _, phrase in sorted(found)[:most]]


def _word_marks(vocabulary: Vocabulary) -> tuple[list[bool], list[bool]]:
    """For each id: whether a word ends before it, and whether it is more than punctuation."""
    begins = vocabulary.word_beginnings().tolist() if vocabulary.tokenizer else None
    ordinary = set(vocabulary.ordinary_ids.tolist())
    texts = [vocabulary.decode([id_]) if id_ in ordinary else "." for id_ in range(len(vocabulary))]
    is_letters = [not text or any(map(str.isalnum, text)) for text in texts]
    return [
        not begins or begins[id_] or not is_letters[id_] or bool(CHARACTER.match(text))
        for id_, text in enumerate(texts)
    ], is_letters
