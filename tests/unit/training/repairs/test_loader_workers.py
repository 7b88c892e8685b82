import threading
import time

from fairseq.data.iterators import BufferedIterator

from fairseq_wlm.training.repairs.loader_workers import wait_for_loaders


def test_a_loader_with_a_full_queue_is_awaited_while_it_fetches_one_more_batch():
    is_fetching = threading.Event()

    class Batches:
        def __len__(self):
            return 5

        def __iter__(self):
            yield from (1, 2)
            is_fetching.set()
            time.sleep(0.3)
            is_fetching.clear()
            yield from (3, 4, 5)

    batches = BufferedIterator(2, Batches())
    batches._create_consumer()
    assert is_fetching.wait(10) and batches._queue.full()
    wait_for_loaders()
    assert not is_fetching.is_set()
    assert list(batches) == [1, 2, 3, 4, 5]
