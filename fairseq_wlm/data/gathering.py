"""Read several items of a token dataset at once, as padded rows."""

from typing import Any

import numpy as np
from fairseq.data import AppendTokenDataset, PrependTokenDataset, TokenBlockDataset
from fairseq.data.indexed_dataset import MMapIndexedDataset

from fairseq_wlm.data.block_datasets import BlockDataset
from fairseq_wlm.data.warp_rows import pad_flat, within
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import Ints


def gather_rows(dataset: Any, indices: Ints, pad: int) -> tuple[Ints, Ints]:
    """The items at `indices`, padded, and their lengths.

    fairseq's usual chain over a memory-mapped file is read in one step, since building its items
    one by one takes longer than warping them. A subclass may change them, so classes must match.
    """
    kind = type(dataset)
    if isinstance(dataset, BlockDataset):
        return dataset.rows(indices)
    if kind in (PrependTokenDataset, AppendTokenDataset) and dataset.token is not None:
        rows, lengths = gather_rows(dataset.dataset, indices, pad)
        if kind is PrependTokenDataset:
            return np.column_stack([np.full(len(rows), dataset.token), rows]), lengths + 1
        rows = np.column_stack([rows, np.full(len(rows), pad)])
        rows[np.arange(len(rows)), lengths] = dataset.token
        return rows, lengths + 1
    if kind is MMapIndexedDataset:
        return _read_mapped(dataset, indices, 0, dataset.sizes[indices].astype(np.int64), pad)
    if (
        kind is TokenBlockDataset
        and type(dataset.dataset) is MMapIndexedDataset
        and not dataset.include_targets
    ):
        first_lines, offsets, _ = dataset.block_to_dataset_index[indices].astype(np.int64).T
        starts, ends = dataset.slice_indices[indices].astype(np.int64).T
        return _read_mapped(dataset.dataset, first_lines, offsets, ends - starts, pad)

    items = [item_ids(dataset, index) for index in indices.tolist()]
    lengths = np.array([len(item) for item in items], np.int64)
    return pad_flat(np.concatenate(items), lengths, pad), lengths


def item_ids(dataset: Any, index: int) -> Ints:
    item = dataset[index]
    try:
        ids = np.asarray(item)
    except ValueError:  # A tuple of unequal parts.
        ids = np.asarray(None)
    if ids.ndim != 1 or (len(ids) and ids.dtype.kind not in "iu"):
        raise WlmError(
            f"item {index} of the {type(dataset).__name__} is {item!r:.60}, not a 1-d tensor of "
            "ids. Wrap the dataset of tokens itself, before any that pairs, masks or pads it."
        )
    return ids.astype(np.int64, copy=False)


def _read_mapped(
    dataset: MMapIndexedDataset, lines: Ints, offsets: Ints | int, lengths: Ints, pad: int
) -> tuple[Ints, Ints]:
    """Runs of the stored tokens, which start `offsets` into `lines` and may go on into the next."""
    stored = np.frombuffer(dataset._bin_buffer, dataset._index.dtype)
    starts = dataset._index._pointers[lines] // stored.itemsize + offsets
    width = int(lengths.max())
    positions = (starts[:, None] + np.arange(width))[within(lengths, width)]
    return pad_flat(stored[positions], lengths, pad), lengths
