"""Stop the data loader's workers at the end of each epoch."""

import threading
import time
from typing import Any

from fairseq.data.iterators import BackgroundConsumer, EpochBatchIterator

_LONGEST_WAIT = 10  # Seconds.


def end_workers_with_epoch(batches: EpochBatchIterator) -> EpochBatchIterator:
    """`EpochBatchIterator._get_iterator_for_epoch` makes its workers persistent.

    If reused, they keep serving the first epoch's data. If not, they live until garbage collection,
    which stalls five seconds for each, or closes open files if it runs in a newly forked worker.
    """
    batches.__class__ = _TransientWorkers
    return batches


def wait_for_loaders() -> None:
    """Python aborts if it exits while a loader's thread is in torch, as for a batch it fetches.

    A thread that waits for room in its queue is harmless. A full queue does not show that, since
    the thread fetches one more batch before it waits.
    """
    deadline = time.monotonic() + _LONGEST_WAIT
    for thread in threading.enumerate():
        while isinstance(thread, BackgroundConsumer) and thread.is_alive():
            if thread._queue.not_full._waiters or time.monotonic() > deadline:
                break
            thread.join(0.02)


class _TransientWorkers(EpochBatchIterator):
    @property
    def dataloader(self) -> None:
        return None

    @dataloader.setter
    def dataloader(self, loader: Any) -> None:
        """fairseq assigns each new loader here, before it starts the workers."""
        vars(loader)["persistent_workers"] = False
        # The sampler has its batches already, and this back-reference would make a cycle.
        loader.batch_sampler.ordered_batches = None
