"""Have loader workers end with their epoch."""

from typing import Any

from fairseq.data.iterators import EpochBatchIterator


def end_workers_with_epoch(batches: EpochBatchIterator) -> EpochBatchIterator:
    """`EpochBatchIterator._get_iterator_for_epoch` makes its workers persistent.

    Reused, they go on serving their first epoch. Abandoned, they last until a garbage collection,
    which stalls five seconds for each; or, if it runs in a newly forked worker, closes open files.
    """
    batches.__class__ = _TransientWorkers
    return batches


class _TransientWorkers(EpochBatchIterator):
    @property
    def dataloader(self) -> None:
        return None

    @dataloader.setter
    def dataloader(self, loader: Any) -> None:
        """fairseq assigns each new loader here, before it starts the workers."""
        vars(loader)["persistent_workers"] = False
        # The sampler has its batches already, and this reference to us would make a cycle.
        loader.batch_sampler.ordered_batches = None
