"""Utterances with their intents and slot tags."""

import logging
import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.formats.stored.prepared import LabelledRow
from fairseq_wlm.runtime.heads import heads_for
from fairseq_wlm.runtime.windows import (
    Window,
    pad_windows,
    warn_of_long_pairs,
    whole_window,
)
from fairseq_wlm.runtime.windows import first_pieces as first_pieces
from fairseq_wlm.text.batching import pad
from fairseq_wlm.text.utterance import LabelSet, Utterance
from fairseq_wlm.text.vocabulary import PAD, Vocabulary
from fairseq_wlm.text.warp import Ints

logger = logging.getLogger(__name__)


def pad_rows(rows: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
    return torch.from_numpy(pad(rows, padding))


Example = tuple[Utterance, Window]


class LabelledDataset(BatchDataset):
    """Labelled utterances. Batches are not drawn by length, which correlates with the intent."""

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
        elif labels.is_sentence_task and (long := int((sizes > max_positions).sum())):
            message = "training reads only the first %d positions of longer texts (%d)."
            logger.warning(message, max_positions, long)
            sizes = np.minimum(sizes, max_positions)
        super().__init__(sizes, seed)
        self._limit = max_positions
        self.lines = lines
        self.rows = rows
        self.labels = labels

    def with_more(self, more: Sequence[Utterance], vocabulary: Vocabulary) -> "LabelledDataset":
        """A copy with `more` after its own utterances, which is held in memory."""
        encoded = [vocabulary.encode_words(each.words) for each in more]
        lines = self.lines.rows(np.arange(len(self))) + [[*chain(*words)] for words in encoded]
        counts = ([*map(len, words)] for words in encoded)
        return LabelledDataset(
            lines=TokenLines.of_lists(lines),
            rows=[*self.rows, *map(LabelledRow, more, counts)],
            labels=self.labels,
            seed=self.seed,
            max_positions=self._limit,
        )

    @property
    def batch_format(self) -> object:
        return self.labels

    def examples(self, indices: Ints) -> list[Example]:
        rows = zip((self.rows[index] for index in indices), self.lines.rows(indices), strict=True)
        return [
            (row.utterance, whole_window(row.utterance, pieces, row.piece_counts, self._limit))
            for row, pieces in rows
        ]

    def collate(self, indices: Ints, examples: Sequence[Example]) -> Batch:
        gold, windows = map(list, zip(*examples, strict=True))
        return labelled_batch(indices, gold, windows, self.labels)


def labelled_batch(
    indices: Ints, gold: Sequence[Any], windows: Sequence[Window], labels: LabelSet
) -> Batch:
    """A training batch. `gold` has what the heads label, each with one or more of `windows`."""
    tokens, positions = pad_windows(windows)
    inputs = net_input(tokens, labels.scored_positions(positions))
    of_heads = (entry for head in heads_for(labels) for entry in head.for_batch(gold).items())
    return {
        "id": torch.from_numpy(indices),
        "nsentences": len(gold),
        "ntokens": int((tokens != PAD).sum()),
        "net_input": inputs | {"word_positions": torch.tensor(positions)},
        **{key: torch.from_numpy(array) for key, array in of_heads},
        # Metrics use the strings: ids cannot tell two unseen labels apart.
        "gold": gold,
    }
