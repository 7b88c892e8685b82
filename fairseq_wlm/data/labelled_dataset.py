"""Utterances with their intents and slot tags."""

import sys
from collections.abc import Sequence

import numpy as np
import torch

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.formats.stored.prepared import LabelledRow
from fairseq_wlm.runtime.heads import heads_for
from fairseq_wlm.runtime.windows import Window, pad_windows, warn_of_long_pairs, whole_window
from fairseq_wlm.runtime.windows import first_pieces as first_pieces
from fairseq_wlm.text.batching import pad
from fairseq_wlm.text.utterance import LabelSet, Utterance
from fairseq_wlm.text.vocabulary import PAD
from fairseq_wlm.text.warp import Ints


def pad_rows(rows: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
    return torch.from_numpy(pad(rows, padding))


Example = tuple[Utterance, Window]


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
            (row.utterance, whole_window(row.utterance, pieces, row.piece_counts, self._limit))
            for row, pieces in rows
        ]

    def collate(self, indices: Ints, examples: Sequence[Example]) -> Batch:
        gold, windows = map(list, zip(*examples, strict=True))
        tokens, positions = pad_windows(windows)
        return {
            "id": torch.from_numpy(indices),
            "nsentences": len(examples),
            "ntokens": int((tokens != PAD).sum()),
            "net_input": net_input(tokens, positions) | {"word_positions": torch.tensor(positions)},
            **{head.key: torch.from_numpy(head.targets(gold)) for head in heads_for(self.labels)},
            # Metrics use the strings: ids cannot tell two unseen labels apart.
            "gold": gold,
        }
