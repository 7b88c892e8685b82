"""Base class for datasets that build a whole batch at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset
from numpy.typing import NDArray

from fairseq_wlm.data.sampler_sizes import batch_samplers_by_own_sizes
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.vocabulary import PAD
from fairseq_wlm.text.warp import Ints

Batch = dict[str, Any]


def net_input(tokens: Ints, labelled: NDArray[Any], pad: int = PAD) -> dict[str, torch.Tensor]:
    """Model inputs, with token and label indices precomputed to avoid a GPU sync."""
    return {
        "src_tokens": torch.from_numpy(tokens),
        "real_indices": torch.from_numpy(np.flatnonzero(tokens != pad)),
        "label_indices": torch.from_numpy(np.flatnonzero(labelled)),
    }


class Item(Mapping[str, Any]):
    """A lazy item: a reference to an example, whose fields are built only if they are read.

    It names its dataset, because a `ConcatDataset` gives every item to its first one's collater.
    """

    __slots__ = ("_built", "dataset", "epoch", "index")

    def __init__(self, dataset: "BatchDataset", index: int) -> None:
        self.dataset = dataset
        self.index = index
        self.epoch = dataset.epoch
        self._built: Batch | None = None

    def __getitem__(self, key: str) -> Any:
        return self._fields()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields())

    def __len__(self) -> int:
        return len(self._fields())

    def __repr__(self) -> str:
        return repr(self._fields())

    def require_unedited(self) -> None:
        """Refuse an item whose tensors were changed in place, since a batch is built anew."""
        if self._built is None:
            return
        with self.dataset.in_epoch(self.epoch):
            fresh = self.dataset.item_fields(self.index)
        for name, value in self._built.items():
            if torch.is_tensor(value) and not value.equal(fresh[name]):
                raise WlmError(f"an item's {name} was edited. Change the tokens before wrapping.")

    def _fields(self) -> Batch:
        if self._built is None:
            with self.dataset.in_epoch(self.epoch):
                self._built = self.dataset.item_fields(self.index)
        return self._built


class BatchDataset(FairseqDataset):
    """A dataset that builds a whole batch in a few array operations, from lazy items.

    A subclass supplies `examples` and `collate`. They are two steps so that one batch can hold
    the examples of several datasets. `sizes` bounds each item's length, and `num_tokens_vec` its
    part of `--max-tokens`.
    """

    more_inputs: Callable[[Batch], Batch] | None = None  # Those that only this run's model takes.

    def __init__(self, sizes: Ints, seed: int) -> None:
        self.sizes = sizes
        self.seed = seed
        self.epoch = 1

    # What a subclass supplies.

    def examples(self, indices: Ints) -> Any:
        """The examples at `indices` in this epoch: a list, unless `join` is overridden too."""
        raise NotImplementedError

    def collate(self, indices: Ints, examples: Any) -> Batch:
        """A batch of examples, which may be another dataset's. `indices` are only their ids."""
        raise NotImplementedError

    def join(self, parts: Sequence[Any], order: Ints) -> Any:
        """The examples of several datasets, concatenated and then taken in `order`."""
        joined = [example for part in parts for example in part]
        return [joined[place] for place in order]

    @property
    def batch_format(self) -> object:
        """The settings that `collate` depends on. Datasets in one batch must agree on them."""
        return None

    def item_fields(self, index: int) -> Batch:
        """The contents of `self[index]`."""
        return self.batch(np.array([index]))

    # Batches.

    def batch(self, indices: Ints) -> Batch:
        return self.collate(indices, self.examples(indices))

    def collater(self, samples: Sequence[Item | int]) -> Batch:
        """A batch of items, from any datasets of this kind. An integer is an index of this one."""
        if not len(samples):  # A worker that has run out of batches gets an empty one.
            return {}
        items = [each if isinstance(each, Item) else self._item_at(each) for each in samples]
        for item in items:
            item.require_unedited()
        indices = np.array([item.index for item in items], np.int64)
        first = items[0].dataset
        if all(item.dataset is first and item.epoch == first.epoch for item in items):
            batch = first.batch(indices)
        else:
            batch = first.collate(indices, first._mixed_examples(items, indices))
        if more_inputs := first.more_inputs or self.more_inputs:
            batch["net_input"] |= more_inputs(batch["net_input"])
        return batch

    def _mixed_examples(self, items: Sequence[Item], indices: Ints) -> Any:
        """The examples of items from several datasets or epochs, each of which is read at once."""
        places: dict[tuple[BatchDataset, int], list[int]] = {}
        for place, item in enumerate(items):
            places.setdefault((item.dataset, item.epoch), []).append(place)
        parts = []
        for (dataset, epoch), own in places.items():
            self._require_joinable(dataset)
            with dataset.in_epoch(epoch):
                parts.append(dataset.examples(indices[own]))
        return self.join(parts, order=np.argsort(np.concatenate(list(places.values()))))

    def _item_at(self, index: object) -> Item:
        if not isinstance(index, int | np.integer):
            raise WlmError(
                f"a {type(self).__name__} cannot collate a {type(index).__name__}. Give it its "
                "own items unchanged, and concatenate it only with datasets of its kind."
            )
        return self[int(index)]

    def _require_joinable(self, other: "BatchDataset") -> None:
        own_class, other_class = type(self), type(other)
        if other_class.batch is not BatchDataset.batch:
            raise WlmError(
                f"a {other_class.__name__} cannot share a batch with another dataset. "
                "Override `examples` and `collate` in it, in place of `batch`."
            )
        if other_class.collate is not own_class.collate or other.batch_format != self.batch_format:
            raise WlmError(
                f"a {own_class.__name__} and a {other_class.__name__} in one batch differ in their "
                "kind, dictionary, labels or options. Concatenate only datasets that agree on them."
            )

    # fairseq's interface.

    def __getitem__(self, index: int) -> Item:
        return Item(self, range(len(self.sizes))[index])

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

    @contextmanager
    def in_epoch(self, epoch: int) -> Iterator[None]:
        """A context for reading an item as it was when it was taken, whatever the epoch since."""
        current = self.epoch
        if epoch != current:
            self.set_epoch(epoch)
        try:
            yield
        finally:
            if epoch != current:
                self.set_epoch(current)

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        """Batches are reshuffled every epoch."""
        return False

    def ordered_indices(self) -> Ints:
        return np.random.default_rng([self.seed % 2**64, self.epoch]).permutation(len(self))


batch_samplers_by_own_sizes(around=BatchDataset)
