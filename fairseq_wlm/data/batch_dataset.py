"""Base class for datasets that build a whole batch at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset
from numpy.typing import NDArray

from fairseq_wlm.text.vocabulary import PAD
from fairseq_wlm.text.warp import Ints

Batch = dict[str, Any]


def net_input(tokens: Ints, labelled: NDArray[Any]) -> dict[str, torch.Tensor]:
    """Model inputs, with token and label indices precomputed to avoid a GPU sync."""
    return {
        "src_tokens": torch.from_numpy(tokens),
        "real_indices": torch.from_numpy(np.flatnonzero(tokens != PAD)),
        "label_indices": torch.from_numpy(np.flatnonzero(labelled)),
    }


class BatchDataset(FairseqDataset):
    """Builds a whole batch in a few array operations, so an item is only its index.

    `sizes` bounds each item's length, and `num_tokens_vec` its part of `--max-tokens`.
    """

    more_inputs: Callable[[Batch], Batch] | None = None  # Those that only this run's model takes.

    def __init__(self, sizes: Ints, seed: int) -> None:
        self.sizes = sizes
        self.seed = seed
        self.epoch = 1

    def batch(self, indices: Ints) -> Batch:
        raise NotImplementedError

    def collater(self, samples: Sequence[int]) -> Batch:
        if not len(samples):  # A worker that has run out of batches gets an empty one.
            return {}
        batch = self.batch(np.array(samples, np.int64))
        if self.more_inputs:
            batch["net_input"] |= self.more_inputs(batch["net_input"])
        return batch

    def __getitem__(self, index: int) -> int:
        return range(len(self))[index]

    def __len__(self) -> int:
        return len(self.sizes)

    def size(self, index: int) -> int:
        return int(self.sizes[index])

    def num_tokens(self, index: int) -> int:
        return int(self.num_tokens_vec(np.array(index)))

    def num_tokens_vec(self, indices: Ints) -> Ints:
        return self.sizes[indices]

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        """Batches are reshuffled every epoch."""
        return False

    def ordered_indices(self) -> Ints:
        return np.random.default_rng([self.seed % 2**64, self.epoch]).permutation(len(self))
