"""The pre-training dataset: blocks of text, warped on the fly."""

import numpy as np
import torch

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.blocks import Blocks
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.text.warp import Ints, Warp
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper


class WarpDataset(BatchDataset):
    """A block's warp depends on (seed, epoch, index) alone: not on its batch, nor on its worker."""

    def __init__(self, lines: TokenLines, blocks: Blocks, warper: Warper, seed: int) -> None:
        super().__init__(blocks.lengths + 2 + warper.most_insertions(blocks.lengths), seed)
        self.lines = lines
        self.blocks = blocks
        self.warper = warper

    def warp(self, indices: Ints) -> Warp:
        return self.warper(*self._sentences(indices), RowRandom(self.seed, self.epoch, indices))

    def reachable_drops(self) -> float:
        """The share of the configured drops that can be placed, judged on a sample."""
        sample = np.arange(0, len(self), len(self) // 2000 + 1)
        return self.warper.reachable_drops(*self._sentences(sample)) if len(self) else 1.0

    def _sentences(self, indices: Ints) -> tuple[Ints, Ints]:
        lengths = self.blocks.lengths[indices]
        return self.lines.sentences(self.blocks.starts[indices], lengths), lengths + 2

    def batch(self, indices: Ints) -> Batch:
        warp = self.warp(indices)
        batch: Batch = {
            "id": torch.from_numpy(indices),
            "nsentences": len(indices),
            "ntokens": int(warp.lengths.sum()),
            **_tensors(warp),
        }
        for name, view in self.warper.other_views(warp).items():
            batch["net_input"][name] = _tensors(view)
        return batch

    def ordered_indices(self) -> Ints:
        """Sorted by length to reduce padding, and shuffled within each length."""
        shuffled = super().ordered_indices()
        return shuffled[np.argsort(self.sizes[shuffled], kind="stable")]


def _tensors(warp: Warp) -> Batch:
    labelled, operations, origins = warp.labelled()
    return {
        "net_input": {
            **net_input(warp.tokens, labelled),
            "masked_tokens": torch.from_numpy(labelled),
        },
        "original": torch.from_numpy(warp.original),
        "operations": torch.from_numpy(operations),
        "origins": torch.from_numpy(origins),
    }
