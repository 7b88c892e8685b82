"""A wrapper that warps any dataset of tokens on the fly, as `MaskTokensDataset` masks one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary
from numpy.typing import ArrayLike

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.block_datasets import BlockDataset
from fairseq_wlm.data.gathering import gather_rows, item_ids
from fairseq_wlm.data.token_symbols import TokenSymbols
from fairseq_wlm.data.warp_rows import join_warps, keys_with_text, padded_targets, warp_rows
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import Ints, Warp
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper


class WarpDataset(BatchDataset):
    """A dataset of token ids, warped anew in each epoch.

    A warp depends on the seed, the epoch and the item: not on its batch, nor on its worker.
    Special symbols, `<unk>` aside, are never warped, and none is added or removed.

    An item has `source`, `target` and `operations`, of one length, and the `original`.
    A batch suits the criterions `masked_lm` and `label_shift`. It has `net_input`, with
    `src_tokens` and `src_lengths`, and `target`, which is the pad id wherever there is no label.

    Args:
        dataset: any dataset of 1-d tensors of ids, with or without `<s>` and `</s>`.
        dictionary: a fairseq `Dictionary` that has `<mask>` and `<insert>`, or a `Vocabulary`.
        seed: the seed of the warps, and of the order of items of one size.
        rates: the rate of each operation. The default is the paper's.
        whole_words: whether to warp words rather than pieces. For pieces that do not mark where
            words begin, give a flag for each id, as fairseq's `get_whole_word_mask` returns.
        warper: a `Warper` of your own, in place of `rates` and `whole_words`.
        seed_by_text: whether an item's text also seeds its warp, so that two datasets with one
            seed are warped differently at the same index.
        position_inputs: whether `net_input` also has `masked_tokens`, `real_indices` and
            `label_indices`, which spare our models a GPU sync. The `masked_lm` criterion
            cannot take them.
    """

    def __init__(
        self,
        dataset: Any,
        dictionary: Dictionary | Vocabulary,
        seed: int = 1,
        *,
        rates: WarpRates | None = None,
        whole_words: bool | ArrayLike | None = False,
        warper: Warper | None = None,
        seed_by_text: bool = True,
        position_inputs: bool = False,
    ) -> None:
        wants_words = whole_words is not False and whole_words is not None
        if warper and (rates or wants_words):
            raise WlmError("a warper has its own rates and whole_words. Give it or them, not both.")
        self.dataset = dataset
        self.symbols = _symbols_of(dictionary, whole_words)
        self.warper = warper or Warper(self.symbols, rates or WarpRates(), wants_words)
        self._seed_by_text = seed_by_text
        self._position_inputs = position_inputs
        super().__init__(self._warped_sizes(), seed)

    def warp(self, indices: Ints) -> Warp:
        """This epoch's warp of the items at `indices`, a padded row each."""
        indices, pad = np.asarray(indices, np.int64), self.symbols.pad
        rows, lengths = gather_rows(self.dataset, indices, pad)
        keys = keys_with_text(indices, rows, pad) if self._seed_by_text else indices
        random = RowRandom(self.seed, self.epoch, keys)
        if type(self.dataset) is BlockDataset:  # Its rows run from <s> to </s>, so skip the check.
            return self.warper(rows, lengths, random)
        return warp_rows(self.warper, self.symbols, rows, lengths, random)

    def reachable_drops(self) -> float:
        """The share of the configured drops that can be placed, judged on a sample."""
        if not len(self):
            return 1.0
        sample = np.arange(0, len(self), len(self) // 2000 + 1)
        return self.warper.reachable_drops(*gather_rows(self.dataset, sample, self.symbols.pad))

    def _warped_sizes(self) -> Ints:
        """Each item's length with the most insertions that it can get."""
        sizes = getattr(self.dataset, "sizes", None)
        if sizes is None:
            sizes = [len(item_ids(self.dataset, index)) for index in range(len(self.dataset))]
        sizes = np.asarray(sizes, np.int64)
        if sizes.shape != (len(self.dataset),):
            raise WlmError(
                f"the {type(self.dataset).__name__} has {len(self.dataset)} items, but sizes of "
                f"shape {sizes.shape}. Wrap a dataset whose items are single sequences of ids."
            )
        added = self.dataset.added_symbols if isinstance(self.dataset, BlockDataset) else 0
        return sizes + self.warper.most_insertions(sizes - added)

    # Items and batches.

    def item_fields(self, index: int) -> Batch:
        indices = np.array([index])
        warp = self.warp(indices)
        (size,) = gather_rows(self.dataset, indices, self.symbols.pad)[1]
        target = padded_targets(
            warp.original, warp.labelled(), self.symbols.insert, self.symbols.pad
        )
        warped = {"source": warp.tokens, "target": target, "operations": warp.operations}
        return {
            "id": index,
            **{key: torch.from_numpy(rows[0, : warp.lengths[0]]) for key, rows in warped.items()},
            "original": torch.from_numpy(warp.original[0, :size]),
        }

    def examples(self, indices: Ints) -> Warp:
        return self.warp(indices)

    def join(self, parts: Sequence[Warp], order: Ints) -> Warp:
        if len({type(part) for part in parts}) > 1:
            raise WlmError("the datasets in one batch have unlike warpers. Give them one kind.")
        return join_warps(parts, order, self.symbols.pad)

    @property
    def batch_format(self) -> object:
        return self.symbols, self._position_inputs

    def collate(self, indices: Ints, examples: Warp) -> Batch:
        batch: Batch = {
            "id": torch.from_numpy(indices),
            "nsentences": len(indices),
            "ntokens": int(examples.lengths.sum()),
            **self._tensors(examples),
        }
        for name, view in self.warper.other_views(examples).items():
            batch["net_input"][name] = self._tensors(view)
        return batch

    def _tensors(self, warp: Warp) -> Batch:
        labels = labelled, operations, origins = warp.labelled()
        inputs = {
            "src_tokens": torch.from_numpy(warp.tokens),
            "src_lengths": torch.from_numpy(np.ascontiguousarray(warp.lengths)),
        }
        if self._position_inputs:
            inputs |= net_input(warp.tokens, labelled, self.symbols.pad)
            inputs["masked_tokens"] = torch.from_numpy(labelled)
        target = padded_targets(warp.original, labels, self.symbols.insert, self.symbols.pad)
        return {
            "net_input": inputs,
            "target": torch.from_numpy(target),
            "original": torch.from_numpy(warp.original),
            "operations": torch.from_numpy(operations),
            "origins": torch.from_numpy(origins),
        }

    # fairseq's interface.

    def ordered_indices(self) -> Ints:
        """Sorted by length to reduce padding, and shuffled within each length."""
        shuffled = super().ordered_indices()
        return shuffled[np.argsort(self.sizes[shuffled], kind="stable")]

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        if hasattr(self.dataset, "set_epoch"):
            self.dataset.set_epoch(epoch)
            # Such a dataset, as `ResamplingDataset` is, may have other items in each epoch.
            if not getattr(self.dataset, "can_reuse_epoch_itr_across_epochs", False):
                self.sizes = self._warped_sizes()

    @property
    def supports_prefetch(self) -> bool:
        return getattr(self.dataset, "supports_prefetch", False)

    def prefetch(self, indices: Ints) -> None:
        self.dataset.prefetch(indices)


def _symbols_of(dictionary: Any, whole_words: bool | ArrayLike | None) -> TokenSymbols:
    if isinstance(dictionary, Vocabulary):
        symbols = TokenSymbols.of_vocabulary(dictionary, whole_words is True)
    elif isinstance(dictionary, Dictionary):
        symbols = TokenSymbols.of_dictionary(dictionary)
    else:
        raise WlmError(
            f"dictionary is of type {type(dictionary).__name__}. Give a fairseq Dictionary or a "
            "Vocabulary, as in WarpDataset(dataset, dictionary, seed=1)."
        )
    if whole_words is None or isinstance(whole_words, bool):
        return symbols
    begins_word = np.asarray(whole_words).astype(bool)
    if begins_word.shape != (len(dictionary),):
        raise WlmError(
            f"whole_words has shape {begins_word.shape}, and the dictionary {len(dictionary)} "
            "symbols. Give True, or a flag for each symbol, including <mask> and <insert>."
        )
    return replace(symbols, begins_word=begins_word)
