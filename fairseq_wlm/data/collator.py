"""A data collator that warps text for transformers' `Trainer`."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.data import get_worker_info

from fairseq_wlm.data.token_symbols import TokenSymbols
from fairseq_wlm.data.warp_rows import (
    keep_positions,
    keys_with_text,
    pad_flat,
    padded_targets,
    warp_rows,
    within,
)
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import NO_ORIGIN, Ints, Warp
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

logger = logging.getLogger(__name__)

IGNORED_LABEL = -100
_NO_LIMIT = 10**9  # A tokenizer that does not know its model has a larger `model_max_length`.
_MOST_WORKERS = 1024
# The fields of an example that the warp replaces, or makes needless.
_REPLACED = {"input_ids", "attention_mask", "token_type_ids", "labels", "special_tokens_mask"}

Example = Mapping[str, Any]


class DataCollatorForWarpedLM:
    """A collator like transformers' `DataCollatorForLanguageModeling`, with all five operations.

    An example is a list of ids or a tokenizer's dict, padded or not. A batch has `input_ids`,
    `attention_mask`, `labels` (-100 where there is none) and any `token_type_ids`. A field that is
    one number, such as `next_sentence_label`, is passed on. Special tokens are never warped.

    Args:
        tokenizer: a transformers tokenizer that has `[INSERT]` or `<insert>`.
        rates: the rate of each operation. The default is the paper's.
        whole_words: whether to warp words rather than pieces.
        max_length: the model's longest input, by default the tokenizer's `model_max_length`.
            An insertion that would exceed it is left out, and a longer example is an error.
        seed: a seed of the collator's own. Without one, it draws on torch's generator, which
            `Trainer` seeds, and restores when it resumes.
    """

    def __init__(
        self,
        tokenizer: Any,
        *,
        rates: WarpRates | None = None,
        whole_words: bool = False,
        max_length: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.tokenizer = tokenizer  # `Trainer` saves it with the model.
        self.symbols = TokenSymbols.of_tokenizer(tokenizer)
        self.warper = Warper(self.symbols, rates or WarpRates(), whole_words)
        if max_length is None and tokenizer.model_max_length < _NO_LIMIT:
            max_length = tokenizer.model_max_length
        self.max_length = max_length
        self.seed = seed
        self._has_warned = False
        # The number of batches that each process has made. A loader copies the collator to new
        # workers in each epoch, so the counts are in shared memory.
        self._batch_counts = torch.zeros(0 if seed is None else _MOST_WORKERS + 1, dtype=torch.long)
        self._batch_counts.share_memory_()

    def __call__(self, examples: Sequence[Any]) -> dict[str, torch.Tensor]:
        if not len(examples):
            raise WlmError("the batch is empty. Give a list of one or more examples.")
        examples = [each if isinstance(each, Mapping) else {"input_ids": each} for each in examples]
        unpadded = [self._unpadded(example, number) for number, example in enumerate(examples, 1)]
        lengths = np.array([len(each["input_ids"]) for each in unpadded], np.int64)
        self._require_alike(examples, lengths)

        pad = self.symbols.pad
        rows = pad_flat(np.concatenate([each["input_ids"] for each in unpadded]), lengths, pad)
        random = self._next_random(keys_with_text(np.arange(len(rows)), rows, pad))
        warp = warp_rows(self.warper, self.symbols, rows, lengths, random)
        warp = self._within_limit(warp, self.max_length or int(lengths.max()), random)

        is_real = within(warp.lengths, warp.tokens.shape[1])
        labels = padded_targets(rows, warp.labelled(), self.symbols.insert, IGNORED_LABEL)
        batch = {"input_ids": warp.tokens, "attention_mask": is_real, "labels": labels}
        if "token_type_ids" in examples[0]:
            types = np.concatenate([each["token_type_ids"] for each in unpadded])
            moved = _moved_types(pad_flat(types, lengths, 0), lengths, warp)
            batch["token_type_ids"] = np.where(is_real, moved, self.tokenizer.pad_token_type_id)
        if self.tokenizer.padding_side == "left":
            columns = (np.arange(is_real.shape[1]) + warp.lengths[:, None]) % is_real.shape[1]
            batch = {key: np.take_along_axis(each, columns, 1) for key, each in batch.items()}
        tensors = {key: torch.from_numpy(each).long() for key, each in batch.items()}
        return tensors | _other_fields(examples)

    def _unpadded(self, example: Example, number: int) -> dict[str, Ints]:
        """An example's `input_ids` and any `token_type_ids`, without padding on either side."""
        ids = np.asarray(example.get("input_ids"))
        if ids.ndim != 1 or (len(ids) and ids.dtype.kind not in "iu"):
            raise WlmError(
                f"example {number} of the batch has no flat list of input_ids: {example!r:.80}. "
                "Tokenize each text first, without return_tensors."
            )
        fields = {"input_ids": ids}
        for key in ("attention_mask", "token_type_ids"):
            if key in example:
                fields[key] = np.asarray(example[key])
                if fields[key].shape != ids.shape:
                    raise WlmError(
                        f"example {number} of the batch has {len(ids)} input_ids, but {key} of "
                        f"shape {fields[key].shape}. Give one value for each id."
                    )
        is_real = fields.pop("attention_mask", None)
        if is_real is None:
            # A pad token that also ends each text, as is usual with GPT-2's pieces, is no padding.
            ends_text = self.symbols.pad == self.tokenizer.eos_token_id
            is_real = (ids != self.symbols.pad) | ends_text
        return {key: each[is_real.astype(bool)].astype(np.int64) for key, each in fields.items()}

    def _require_alike(self, examples: Sequence[Example], lengths: Ints) -> None:
        if self.max_length is not None and lengths.max() > self.max_length:
            raise WlmError(
                f"example {lengths.argmax() + 1} of the batch has {lengths.max()} tokens, and the "
                f"model takes {self.max_length}. Split long texts, or give truncation=True."
            )
        if len({"token_type_ids" in example for example in examples}) > 1:
            raise WlmError("only some examples have token_type_ids. Give them to all or to none.")

    def _next_random(self, keys: Ints) -> RowRandom:
        """The random numbers of a batch, which no other batch, worker or epoch shares."""
        if self.seed is None:  # A loader seeds torch anew for each worker and epoch.
            return RowRandom(int(torch.randint(2**62, ())), epoch=1, indices=keys)
        worker = get_worker_info()
        process = worker.id + 1 if worker else 0
        self._batch_counts[process] += 1
        step = int(self._batch_counts[process]) * len(self._batch_counts) + process
        return RowRandom(self.seed, epoch=step, indices=keys)

    def _within_limit(self, warp: Warp, limit: int, random: RowRandom) -> Warp:
        """The warp without the insertions that exceed `limit`, which are chosen at random."""
        excess = warp.lengths - limit
        if excess.max() <= 0:
            return warp
        self._warn_of_lost_insertions(limit)
        width = warp.tokens.shape[1]
        is_real = within(warp.lengths, width)
        is_inserted = is_real & (warp.origins == NO_ORIGIN)
        keys = np.where(is_inserted, random.integers(width), np.iinfo(np.int64).max)
        ranks = keys.argsort(axis=1).argsort(axis=1)
        return keep_positions(warp, is_real & (ranks >= excess[:, None]), self.symbols.pad)

    def _warn_of_lost_insertions(self, limit: int) -> None:
        if self._has_warned:
            return
        self._has_warned = True
        if self.max_length is None:
            logger.warning(
                "the tokenizer has no model_max_length, so insertions that would lengthen a batch "
                "are left out. Give DataCollatorForWarpedLM the model's max_length."
            )
        else:
            logger.warning(
                "insertions that would exceed %d tokens are left out. For the full rate of INSERT, "
                "cut examples at %d tokens.",
                limit,
                self.warper.longest_text(limit) + 2,
            )


def _moved_types(types: Ints, lengths: Ints, warp: Warp) -> Ints:
    """Each warped token's type. An inserted one has that of the token that it stands before."""
    origins = np.where(warp.origins == NO_ORIGIN, lengths[:, None] - 1, warp.origins)
    following = np.minimum.accumulate(origins[:, ::-1], axis=1)[:, ::-1]
    return np.take_along_axis(types, following, axis=1)


def _other_fields(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    """The fields with one number for each example. A field of each token would be out of step."""
    fields = {}
    for key in sorted({key for example in examples for key in example} - _REPLACED):
        values = [np.asarray(example.get(key)) for example in examples]
        if any(value.ndim or value.dtype.kind not in "biuf" for value in values):
            raise WlmError(
                f"the examples have {key}, which is not one number for each, so it cannot follow "
                "the warp. Remove that column from the dataset."
            )
        fields[key] = torch.tensor([value.item() for value in values])
    return fields
