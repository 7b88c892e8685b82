"""Utterances with their intents and slot tags."""

from collections.abc import Sequence

import numpy as np
import torch

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.formats.prepared import LabelledRow
from fairseq_wlm.text.utterance import UNSEEN, LabelSet
from fairseq_wlm.text.warp import Ints


def pad_rows(rows: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
    padded = np.full((len(rows), max(map(len, rows))), padding, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def first_pieces(piece_counts: Sequence[int]) -> list[int]:
    """The position of each word's first piece, counting `<s>`."""
    return np.cumsum([1, *piece_counts])[:-1].tolist()


class LabelledDataset(BatchDataset):
    """Batches are drawn afresh each epoch and not by length, which goes with the intent."""

    def __init__(
        self, lines: TokenLines, rows: Sequence[LabelledRow], labels: LabelSet, seed: int
    ) -> None:
        super().__init__(lines.lengths + 2, seed)
        self.lines = lines
        self.utterances = [row.utterance for row in rows]
        self._word_positions = [first_pieces(row.piece_counts) for row in rows]
        self._intents = np.array([labels.intent_id(each.intent) for each in self.utterances])
        self._tags = [
            [labels.tag_id(tag) for tag in each.tags] if each.tags else [UNSEEN] * len(each.words)
            for each in self.utterances
        ]

    def batch(self, indices: Ints) -> Batch:
        lengths = self.lines.lengths[indices]
        tokens = self.lines.sentences(self.lines.ends[indices] - lengths, lengths)
        positions = pad_rows([self._word_positions[index] for index in indices], 0)
        return {
            "id": torch.from_numpy(indices),
            "nsentences": len(indices),
            "ntokens": int(self.sizes[indices].sum()),
            "net_input": {**net_input(tokens, positions.numpy()), "word_positions": positions},
            "intents": torch.from_numpy(self._intents[indices]),
            "tags": pad_rows([self._tags[index] for index in indices], UNSEEN),
            # Scores use the strings: ids cannot tell two unseen labels apart.
            "gold": [self.utterances[index] for index in indices],
        }
