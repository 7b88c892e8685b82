"""Let fairseq's resampling and subsampling datasets be cut into batches.

They inherit `BaseWrapperDataset.batch_by_size` and `filter_indices_by_size`, which pass the
wrapper's indices to the wrapped dataset, where they mean other items. So batches overrun
`--max-tokens`. `ResamplingDataset.__init__` also hides the first method behind a flag of its name.
"""

from functools import wraps
from typing import Any

import numpy as np
from fairseq.data import FairseqDataset, ResamplingDataset, SubsampleDataset

from fairseq_wlm.text.warp import Ints


class _SizedSubsampleDataset(SubsampleDataset):
    batch_by_size = FairseqDataset.batch_by_size
    filter_indices_by_size = FairseqDataset.filter_indices_by_size


class _SizedResamplingDataset(ResamplingDataset):
    batch_by_size = FairseqDataset.batch_by_size
    filter_indices_by_size = FairseqDataset.filter_indices_by_size

    def ordered_indices(self) -> Ints:
        return np.argsort(self.sizes, kind="stable") if self.sorts_by_size else np.arange(len(self))


def batch_samplers_by_own_sizes(around: type) -> None:
    """Repair each sampler that is made around a dataset of that class. No other is changed."""
    _repair(ResamplingDataset, _SizedResamplingDataset, around)
    _repair(SubsampleDataset, _SizedSubsampleDataset, around)


def _repair(stock: Any, repaired: type, around: type) -> None:
    initialize = stock.__init__

    @wraps(initialize)
    def initialize_and_repair(sampler: Any, *args: Any, **kwargs: Any) -> None:
        initialize(sampler, *args, **kwargs)
        if type(sampler) is stock and _holds(sampler, around):
            sampler.__class__ = repaired
            if stock is ResamplingDataset:
                sampler.sorts_by_size = vars(sampler).pop("batch_by_size")

    stock.__init__ = initialize_and_repair


def _holds(dataset: Any, kind: type) -> bool:
    if isinstance(dataset, kind):
        return True
    if hasattr(dataset, "dataset"):
        return _holds(dataset.dataset, kind)
    return any(_holds(each, kind) for each in getattr(dataset, "datasets", ()))
