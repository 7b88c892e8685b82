"""Utterances with their intents and slot tags."""

import sys
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.formats.stored.prepared import LabelledRow
from fairseq_wlm.text.long_pairs import fitting_lengths, warn_of_long_pairs
from fairseq_wlm.text.utterance import UNSEEN, LabelSet, Utterance
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD
from fairseq_wlm.text.warp import Ints


def pad_rows(rows: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
    padded = np.full((len(rows), max(map(len, rows))), padding, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def first_pieces(piece_counts: Sequence[int]) -> list[int]:
    """The position of each word's first piece, counting `<s>`."""
    return list(accumulate(piece_counts, initial=1))[:-1]


class Example(NamedTuple):
    utterance: Utterance
    tokens: list[int]  # From <s> to </s>.
    word_positions: list[int]

    @classmethod
    def of_pieces(
        cls, utterance: Utterance, words: Sequence[Sequence[int]], limit: int = sys.maxsize
    ) -> "Example":
        return cls.of_row(utterance, list(chain.from_iterable(words)), list(map(len, words)), limit)

    @classmethod
    def of_row(
        cls, utterance: Utterance, pieces: list[int], counts: Sequence[int], limit: int
    ) -> "Example":
        """`counts` gives each word's pieces. A pair has `</s>` between, and is cut to `limit`."""
        counts = counts[: len(utterance.words)]
        if utterance.second is not None:
            first, second = fitting_lengths(sum(counts), len(pieces) - sum(counts), limit)
            pieces = [*pieces[:first], EOS, *pieces[sum(counts) :][:second]]
        return cls(utterance, [BOS, *pieces, EOS], first_pieces(counts))


class LabelledDataset(BatchDataset):
    """Batches are drawn afresh each epoch and not by length, which goes with the intent."""

    def __init__(
        self,
        lines: TokenLines,
        rows: Sequence[LabelledRow],
        labels: LabelSet,
        seed: int,
        max_positions: int = sys.maxsize,
    ) -> None:
        sizes = lines.lengths + 2
        if labels.reads_pairs:
            warn_of_long_pairs(int((sizes >= max_positions).sum()), max_positions)
            sizes = np.minimum(sizes + 1, max_positions)
        super().__init__(sizes, seed)
        self._limit = max_positions
        self.lines = lines
        self.rows = rows
        self.labels = labels

    def batch(self, indices: Ints) -> Batch:
        return self.collate(indices, self.examples(indices))

    def examples(self, indices: Ints) -> list[Example]:
        rows = zip((self.rows[index] for index in indices), self.lines.rows(indices), strict=True)
        return [
            Example.of_row(row.utterance, pieces, row.piece_counts, self._limit)
            for row, pieces in rows
        ]

    def collate(self, indices: Ints, examples: Sequence[Example]) -> Batch:
        gold = [each.utterance for each in examples]
        tokens = pad_rows([each.tokens for each in examples], PAD).numpy()
        positions = pad_rows([each.word_positions for each in examples], 0)
        tags = [
            list(map(self.labels.tag_id, each.tags)) if each.tags else [UNSEEN] * len(each.words)
            for each in gold
        ]
        return {
            "id": torch.from_numpy(indices),
            "nsentences": len(examples),
            "ntokens": sum(len(each.tokens) for each in examples),
            "net_input": {**net_input(tokens, positions.numpy()), "word_positions": positions},
            "intents": torch.tensor([self.labels.intent_id(each.intent) for each in gold]),
            "scores": torch.tensor([each.score or 0.0 for each in gold]),
            "tags": pad_rows(tags, UNSEEN),
            # Scores use the strings: ids cannot tell two unseen labels apart.
            "gold": gold,
        }
